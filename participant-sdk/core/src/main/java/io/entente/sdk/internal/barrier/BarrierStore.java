package io.entente.sdk.internal.barrier;

import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What stands behind every {@code Barrier}. */
public interface BarrierStore {

  /** A handler, ready to run. Any answer but "done" undoes its local transaction. */
  interface Work {
    /**
     * Runs the handler.
     *
     * @param local the store's local transaction, if it has one
     * @param result the forward call's result, for Confirm and Cancel
     */
    Answer run(@Nullable Object local, @Nullable Json result) throws Exception;
  }

  /** A call of a group, with its handler. */
  record Member(Invocation call, Work work) {}

  /** Prepares the store, and returns an id that is the same for all who share it. */
  String open() throws Exception;

  /**
   * Binds the store to a coordinator, unless it is bound already.
   *
   * @param coordinator its id, or null to bind nothing and only look
   * @return the id that the store is bound to now, or null if there is none
   */
  @Nullable String bind(@Nullable String coordinator) throws Exception;

  /**
   * The command with which an operator binds the store to another coordinator.
   *
   * @param coordinator its id, or null for the command that leaves the store unbound
   */
  default String rebindCommand(@Nullable String coordinator) {
    throw new UnsupportedOperationException("this barrier is never bound");
  }

  /** Runs the work if the call has yet to take effect, and answers as the first time if it has. */
  Answer run(Invocation call, boolean outsideEffects, Work work) throws Exception;

  /** Whether it has {@link #runGroup}. */
  default boolean runsGroups() {
    return false;
  }

  /**
   * Runs calls of one phase in one local transaction, under {@link GroupRules}. After a null or an
   * exception, each has to be run alone.
   */
  default @Nullable List<Answer> runGroup(List<Member> group) throws Exception {
    throw new UnsupportedOperationException("this barrier runs no groups");
  }

  /**
   * Runs a message's local transaction, which commits with its row unless a check has fenced it.
   */
  default Answer send(Invocation call, Work work) throws Exception {
    throw new UnsupportedOperationException("this barrier cannot be an outbox");
  }

  /**
   * Writes a message's row in a local transaction that is the user's to end.
   *
   * @return the row as it was, so anything but NONE means that nothing was written
   */
  default BarrierRow.State enlist(Invocation call, Object local) throws Exception {
    throw new UnsupportedOperationException(
        "this barrier cannot join a local transaction that you have begun; use send in"
            + " place of enlist");
  }

  /** Answers done if a message's local transaction has committed, and otherwise fences it. */
  default Answer check(Invocation call) throws Exception {
    throw new UnsupportedOperationException("this barrier cannot be an outbox");
  }

  /** Stores the horizon, and then deletes the rows that began below it. */
  void purge(long horizon) throws Exception;

  /**
   * Like {@link #purge}, but spares the rows of transactions that have waited. A store that cannot
   * list its rows does nothing, and keeps all that came after the oldest of those.
   */
  default void purgeExcept(long horizon, WaitedXids spared) throws Exception {}
}
