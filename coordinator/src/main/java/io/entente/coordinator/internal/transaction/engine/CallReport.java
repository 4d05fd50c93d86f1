package io.entente.coordinator.internal.transaction.engine;

import io.entente.protocol.internal.message.Answer;
import org.jspecify.annotations.Nullable;

/**
 * What the dispatcher tells the engine of a call. A report on a transaction that has left memory
 * changes nothing.
 */
public sealed interface CallReport {
  Call call();

  /**
   * A participant has answered, or the dispatcher has given up waiting and made a failure of that.
   *
   * @param version that of the instance which has answered, "" if it has none, or null if no
   *     instance has
   */
  record Answered(Call call, Answer answer, @Nullable String version) implements CallReport {}

  /**
   * An attempt holds no place at its instance any more.
   *
   * @param heard false if its connection is gone, so that it may be running still
   */
  record AttemptEnded(Call call, boolean heard) implements CallReport {}

  /** An attempt never left, so a rollback need not allow for it. */
  record Unsent(Call call) implements CallReport {}

  /** The call is waiting for an instance, which operators should see. */
  record Unserved(Call call) implements CallReport {}

  /** A handler has said which share of its work is done. */
  record Progressed(Call call, double share) implements CallReport {}
}
