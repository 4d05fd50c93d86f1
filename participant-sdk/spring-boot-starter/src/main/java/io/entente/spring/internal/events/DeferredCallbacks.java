package io.entente.spring.internal.events;

import io.entente.sdk.Outcome;
import io.entente.sdk.Transaction;
import io.entente.spring.internal.advice.ServedBarrier;
import io.entente.spring.internal.propagation.CurrentTransaction;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Holds back the callbacks of a local transaction that a global one may yet undo. Event listeners
 * and the application's own {@code afterCommit} then hear the global outcome. Frameworks' callbacks
 * release resources, so they run at once. What hears a local rollback runs at once too, but outside
 * the global transaction, which would undo its writes.
 */
public final class DeferredCallbacks implements BeanPostProcessor, TransactionExecutionListener {
  private static final String EVENT_LISTENERS = "org.springframework.transaction.event.";
  private static final List<String> FRAMEWORKS =
      List.of("org.springframework.", "org.mybatis.", "io.entente.spring.internal.");

  private final CurrentTransaction current;

  public DeferredCallbacks(CurrentTransaction current) {
    this.current = current;
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (bean instanceof AbstractPlatformTransactionManager manager) {
      watch(manager);
    }
    return bean;
  }

  public <M extends AbstractPlatformTransactionManager> M watch(M manager) {
    manager.setTransactionExecutionListeners(
        Stream.concat(manager.getTransactionExecutionListeners().stream(), Stream.of(this))
            .distinct()
            .collect(Collectors.toCollection(ArrayList::new)));
    return manager;
  }

  /** A manager tells its listeners too late of a rollback that follows a failed commit. */
  @Override
  public void afterBegin(TransactionExecution local, @Nullable Throwable failure) {
    if (failure == null && ownsCallbacks(local) && whenDecided() != null) {
      TransactionSynchronizationManager.registerSynchronization(
          new TransactionSynchronization() {
            @Override
            public void beforeCompletion() {
              wrapCallbacks();
            }
          });
    }
  }

  /** Spring calls this after the callbacks that come before a commit, which may add others. */
  @Override
  public void beforeCommit(TransactionExecution local) {
    if (ownsCallbacks(local)) {
      wrapCallbacks();
    }
  }

  private static boolean ownsCallbacks(TransactionExecution local) {
    return local.isNewTransaction() && TransactionSynchronizationManager.isSynchronizationActive();
  }

  private void wrapCallbacks() {
    Consumer<Consumer<Outcome>> whenDecided = whenDecided();
    if (whenDecided == null) {
      return;
    }
    List<TransactionSynchronization> all = TransactionSynchronizationManager.getSynchronizations();
    if (all.stream().anyMatch(DeferredCallbacks::isApplications)) {
      TransactionSynchronizationManager.clearSynchronization();
      TransactionSynchronizationManager.initSynchronization();
      for (TransactionSynchronization each : all) {
        TransactionSynchronizationManager.registerSynchronization(
            isApplications(each) ? new Deferred(each, whenDecided, current) : each);
      }
    }
  }

  /** Null if nothing can undo what this thread commits. */
  private @Nullable Consumer<Consumer<Outcome>> whenDecided() {
    Transaction tx = current.get();
    if (tx != null) {
      return tx::whenDecided;
    }
    ServedBarrier.Undecided call = ServedBarrier.undecided();
    return call == null || !call.undoable()
        ? null
        : listener -> current.client().whenDecided(call.xid(), listener);
  }

  private static boolean isApplications(TransactionSynchronization callback) {
    String type = callback.getClass().getName();
    return type.startsWith(EVENT_LISTENERS) || FRAMEWORKS.stream().noneMatch(type::startsWith);
  }

  private static boolean waitsForCommit(TransactionSynchronization callback) {
    Class<?> type = callback.getClass();
    return type.getName().startsWith(EVENT_LISTENERS)
        || ClassUtils.getMethod(type, "afterCommit").getDeclaringClass()
            != TransactionSynchronization.class;
  }

  private record Deferred(
      TransactionSynchronization callback,
      Consumer<Consumer<Outcome>> whenDecided,
      CurrentTransaction current)
      implements TransactionSynchronization {
    @Override
    public int getOrder() {
      return callback.getOrder();
    }

    @Override
    public void suspend() {
      callback.suspend();
    }

    @Override
    public void resume() {
      callback.resume();
    }

    @Override
    public void afterCompletion(int status) {
      if (status != STATUS_COMMITTED) {
        tellOutside(status);
      } else if (waitsForCommit(callback)) {
        whenDecided.accept(this::tell);
      } else {
        callback.afterCompletion(status);
      }
    }

    private void tellOutside(int status) {
      try {
        current.outside(Executors.callable(() -> callback.afterCompletion(status)));
      } catch (Exception e) {
        ReflectionUtils.rethrowRuntimeException(e);
      }
    }

    private void tell(Outcome outcome) {
      boolean committed = outcome instanceof Outcome.Committed;
      try {
        if (committed) {
          callback.afterCommit();
        }
      } finally {
        callback.afterCompletion(committed ? STATUS_COMMITTED : STATUS_ROLLED_BACK);
      }
    }
  }
}
