package io.entente.spring;

import io.entente.sdk.Entente;
import io.entente.sdk.Transaction;
import org.springframework.core.task.TaskDecorator;

/**
 * Makes the tasks that a global transaction gives to an executor part of that transaction, as
 * {@link Transaction#carry} does. Set it on an executor of your own; {@code entente.async=true}
 * sets it on Boot's.
 */
public final class TransactionTaskDecorator implements TaskDecorator {
  private final Entente entente;

  /** Carries the transactions of this client. */
  public TransactionTaskDecorator(Entente entente) {
    this.entente = entente;
  }

  @Override
  public Runnable decorate(Runnable task) {
    return entente.currentTransaction().map(tx -> tx.carry(task)).orElse(task);
  }
}
