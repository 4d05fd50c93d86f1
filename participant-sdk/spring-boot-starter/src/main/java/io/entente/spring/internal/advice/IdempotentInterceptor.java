package io.entente.spring.internal.advice;

import static java.util.Objects.requireNonNull;

import io.entente.protocol.internal.Text;
import io.entente.sdk.Entente;
import io.entente.sdk.Outcome;
import io.entente.sdk.Transaction;
import io.entente.sdk.idempotence.Idempotence;
import io.entente.sdk.idempotence.IdempotenceException;
import io.entente.spring.GlobalTransactional;
import io.entente.spring.Idempotent;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.core.GenericTypeResolver;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.function.SingletonSupplier;

/** What {@link Idempotent} does at one method. */
public final class IdempotentInterceptor implements MethodInterceptor {
  private final BeanMethod beanMethod;
  private final String name;
  private final ArgumentExpression key;
  private final @Nullable ArgumentExpression request;
  private final boolean transactional;
  private final boolean repeatable;
  private final @Nullable GlobalTransactional globalTerms;

  /** Asked late, since advisors are made before the transaction manager. */
  private final Supplier<Boolean> plainlyTransactional;

  /** Whether the method may run again once its caller's global transaction has been undone. */
  private final Supplier<Boolean> undoable;

  private final RuntimeTypeToken result;
  private final Supplier<String> application;
  private final Supplier<Entente> client;
  private final Supplier<Idempotence> store;

  private IdempotentInterceptor(
      BeanMethod beanMethod,
      Idempotent terms,
      ListableBeanFactory beans,
      Supplier<String> application,
      Supplier<Entente> client,
      Supplier<Idempotence> store,
      Predicate<BeanMethod> hasLastingWork) {
    beanMethod.requireProxy();
    this.beanMethod = beanMethod;
    this.application = application;
    this.client = client;
    this.store = store;
    name = terms.name().isEmpty() ? beanMethod.toString() : terms.name();
    key = new ArgumentExpression(beanMethod, terms.key());
    request =
        terms.request().isEmpty() ? null : new ArgumentExpression(beanMethod, terms.request());
    transactional = terms.transactional();
    repeatable = terms.repeatable();
    globalTerms = beanMethod.findOrInherit(GlobalTransactional.class);
    plainlyTransactional =
        SingletonSupplier.of(
            () -> globalTerms == null && new PlainTransactions(beans).include(beanMethod));
    undoable =
        SingletonSupplier.of(
            () -> repeatable || (declaresTransaction() && !hasLastingWork.test(beanMethod)));
    result = resultOf(beanMethod);
    Class<?> returned = beanMethod.method().getReturnType();
    if (beanMethod.returnsEarly()
        || returned.getName().equals("org.springframework.http.ResponseEntity")) {
      throw beanMethod.wrong(
          "returns a "
              + returned.getSimpleName()
              + ", which cannot be stored; return the value itself, or use"
              + " entente.http.idempotent-paths");
    } else if (transactional && globalTerms != null) {
      throw beanMethod.wrong(
          "would run its global transaction inside a local one; remove transactional = true, and"
              + " take the xid from the key");
    }
  }

  /** Any other method is likely to guard work that no check sees, such as a vendor's SDK. */
  private boolean declaresTransaction() {
    return globalTerms != null
        || new AnnotationTransactionAttributeSource(false)
                .getTransactionAttribute(beanMethod.method(), beanMethod.type())
            != null;
  }

  private static RuntimeTypeToken resultOf(BeanMethod beanMethod) {
    return new RuntimeTypeToken(
        beanMethod.method().getReturnType() == void.class
            ? Void.class
            : GenericTypeResolver.resolveType(
                beanMethod.method().getGenericReturnType(), beanMethod.type()));
  }

  public static MethodAdvisor.Rule rule(
      ListableBeanFactory beans,
      Supplier<String> application,
      Supplier<Entente> client,
      Supplier<Idempotence> store,
      Predicate<BeanMethod> hasLastingWork) {
    return beanMethod -> {
      Idempotent terms = beanMethod.find(Idempotent.class);
      return terms == null
          ? null
          : new IdempotentInterceptor(
              beanMethod, terms, beans, application, client, store, hasLastingWork);
    };
  }

  /**
   * Takes each bean's methods. Those that share a name share their keys, which must be on purpose.
   */
  public static void requireDistinctNames(List<BeanMethod> sites) {
    Set<String> taken = new HashSet<>();
    for (BeanMethod each : sites) {
      if (requireNonNull(each.find(Idempotent.class)).name().isEmpty()
          && !taken.add(each.toString())) {
        throw each.wrong(
            "would share its keys with another method or bean of that name, and so skip its work;"
                + " give each a name of its own, or one name and different keys");
      }
    }
  }

  /** A result that cannot be stored would otherwise show only at the first call. */
  public static void requireStorableResults(List<BeanMethod> sites, Idempotence store) {
    for (BeanMethod each : sites) {
      try {
        store.checkResultType(resultOf(each));
      } catch (IdempotenceException e) {
        throw each.wrong("is @Idempotent, and " + e.getMessage());
      }
    }
  }

  @Override
  @SuppressWarnings("NullAway") // It does not see that these type arguments may be null.
  public @Nullable Object invoke(MethodInvocation call) throws Exception {
    String fullKey = application.get() + ":" + name + ":" + key.text(call.getArguments());
    Object asked = request == null ? call.getArguments() : request.value(call.getArguments());
    Transaction global = client.get().currentTransaction().orElse(null);
    if (transactional) {
      if (global != null) {
        throw new IllegalTransactionStateException(
            beanMethod
                + " has transactional = true, and was called inside a global transaction; remove"
                + " that");
      }
      return runWithKey(fullKey, asked, call);
    } else if (TransactionSynchronizationManager.isActualTransactionActive()) {
      throw new IllegalTransactionStateException(
          beanMethod
              + " was called inside a local transaction, whose rollback would leave its key done;"
              + " call it outside, or give it one of its own with transactional = true");
    }
    try {
      return runOnce(global, fullKey, asked, call);
    } catch (IdempotenceException e) {
      if (e.code() != IdempotenceException.Code.MISMATCH || !freeIfUndone(fullKey, asked)) {
        throw e;
      }
      return runOnce(global, fullKey, asked, call);
    }
  }

  private boolean freeIfUndone(String fullKey, @Nullable Object asked) throws Exception {
    return undoable.get()
        && client.get().withoutTransaction(() -> keys().freeIfUndone(fullKey, asked, result));
  }

  private BoundKeys keys() {
    return new BoundKeys(client.get(), store.get());
  }

  @SuppressWarnings("NullAway") // It does not see that these type arguments may be null.
  private @Nullable Object runOnce(
      @Nullable Transaction global, String fullKey, @Nullable Object asked, MethodInvocation call)
      throws Exception {
    if (global == null) {
      return plainlyTransactional.get()
          ? runWithKey(fullKey, asked, call)
          : run(fullKey, asked, false, attempt -> InterceptedCall.of(call));
    }
    return client
        .get()
        .<@Nullable Object>withoutTransaction(() -> runInside(global, fullKey, asked, call));
  }

  /** The transaction may yet be undone, so no other may be given its result. */
  @SuppressWarnings("NullAway") // It does not see that these type arguments may be null.
  private @Nullable Object runInside(
      Transaction global, String fullKey, @Nullable Object asked, MethodInvocation call)
      throws Exception {
    String xid = global.xid();
    BoundKeys keys = keys();
    boolean binds = undoable.get();
    AtomicReference<@Nullable String> ran = new AtomicReference<>();
    Object value;
    try {
      value =
          run(
              fullKey,
              BoundKeys.request(asked, xid),
              true,
              attempt -> {
                ran.set(binds ? keys.bind(fullKey, xid) : xid);
                return global.<@Nullable Object>attach(() -> InterceptedCall.of(call));
              });
    } catch (IdempotenceException e) {
      if (ran.get() == null && e.code() == IdempotenceException.Code.MISMATCH) {
        e.addSuppressed(spent(fullKey, "is bound to another global transaction or request"));
      }
      throw e;
    }
    String run = ran.get();
    if (run != null) {
      global.whenDecided(
          outcome -> {
            if (outcome instanceof Outcome.RolledBack && repeatable) {
              keys.free(fullKey, run);
            } else if (outcome instanceof Outcome.RolledBack) {
              keys.markUndone(fullKey, xid);
            } else if (binds) {
              keys.unbind(fullKey);
            }
          });
    } else if (keys.isMarkedUndone(fullKey, xid)) {
      throw spent(fullKey, "ran in an earlier transaction of this xid, which has rolled back");
    }
    return value;
  }

  private IllegalTransactionStateException spent(String fullKey, String why) {
    return new IllegalTransactionStateException(
        "key "
            + Text.quote(fullKey)
            + " "
            + why
            + (undoable.get()
                ? "; the same request runs again, under a new xid, once that transaction has been"
                    + " wholly undone"
                : "; to run it again after a rollback, use a new key, or give "
                    + beanMethod
                    + " repeatable = true if a rollback undoes all its work"));
  }

  @SuppressWarnings("NullAway") // It does not see that these type arguments may be null.
  private @Nullable Object run(
      String fullKey,
      @Nullable Object asked,
      boolean insideGlobal,
      Idempotence.Work<@Nullable Object, Exception> work)
      throws Exception {
    return repeatable || beginsUnderOwnXid(insideGlobal)
        ? store.get().runRepeatable(fullKey, asked, result, work)
        : store.get().run(fullKey, asked, result, work);
  }

  /** Then a second run is the same global transaction, which takes effect once. */
  private boolean beginsUnderOwnXid(boolean insideGlobal) {
    return globalTerms != null
        && !globalTerms.xid().isEmpty()
        && (globalTerms.propagation() == Propagation.REQUIRES_NEW
            || (globalTerms.propagation() == Propagation.REQUIRED && !insideGlobal));
  }

  /** Runs the method in the local transaction that stores its result. */
  @SuppressWarnings("NullAway") // It does not see that these type arguments may be null.
  private @Nullable Object runWithKey(String fullKey, @Nullable Object asked, MethodInvocation call)
      throws Exception {
    Object callers = currentLocalTransaction();
    AtomicBoolean returned = new AtomicBoolean();
    try {
      return store
          .get()
          .runInTransaction(
              fullKey,
              asked,
              result,
              attempt -> {
                requireOwnTransaction(callers);
                if (!transactional) {
                  attempt.lockKey(); // Its author has not promised that it ends within the lease.
                }
                Object value = InterceptedCall.of(call);
                returned.set(true);
                return value;
              });
    } catch (IdempotenceException e) {
      // JPA writes at the commit, and listeners run there. Callers catch those errors by type.
      if (returned.get() && e.getCause() instanceof RuntimeException ofCommit) {
        throw ofCommit;
      }
      throw e;
    }
  }

  /** A new transaction binds new resources, so these tell one from another. */
  private static Object currentLocalTransaction() {
    return new HashMap<>(TransactionSynchronizationManager.getResourceMap());
  }

  private void requireOwnTransaction(Object callers) {
    if (currentLocalTransaction().equals(callers)) {
      throw new IllegalTransactionStateException(
          beanMethod
              + " has transactional = true, but the Idempotence bean's transactions are not"
              + " Spring's, so its writes would commit apart from its key; build that bean on"
              + " JdbcIdempotence.of(SpringStores.managed(dataSource, transactionManager))");
    }
  }
}
