package io.entente.spring.internal.advice;

import java.util.ArrayList;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.Advised;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Refuses a write through JPA or a Spring Data repository in a read-only local transaction of a
 * global one. JPA would drop it with no error, and the other branches would commit.
 */
public final class ReadOnlyWrites implements BeanPostProcessor, TransactionExecutionListener {
  private static final String REPOSITORY = "org.springframework.data.repository.Repository";

  private final BooleanSupplier isInGlobalTransaction;

  public ReadOnlyWrites(BooleanSupplier isInGlobalTransaction) {
    this.isInGlobalTransaction = isInGlobalTransaction;
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (bean instanceof Advised proxy
        && !proxy.isFrozen()
        && Stream.of(proxy.getProxiedInterfaces())
            .anyMatch(type -> type.getName().equals(REPOSITORY))) {
      proxy.addAdvice(0, (MethodInterceptor) call -> check(name, call));
    } else if (bean instanceof ConfigurableTransactionManager manager) {
      manager.setTransactionExecutionListeners(
          new ArrayList<>(manager.getTransactionExecutionListeners()));
      manager.addListener(this);
    }
    return bean;
  }

  @Override
  public void beforeCommit(TransactionExecution local) {
    if (local.isNewTransaction()
        && local.isReadOnly()
        && isInGlobalTransaction.getAsBoolean()
        && OpenSessions.haveQueuedRows()) {
      throw refusal("EntityManager.persist or remove");
    }
  }

  private @Nullable Object check(String repository, MethodInvocation call) throws Throwable {
    String method = call.getMethod().getName();
    if (TransactionSynchronizationManager.isCurrentTransactionReadOnly()
        && TransactionSynchronizationManager.isActualTransactionActive()
        && Stream.of("save", "delete", "remove").anyMatch(method::startsWith)
        && isInGlobalTransaction.getAsBoolean()) {
      throw refusal(repository + "." + method);
    }
    return call.proceed();
  }

  private static IllegalTransactionStateException refusal(String write) {
    return new IllegalTransactionStateException(
        write
            + " writes in the read-only local transaction of "
            + TransactionSynchronizationManager.getCurrentTransactionName()
            + ", where JPA would drop that while the other branches commit; remove readOnly there");
  }
}
