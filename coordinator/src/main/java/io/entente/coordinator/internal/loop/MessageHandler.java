package io.entente.coordinator.internal.loop;

import io.entente.coordinator.internal.transaction.state.Principal;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.message.Response;
import java.util.function.Consumer;

/** Serves one type of message on the loop's thread. Exactly one response goes to {@code to}. */
public interface MessageHandler<M extends Message> {
  void handle(M message, Principal who, Consumer<Response> to, long now);

  /** A handler whose response is known at once. It may throw {@link RefusedException}. */
  interface Immediate<M extends Message> {
    Response answer(M message, Principal who, long now);
  }
}
