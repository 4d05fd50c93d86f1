package io.entente.spring.internal.events;

import io.entente.sdk.Outcome;
import io.entente.sdk.Transaction;
import io.entente.spring.internal.propagation.CurrentTransaction;
import java.lang.reflect.Method;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.transaction.annotation.RestrictedTransactionalEventListenerFactory;
import org.springframework.transaction.event.TransactionPhase;
import org.springframework.transaction.event.TransactionalApplicationListenerMethodAdapter;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Lets a {@code @TransactionalEventListener} hear an event that is published in a global
 * transaction and in no local one. Spring would drop that, or with {@code fallbackExecution}
 * deliver it at once.
 */
public final class GlobalEventListeners extends RestrictedTransactionalEventListenerFactory {
  private final CurrentTransaction current;

  public GlobalEventListeners(CurrentTransaction current) {
    this.current = current;
  }

  /** Just before Spring's own factory. */
  @Override
  public int getOrder() {
    return super.getOrder() - 1;
  }

  @Override
  public ApplicationListener<?> createApplicationListener(
      String bean, Class<?> type, Method method) {
    super.createApplicationListener(bean, type, method); // It refuses what Spring does not allow.
    return new TransactionalApplicationListenerMethodAdapter(bean, type, method) {
      @Override
      public void onApplicationEvent(ApplicationEvent event) {
        Transaction tx =
            TransactionSynchronizationManager.isActualTransactionActive() ? null : current.get();
        if (tx == null || getTransactionPhase() == TransactionPhase.BEFORE_COMMIT) {
          super.onApplicationEvent(event);
          return;
        }
        tx.whenDecided(
            outcome -> {
              TransactionPhase other =
                  outcome instanceof Outcome.Committed
                      ? TransactionPhase.AFTER_ROLLBACK
                      : TransactionPhase.AFTER_COMMIT;
              if (getTransactionPhase() != other) {
                processEvent(event);
              }
            });
      }
    };
  }
}
