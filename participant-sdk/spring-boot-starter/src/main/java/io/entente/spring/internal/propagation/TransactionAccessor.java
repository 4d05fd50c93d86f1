package io.entente.spring.internal.propagation;

import io.entente.sdk.Entente;
import io.entente.sdk.Transaction;
import io.micrometer.context.ContextRegistry;
import io.micrometer.context.ThreadLocalAccessor;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Lets Micrometer's context propagation, and so Reactor, carry one client's transactions. */
public final class TransactionAccessor implements ThreadLocalAccessor<Transaction>, AutoCloseable {
  private final String key = "io.entente.transaction." + UUID.randomUUID();
  private final Entente entente;

  private TransactionAccessor(Entente entente) {
    this.entente = entente;
  }

  public static TransactionAccessor register(Entente entente) {
    TransactionAccessor accessor = new TransactionAccessor(entente);
    ContextRegistry.getInstance().registerThreadLocalAccessor(accessor);
    return accessor;
  }

  @Override
  public String key() {
    return key;
  }

  @Override
  public @Nullable Transaction getValue() {
    return entente.currentTransaction().orElse(null);
  }

  @Override
  public void setValue(Transaction tx) {
    entente.setCurrentTransaction(tx);
  }

  @Override
  public void setValue() {
    entente.setCurrentTransaction(null);
  }

  @Override
  public void close() {
    ContextRegistry.getInstance().removeThreadLocalAccessor(key);
  }
}
