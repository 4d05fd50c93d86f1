package io.entente.spring.internal.cache;

import io.entente.cache.Cache;
import io.entente.cache.Invalidation;
import io.entente.sdk.Entente;
import io.entente.sdk.MessagePlan;
import io.entente.sdk.Transaction;
import io.entente.spring.Invalidates;
import io.entente.spring.TransactionalOutbox;
import io.entente.spring.internal.advice.ArgumentExpression;
import io.entente.spring.internal.advice.BeanMethod;
import io.entente.spring.internal.advice.ServedBarrier;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.function.SingletonSupplier;

/** What {@link Invalidates} does at one method. */
final class InvalidatesInterceptor implements MethodInterceptor {
  private final BeanMethod beanMethod;
  private final List<Target> targets;
  private final Supplier<Entente> client;
  private final Supplier<TransactionalOutbox> outbox;

  private record Target(Supplier<Cache<?>> cache, ArgumentExpression key) {}

  InvalidatesInterceptor(BeanMethod beanMethod, List<Invalidates> terms, BeanFactory beans) {
    this.beanMethod = beanMethod;
    targets =
        terms.stream()
            .map(
                each ->
                    new Target(
                        SingletonSupplier.of(() -> beans.getBean(each.cache(), Cache.class)),
                        new ArgumentExpression(beanMethod, each.key())))
            .toList();
    client = SingletonSupplier.of(() -> beans.getBean(Entente.class));
    outbox = SingletonSupplier.of(() -> beans.getBean(TransactionalOutbox.class));
  }

  @Override
  public @Nullable Object invoke(MethodInvocation call) throws Throwable {
    Map<Cache<?>, List<String>> keys = new LinkedHashMap<>();
    for (Target target : targets) {
      for (String key : target.key.texts(call.getArguments())) {
        keys.computeIfAbsent(target.cache.get(), cache -> new ArrayList<>()).add(key);
      }
    }
    Transaction global = client.get().currentTransaction().orElse(null);
    if (global != null) {
      keys.forEach((cache, own) -> cache.invalidateWith(global, own));
    } else if (!TransactionSynchronizationManager.isActualTransactionActive()) {
      throw new IllegalTransactionStateException(
          beanMethod
              + " has @Invalidates, and was called outside a transaction; add @Transactional or"
              + " @GlobalTransactional");
    } else if (!keys.isEmpty()) {
      enlist(keys);
    }
    return call.proceed();
  }

  private void enlist(Map<Cache<?>, List<String>> keys) throws Exception {
    MessagePlan message = client.get().message();
    Ending ending = new Ending();
    TransactionSynchronizationManager.registerSynchronization(ending);
    keys.forEach((cache, own) -> ending.open.add(cache.begin(message, own)));
    // Unlike other messages it may outlive a rollback: the Try's write did happen.
    ServedBarrier.within(null, Executors.callable(() -> outbox.get().send(message)));
  }

  private static final class Ending implements TransactionSynchronization {
    private final List<Invalidation> open = new ArrayList<>();

    /**
     * Spring would swallow a strict cache's exception in afterCompletion. In afterCommit it skips
     * the callbacks that follow, so the clearing is put behind those of the application.
     */
    @Override
    public void beforeCompletion() {
      TransactionSynchronizationManager.registerSynchronization(
          new TransactionSynchronization() {
            @Override
            public void afterCommit() {
              open.forEach(Invalidation::committed);
            }
          });
    }

    @Override
    public void afterCompletion(int status) {
      if (status == STATUS_ROLLED_BACK) {
        open.forEach(Invalidation::rolledBack);
      }
    }
  }
}
