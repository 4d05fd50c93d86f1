package io.entente.spring.internal.advice;

import static java.util.Objects.requireNonNull;

import io.entente.sdk.Entente;
import io.entente.sdk.Transaction;
import io.entente.sdk.idempotence.Idempotence;
import io.entente.spring.GlobalTransactional;
import io.entente.spring.Idempotent;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.core.GenericTypeResolver;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** What {@link Idempotent} does at one method. */
public final class IdempotentInterceptor implements MethodInterceptor {
  private final Site site;
  private final String name;
  private final ArgumentExpression key;
  private final @Nullable ArgumentExpression request;
  private final boolean transactional;
  private final Token result;
  private final Supplier<String> application;
  private final Supplier<Entente> client;
  private final Supplier<Idempotence> store;

  private IdempotentInterceptor(
      Site site,
      Idempotent terms,
      Supplier<String> application,
      Supplier<Entente> client,
      Supplier<Idempotence> store) {
    site.requireProxy();
    this.site = site;
    this.application = application;
    this.client = client;
    this.store = store;
    name = terms.name().isEmpty() ? site.toString() : terms.name();
    key = new ArgumentExpression(site, terms.key());
    request = terms.request().isEmpty() ? null : new ArgumentExpression(site, terms.request());
    transactional = terms.transactional();
    Class<?> returned = site.method().getReturnType();
    result =
        new Token(
            returned == void.class
                ? Void.class
                : GenericTypeResolver.resolveType(
                    site.method().getGenericReturnType(), site.type()));
    if (site.returnsEarly()
        || returned.getName().equals("org.springframework.http.ResponseEntity")) {
      throw site.wrong(
          "returns a "
              + returned.getSimpleName()
              + ", which cannot be stored; return the value itself, or use entente.http.idempotent-paths");
    } else if (transactional && site.findOrInherit(GlobalTransactional.class) != null) {
      throw site.wrong(
          "would run its global transaction inside a local one; remove transactional = true, and take the xid from the key");
    }
  }

  public static MethodAdvisor.Rule rule(
      Supplier<String> application, Supplier<Entente> client, Supplier<Idempotence> store) {
    return site -> {
      Idempotent terms = site.find(Idempotent.class);
      return terms == null
          ? null
          : new IdempotentInterceptor(site, terms, application, client, store);
    };
  }

  /**
   * Takes each bean's methods. Those that share a name share their keys, which must be on purpose.
   */
  public static void requireDistinctNames(List<Site> sites) {
    Set<String> taken = new HashSet<>();
    for (Site each : sites) {
      if (requireNonNull(each.find(Idempotent.class)).name().isEmpty()
          && !taken.add(each.toString())) {
        throw each.wrong(
            "would share its keys with another method or bean of that name, and so skip its work; give each a name of its own, or one name and different keys");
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
            site
                + " has transactional = true, and was called inside a global transaction; remove that");
      }
      return store.get().runInTransaction(fullKey, asked, result, attempt -> Proceeding.of(call));
    } else if (TransactionSynchronizationManager.isActualTransactionActive()) {
      throw new IllegalTransactionStateException(
          site
              + " was called inside a local transaction, whose rollback would leave its key done; call it outside, or give it one of its own with transactional = true");
    } else if (global == null) {
      return store.get().run(fullKey, asked, result, attempt -> Proceeding.of(call));
    }
    // This transaction may yet be undone, so no other may be given its result.
    List<@Nullable Object> askedHere = Arrays.asList(asked, Map.of("xid", global.xid()));
    return client
        .get()
        .<@Nullable Object>withoutTransaction(
            () ->
                store
                    .get()
                    .run(
                        fullKey,
                        askedHere,
                        result,
                        attempt -> global.<@Nullable Object>attach(() -> Proceeding.of(call))));
  }
}
