package io.entente.sdk;

import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/** Which open transaction each thread's SQL and log lines belong to. */
final class Threads {
  @SuppressWarnings("ThreadLocalUsage") // Each client has its own transactions.
  private final ThreadLocal<@Nullable Scope> current = new ThreadLocal<>();

  @Nullable Scope current() {
    return current.get();
  }

  /** Puts this thread in a transaction, or in none, and returns the one to put it back in. */
  @Nullable Scope enter(@Nullable Scope scope) {
    Scope before = current.get();
    current.set(scope);
    if (scope == null || scope.onlyLocks) {
      MDC.remove(Responder.XID);
    } else {
      MDC.put(Responder.XID, scope.xid);
    }
    return before;
  }

  <T extends @Nullable Object> T within(@Nullable Scope scope, Callable<T> work) throws Exception {
    Scope before = enter(scope);
    try {
      return work.call();
    } finally {
      enter(before);
    }
  }
}
