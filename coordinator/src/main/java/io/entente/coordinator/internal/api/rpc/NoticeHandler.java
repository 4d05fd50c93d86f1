package io.entente.coordinator.internal.api.rpc;

import io.entente.coordinator.internal.dispatch.Instance;
import io.entente.coordinator.internal.transaction.state.Principal;
import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.message.Response;

/**
 * Takes a message that an SDK sends past the loop. It runs on the loop's thread, and must not
 * block.
 */
public interface NoticeHandler {
  Response take(Message notice, Instance from, Principal who);
}
