package io.entente.spring.internal.propagation;

import io.entente.sdk.Entente;
import io.entente.sdk.TransactionContext;
import io.entente.spring.internal.advice.ServedBarrier;
import io.micrometer.context.ContextRegistry;
import io.micrometer.context.ThreadLocalAccessor;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Lets Micrometer's context propagation, and so Reactor, carry one client's transactions. */
public final class TransactionAccessor
    implements ThreadLocalAccessor<TransactionAccessor.Captured>, AutoCloseable {
  private final String key = "io.entente.transaction." + UUID.randomUUID();
  private final Entente entente;

  /** A thread is in a transaction or in a handler. */
  public record Captured(
      @Nullable TransactionContext context, ServedBarrier.@Nullable Undecided handler) {}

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
  public @Nullable Captured getValue() {
    TransactionContext context = entente.currentContext();
    ServedBarrier.Undecided handler = ServedBarrier.undecided();
    return context == null && handler == null ? null : new Captured(context, handler);
  }

  @Override
  public void setValue(Captured value) {
    entente.setCurrentContext(value.context);
    ServedBarrier.mark(value.handler);
  }

  @Override
  public void setValue() {
    setValue(new Captured(null, null));
  }

  @Override
  public void close() {
    ContextRegistry.getInstance().removeThreadLocalAccessor(key);
  }
}
