package io.entente.spring.internal.propagation;

import static java.util.Objects.requireNonNullElse;

import io.entente.sdk.Transaction;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/** Tasks for other threads, which a transaction's commit waits for and whose failure dooms it. */
public final class CarriedTasks {
  private CarriedTasks() {}

  public static Runnable of(Transaction tx, Runnable task) {
    if (!(task instanceof FutureTask<?> future)) {
      return tx.carry(task);
    }
    return tx.carry(
        () -> {
          future.run();
          reportFailure(tx, future);
        });
  }

  /** A future keeps its task's exception, and nobody may ever ask for it. */
  private static void reportFailure(Transaction tx, Future<?> future) {
    try {
      if (future.isDone() && !future.isCancelled()) {
        future.get();
      }
    } catch (ExecutionException e) {
      tx.setRollbackOnly(requireNonNullElse(e.getCause(), e));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  static Callable<?> of(Transaction tx, Callable<?> task) {
    Runnable release = CurrentTransaction.holdCommit(tx);
    return () -> {
      try {
        return tx.attach(task);
      } catch (Exception | Error e) {
        tx.setRollbackOnly(e);
        throw e;
      } finally {
        release.run();
      }
    };
  }
}
