package io.entente.spring.internal.advice;

import io.entente.sdk.Entente;
import io.entente.sdk.Transaction;
import io.entente.spring.GlobalTransactional;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Dooms a global transaction when the local one of its own method does not commit. The method may
 * not show that: it can call {@code setRollbackOnly} and return, or throw what only the global
 * rules let pass.
 */
public final class LocalRollback implements TransactionSynchronization {
  private final BeanMethod beanMethod;
  private final Transaction global;
  private @Nullable Throwable thrown;

  private LocalRollback(BeanMethod beanMethod, Transaction global) {
    this.beanMethod = beanMethod;
    this.global = global;
  }

  public static MethodAdvisor.Rule rule(Supplier<Entente> client) {
    return beanMethod -> {
      if (beanMethod.findOrInherit(GlobalTransactional.class) == null || beanMethod.isOutside()) {
        return null;
      }
      TransactionAttribute local =
          new AnnotationTransactionAttributeSource(false)
              .getTransactionAttribute(beanMethod.method(), beanMethod.type());
      if (local != null
          && local.isReadOnly()
          && beanMethod.find(Transactional.class) == null
          && beanMethod.find(GlobalTransactional.class) != null) {
        throw beanMethod.wrong(
            "is read-only by its class's @Transactional, so JPA would drop its writes while the"
                + " other branches commit; give it a @Transactional of its own");
      }
      boolean writes = local != null && !local.isReadOnly();
      return call -> {
        Transaction global =
            TransactionSynchronizationManager.isActualTransactionActive()
                ? client.get().currentTransaction().orElse(null)
                : null;
        if (global != null
            && writes
            && TransactionSynchronizationManager.isCurrentTransactionReadOnly()) {
          throw new IllegalTransactionStateException(
              beanMethod
                  + " writes, and was called inside a read-only local transaction, where JPA would"
                  + " drop its writes while the other branches commit; remove readOnly from its"
                  + " caller");
        }
        return global == null ? call.proceed() : new LocalRollback(beanMethod, global).watch(call);
      };
    };
  }

  private @Nullable Object watch(MethodInvocation call) throws Throwable {
    TransactionSynchronizationManager.registerSynchronization(this);
    try {
      return call.proceed();
    } catch (Throwable e) {
      thrown = e;
      throw e;
    }
  }

  @Override
  public void afterCompletion(int status) {
    if (status != STATUS_COMMITTED) {
      global.setRollbackOnly(
          thrown != null
              ? thrown
              : new UnexpectedRollbackException(
                  "the local transaction of " + beanMethod + " has not committed"));
    }
  }
}
