package io.entente.spring.internal.propagation;

import static java.util.Objects.requireNonNull;

import io.entente.sdk.Entente;
import io.entente.sdk.Transaction;
import io.entente.spring.internal.advice.ServedBarrier;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * The calling thread's global transaction, for beans that are made before the client. Asking never
 * makes the client, since there is no transaction until there is one.
 */
public final class CurrentTransaction {
  private volatile @Nullable Entente entente;

  public void setClient(Entente client) {
    entente = client;
  }

  /** There is one whenever there is a transaction or a handler. */
  public Entente client() {
    return requireNonNull(entente);
  }

  public @Nullable Transaction get() {
    Entente client = entente;
    return client == null ? null : client.currentTransaction().orElse(null);
  }

  /** What this thread's tasks take along, or null if there is nothing. */
  CarriedTask.@Nullable Source source() {
    return CarriedTask.Source.of(get());
  }

  /** Runs work outside this thread's transaction or handler, and so its tasks too. */
  public <T extends @Nullable Object> T outside(Callable<T> work) throws Exception {
    return client().withoutTransaction(() -> ServedBarrier.within(null, work));
  }

  /** Makes the commit wait until the result has been run. */
  public static Runnable holdCommit(Transaction tx) {
    return tx.carry(() -> {});
  }
}
