package io.entente.sdk.internal.client;

import io.entente.sdk.internal.telemetry.LogContext;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** Which open transaction each thread's SQL and log lines belong to. */
public final class ThreadScopes {
  @SuppressWarnings("ThreadLocalUsage") // Each client has its own transactions.
  private final ThreadLocal<@Nullable BodyScope> current = new ThreadLocal<>();

  /** Closing it puts the thread back where it was. */
  public interface Attachment extends AutoCloseable {
    @Override
    void close();
  }

  public @Nullable BodyScope current() {
    return current.get();
  }

  /** Puts this thread in a transaction, or in none. A handler that enters none keeps its xid. */
  public Attachment enter(@Nullable BodyScope scope) {
    BodyScope before = current.get();
    current.set(scope);
    String xid = loggedXid(scope);
    LogContext logged =
        xid == null && loggedXid(before) == null ? null : LogContext.enter(xid, null);
    return () -> {
      current.set(before);
      if (logged != null) {
        logged.close();
      }
    };
  }

  /** Like {@link #enter}, for a caller that puts the thread back by itself. */
  public void bind(@Nullable BodyScope scope) {
    enter(scope);
  }

  private static @Nullable String loggedXid(@Nullable BodyScope scope) {
    return scope == null || scope.onlyLocks ? null : scope.xid;
  }

  public <T extends @Nullable Object> T within(@Nullable BodyScope scope, Callable<T> work)
      throws Exception {
    try (Attachment attachment = enter(scope)) {
      return work.call();
    }
  }
}
