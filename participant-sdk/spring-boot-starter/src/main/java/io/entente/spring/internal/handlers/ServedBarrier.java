package io.entente.spring.internal.handlers;

import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.sdk.Barrier;
import io.entente.sdk.internal.barrier.BarrierStore;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Marks the thread of a call that comes before its transaction's decision.
 *
 * @param undoable whether its handler is a Try or a step, and not an action
 */
public record ServedBarrier(BarrierStore store, boolean undoable) implements Barrier, BarrierStore {
  /** Such a call. */
  public record Undecided(String xid, String resource, boolean undoable, boolean outsideEffects) {}

  static Barrier of(Barrier barrier, boolean undoable) {
    return barrier instanceof BarrierStore store ? new ServedBarrier(store, undoable) : barrier;
  }

  /** The call that this thread runs, if its transaction has not been decided. */
  public static @Nullable Undecided undecided() {
    return (Undecided) TransactionSynchronizationManager.getResource(ServedBarrier.class);
  }

  /** Runs work whose effects are meant to stay after a rollback. */
  public static void asIfDecided(Runnable work) {
    Object mark = TransactionSynchronizationManager.unbindResourceIfPossible(ServedBarrier.class);
    try {
      work.run();
    } finally {
      if (mark != null) {
        TransactionSynchronizationManager.bindResource(ServedBarrier.class, mark);
      }
    }
  }

  @Override
  public String open() throws Exception {
    return store.open();
  }

  @Override
  public @Nullable String bind(@Nullable String coordinator) throws Exception {
    return store.bind(coordinator);
  }

  @Override
  public String rebindCommand(@Nullable String coordinator) {
    return store.rebindCommand(coordinator);
  }

  @Override
  public Answer run(Invocation call, boolean outsideEffects, Work work) throws Exception {
    boolean marks = !call.decided() && undecided() == null;
    if (marks) {
      TransactionSynchronizationManager.bindResource(
          ServedBarrier.class,
          new Undecided(call.xid(), call.resource(), undoable, outsideEffects));
    }
    try {
      return store.run(call, outsideEffects, work);
    } finally {
      if (marks) {
        TransactionSynchronizationManager.unbindResource(ServedBarrier.class);
      }
    }
  }

  @Override
  public void purge(long horizon) throws Exception {
    store.purge(horizon);
  }
}
