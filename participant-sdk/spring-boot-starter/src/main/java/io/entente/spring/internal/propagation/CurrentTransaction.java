package io.entente.spring.internal.propagation;

import static java.util.Objects.requireNonNull;

import io.entente.sdk.Entente;
import io.entente.sdk.Transaction;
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

  /** Makes the commit wait until the result has been run. */
  public static Runnable holdCommit(Transaction tx) {
    return tx.carry(() -> {});
  }
}
