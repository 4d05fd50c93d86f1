package io.entente.coordinator.internal.transaction.engine;

import io.entente.protocol.internal.message.Response;
import java.util.function.Consumer;

/** Something that the outside world will see. */
public sealed interface Effect {

  /** Answers a request. */
  record Reply(Consumer<Response> to, Response response) implements Effect {}

  /** Makes one attempt at a call, not before the given time. */
  record Dispatch(Call call, long notBefore) implements Effect {}

  /** Drops a call that is waiting for its attempt. */
  record Withdraw(Call call) implements Effect {}
}
