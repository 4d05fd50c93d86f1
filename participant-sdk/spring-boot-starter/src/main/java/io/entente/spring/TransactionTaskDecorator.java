package io.entente.spring;

import io.entente.sdk.Entente;
import io.entente.sdk.Transaction;
import io.entente.spring.internal.propagation.CarriedTask;
import org.springframework.core.task.TaskDecorator;

/**
 * Makes the tasks that a global transaction gives to an executor part of that transaction, as
 * {@link Transaction#carry} does. Executors that are beans do so by themselves. Set this on one
 * that is not.
 */
public final class TransactionTaskDecorator implements TaskDecorator {
  private final Entente entente;

  /** Carries the transactions of this client. */
  public TransactionTaskDecorator(Entente entente) {
    this.entente = entente;
  }

  @Override
  public Runnable decorate(Runnable task) {
    CarriedTask.Source source = CarriedTask.Source.of(entente.currentTransaction().orElse(null));
    return source == null ? task : source.newTask().wrap(task);
  }
}
