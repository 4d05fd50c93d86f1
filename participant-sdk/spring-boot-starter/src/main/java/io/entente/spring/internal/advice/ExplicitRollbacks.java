package io.entente.spring.internal.advice;

import io.entente.sdk.Transaction;
import java.util.ArrayList;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.support.AbstractTransactionStatus;

/**
 * Dooms a global transaction when a local one in it is rolled back by {@code setRollbackOnly}. No
 * exception tells the caller of that, and so the other branches would commit.
 */
public final class ExplicitRollbacks implements BeanPostProcessor, TransactionExecutionListener {
  private final Supplier<@Nullable Transaction> current;

  public ExplicitRollbacks(Supplier<@Nullable Transaction> current) {
    this.current = current;
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (bean instanceof ConfigurableTransactionManager manager) {
      manager.setTransactionExecutionListeners(
          new ArrayList<>(manager.getTransactionExecutionListeners()));
      manager.addListener(this);
    }
    return bean;
  }

  @Override
  public void beforeRollback(TransactionExecution local) {
    Transaction global = current.get();
    if (global != null
        && local.isNewTransaction()
        && !local.isReadOnly()
        && local instanceof AbstractTransactionStatus status
        && status.isLocalRollbackOnly()) {
      String name = local.getTransactionName();
      global.setRollbackOnly(
          new UnexpectedRollbackException(
              (name.isEmpty() ? "a local transaction" : "the local transaction of " + name)
                  + " has not committed, because of setRollbackOnly; to go on without its writes, throw an exception and catch it, or mark the method @OutsideTransaction"));
    }
  }
}
