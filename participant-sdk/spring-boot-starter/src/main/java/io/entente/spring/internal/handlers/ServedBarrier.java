package io.entente.spring.internal.handlers;

import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.sdk.Barrier;
import io.entente.sdk.internal.barrier.BarrierStore;
import io.entente.spring.internal.advice.Meters;
import java.util.Locale;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Times each call, with its local transaction, and marks the thread of one that may yet be undone.
 */
public record ServedBarrier(BarrierStore store, Meters meters) implements Barrier, BarrierStore {
  static Barrier of(Barrier barrier, Meters meters) {
    return barrier instanceof BarrierStore store ? new ServedBarrier(store, meters) : barrier;
  }

  /** Whether this thread runs a Try or a step whose transaction has not been decided. */
  public static boolean isUndecided() {
    return TransactionSynchronizationManager.hasResource(ServedBarrier.class);
  }

  @Override
  public String open() throws Exception {
    return store.open();
  }

  @Override
  public Answer run(Invocation call, boolean outsideEffects, Work work) throws Exception {
    long start = System.nanoTime();
    String outcome = "failed";
    boolean marks = !call.decided() && !isUndecided();
    if (marks) {
      TransactionSynchronizationManager.bindResource(ServedBarrier.class, true);
    }
    try {
      Answer answer = store.run(call, outsideEffects, work);
      if (answer.verdict() == Answer.Verdict.DONE) {
        outcome = "done";
      } else if (answer.verdict() == Answer.Verdict.REJECTED) {
        outcome = "rejected";
      }
      return answer;
    } finally {
      if (marks) {
        TransactionSynchronizationManager.unbindResource(ServedBarrier.class);
      }
      meters.record(
          "entente.calls",
          System.nanoTime() - start,
          "resource",
          call.resource(),
          "phase",
          call.phase().name().toLowerCase(Locale.ROOT),
          "outcome",
          outcome);
    }
  }

  @Override
  public void purge(long horizon) throws Exception {
    store.purge(horizon);
  }
}
