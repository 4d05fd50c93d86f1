package io.entente.spring.internal.advice;

import static java.util.Objects.requireNonNullElse;

import io.entente.protocol.internal.Durations;
import io.entente.protocol.internal.RefusedException;
import io.entente.sdk.Entente;
import io.entente.sdk.OpenPlan;
import io.entente.sdk.RolledBackException;
import io.entente.sdk.Transaction;
import io.entente.sdk.internal.SecondRunException;
import io.entente.spring.GlobalTransactional;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.env.Environment;
import org.springframework.dao.DataAccessException;
import org.springframework.scheduling.annotation.Async;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.TransactionException;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ReflectionUtils;

/** What {@link GlobalTransactional} does at one method. */
public final class GlobalInterceptor implements MethodInterceptor {
  private final String name;
  private final GlobalTransactional terms;
  private final Propagation propagation;
  private final @Nullable ArgumentExpression xid;
  private final @Nullable Duration timeout;
  private final LabelExpressions labels;
  private final LocalSuspension local;
  private final boolean givesFuture;
  private final Supplier<Entente> client;

  /** How a method has ended. A failed future is both a value and a failure. */
  private record Ending(@Nullable Object value, @Nullable Throwable failure) {
    @Nullable Object deliver() throws Throwable {
      if (failure != null && value == null) {
        throw failure;
      }
      return value;
    }
  }

  private GlobalInterceptor(
      BeanMethod beanMethod,
      GlobalTransactional terms,
      Environment environment,
      BeanFactory beans,
      Supplier<Entente> client) {
    beanMethod.requireProxy();
    local = new LocalSuspension(beans);
    name = beanMethod.toString();
    this.terms = terms;
    this.client = client;
    propagation = terms.propagation();
    xid = terms.xid().isEmpty() ? null : new ArgumentExpression(beanMethod, terms.xid());
    timeout =
        terms.timeout().isEmpty()
            ? null
            : timeout(beanMethod, environment.resolvePlaceholders(terms.timeout()));
    labels = new LabelExpressions(beanMethod, terms.labels());
    givesFuture =
        Future.class.isAssignableFrom(beanMethod.method().getReturnType())
            && beanMethod.findOrInherit(Async.class) != null;
    if (propagation == Propagation.NESTED) {
      throw beanMethod.wrong(
          "asks for NESTED, and a global transaction has no savepoints; use REQUIRED or"
              + " REQUIRES_NEW");
    } else if (beanMethod.returnsEarly() && !givesFuture) {
      throw beanMethod.wrong(
          "would commit before its "
              + beanMethod.method().getReturnType().getSimpleName()
              + " has ended; return the value itself");
    }
  }

  public static MethodAdvisor.Rule rule(
      Environment environment, BeanFactory beans, Supplier<Entente> client) {
    return beanMethod -> {
      GlobalTransactional terms = beanMethod.findOrInherit(GlobalTransactional.class);
      if (beanMethod.isOutside()) {
        return outside(beanMethod, new LocalSuspension(beans), client);
      }
      return terms == null
          ? null
          : new GlobalInterceptor(beanMethod, terms, environment, beans, client);
    };
  }

  /** Where no proxy can suspend the transaction, the annotation is only a declaration. */
  private static @Nullable MethodInterceptor outside(
      BeanMethod beanMethod, LocalSuspension local, Supplier<Entente> client) {
    if (beanMethod.find(GlobalTransactional.class) != null) {
      throw beanMethod.wrong("has both @GlobalTransactional and @OutsideTransaction; keep one");
    }
    return beanMethod.obstacle() != null ? null : call -> leave(client.get(), local, call);
  }

  private static @Nullable Object leave(
      Entente entente, LocalSuspension local, MethodInvocation call) throws Exception {
    Callable<@Nullable Object> outside =
        () -> entente.<@Nullable Object>withoutTransaction(() -> InterceptedCall.of(call));
    return entente.currentTransaction().isPresent()
        ? local.around(outside)
        : ServedBarrier.<@Nullable Object>within(null, outside);
  }

  /**
   * Makes the failure of an {@link Async} method doom the transaction that was carried to it. The
   * executor's decorator cannot see that, since Spring catches the exception inside the task.
   */
  public static MethodAdvisor.Rule asyncRule(
      Environment environment, BeanFactory beans, Supplier<Entente> client) {
    GlobalTransactional supports =
        MergedAnnotation.of(GlobalTransactional.class, Map.of("propagation", Propagation.SUPPORTS))
            .synthesize();
    return beanMethod -> {
      Class<?> result = beanMethod.method().getReturnType();
      boolean applies =
          beanMethod.findOrInherit(Async.class) != null
              && beanMethod.findOrInherit(GlobalTransactional.class) == null
              && beanMethod.obstacle() == null
              && (result == void.class || Future.class.isAssignableFrom(result));
      return applies
          ? new GlobalInterceptor(beanMethod, supports, environment, beans, client)
          : null;
    };
  }

  private static Duration timeout(BeanMethod beanMethod, String text) {
    try {
      return Durations.parse(text);
    } catch (RefusedException e) {
      throw beanMethod.wrong("has a wrong timeout: " + e.detail());
    }
  }

  @Override
  public @Nullable Object invoke(MethodInvocation call) throws Throwable {
    Entente entente = client.get();
    Transaction current = entente.currentTransaction().orElse(null);
    if (propagation == (current == null ? Propagation.MANDATORY : Propagation.NEVER)) {
      throw new IllegalTransactionStateException(
          name
              + " has propagation "
              + propagation
              + ", and was called "
              + (current == null ? "outside" : "inside")
              + " a global transaction");
    }
    return switch (propagation) {
      case NEVER, NOT_SUPPORTED -> leave(entente, local, call);
      case REQUIRES_NEW -> current == null ? begin(entente, call) : beginApart(entente, call);
      case SUPPORTS -> current == null ? call.proceed() : takePart(current, call);
      default -> current == null ? begin(entente, call) : takePart(current, call);
    };
  }

  private @Nullable Object takePart(Transaction tx, MethodInvocation call) throws Throwable {
    Ending ending = run(call);
    if (ending.failure != null && rollsBack(ending.failure)) {
      tx.setRollbackOnly(ending.failure);
    }
    return ending.deliver();
  }

  /** The caller's changed entities must not be flushed into a transaction that is not theirs. */
  private @Nullable Object beginApart(Entente entente, MethodInvocation call) throws Throwable {
    try (OpenSessions aside = OpenSessions.setAside()) {
      return begin(entente, call);
    }
  }

  private @Nullable Object begin(Entente entente, MethodInvocation call) throws Throwable {
    if (TransactionSynchronizationManager.isActualTransactionActive()) {
      throw new IllegalTransactionStateException(
          name
              + " would begin a global transaction inside a local transaction or a handler, and the"
              + " two could end differently, or a read-only one could drop its writes; move"
              + " @Transactional further in, or, if they are independent, call it through"
              + " @Transactional(propagation = NOT_SUPPORTED)");
    }
    OpenPlan plan =
        (xid == null ? entente.open() : entente.open(xid.text(call.getArguments())))
            .label("method", name);
    labels.addTo(plan, call.getArguments());
    if (timeout != null) {
      plan.timeout(timeout);
    }
    AtomicReference<@Nullable Ending> failed = new AtomicReference<>();
    Ending ending;
    try {
      ending =
          plan.run(
              tx -> {
                Ending ran = run(call);
                if (ran.failure != null && rollsBack(ran.failure)) {
                  failed.set(ran);
                  ReflectionUtils.rethrowException(ran.failure);
                }
                return ran;
              });
    } catch (RolledBackException | Error e) {
      ending = failed.get();
      if (ending == null || isDisguised(ending.failure, e)) {
        ending = new Ending(null, e);
      }
      OpenSessions.clear();
    } catch (RuntimeException e) {
      OpenSessions.clear();
      throw e;
    }
    return ending.deliver();
  }

  /**
   * Whether SQL has failed only because its transaction had rolled back, or was another run's.
   * Spring calls that a lock failure, which invites a retry that cannot succeed under the same xid.
   */
  private static boolean isDisguised(@Nullable Throwable failure, Throwable outcome) {
    Throwable root = failure == null ? null : NestedExceptionUtils.getMostSpecificCause(failure);
    return root instanceof SecondRunException
        || ((failure instanceof DataAccessException || failure instanceof TransactionException)
            && root instanceof RolledBackException news
            && outcome instanceof RolledBackException own
            && news.xid().equals(own.xid()));
  }

  private Ending run(MethodInvocation call) {
    Object value = null;
    try {
      value = call.proceed();
      if (givesFuture && value instanceof Future<?> future) {
        future.get();
      }
      return new Ending(value, null);
    } catch (Throwable e) {
      boolean ofFuture = value != null && e instanceof ExecutionException;
      return ofFuture
          ? new Ending(value, requireNonNullElse(e.getCause(), e))
          : new Ending(null, e);
    }
  }

  private boolean rollsBack(Throwable failure) {
    for (Class<?> type = failure.getClass(); type != null; type = type.getSuperclass()) {
      if (List.of(terms.rollbackFor()).contains(type)) {
        return true;
      } else if (List.of(terms.noRollbackFor()).contains(type)) {
        return false;
      }
    }
    return true;
  }
}
