package io.entente.spring.internal.advice;

import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.Advised;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Refuses a Spring Data repository's write in a read-only local transaction of a global one. JPA
 * would drop it with no error, and the other branches would commit.
 */
public final class RepositoryWrites implements BeanPostProcessor {
  private static final String REPOSITORY = "org.springframework.data.repository.Repository";

  private final BooleanSupplier isInGlobalTransaction;

  public RepositoryWrites(BooleanSupplier isInGlobalTransaction) {
    this.isInGlobalTransaction = isInGlobalTransaction;
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (bean instanceof Advised proxy
        && !proxy.isFrozen()
        && Stream.of(proxy.getProxiedInterfaces())
            .anyMatch(type -> type.getName().equals(REPOSITORY))) {
      proxy.addAdvice(0, (MethodInterceptor) call -> check(name, call));
    }
    return bean;
  }

  private @Nullable Object check(String repository, MethodInvocation call) throws Throwable {
    String method = call.getMethod().getName();
    if (TransactionSynchronizationManager.isCurrentTransactionReadOnly()
        && TransactionSynchronizationManager.isActualTransactionActive()
        && Stream.of("save", "delete", "remove").anyMatch(method::startsWith)
        && isInGlobalTransaction.getAsBoolean()) {
      throw new IllegalTransactionStateException(
          repository
              + "."
              + method
              + " writes in the read-only local transaction of "
              + TransactionSynchronizationManager.getCurrentTransactionName()
              + ", where JPA would drop that while the other branches commit; remove readOnly there");
    }
    return call.proceed();
  }
}
