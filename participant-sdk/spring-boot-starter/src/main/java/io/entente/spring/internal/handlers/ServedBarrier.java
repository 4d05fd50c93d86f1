package io.entente.spring.internal.handlers;

import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.sdk.Barrier;
import io.entente.sdk.internal.barrier.BarrierStore;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Marks the thread of a call that may yet be undone. */
public record ServedBarrier(BarrierStore store) implements Barrier, BarrierStore {
  static Barrier of(Barrier barrier) {
    return barrier instanceof BarrierStore store ? new ServedBarrier(store) : barrier;
  }

  /** Whether this thread runs a Try or a step whose transaction has not been decided. */
  public static boolean isUndecided() {
    return TransactionSynchronizationManager.hasResource(ServedBarrier.class);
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
  public Answer run(Invocation call, boolean outsideEffects, Work work) throws Exception {
    boolean marks = !call.decided() && !isUndecided();
    if (marks) {
      TransactionSynchronizationManager.bindResource(ServedBarrier.class, true);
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
