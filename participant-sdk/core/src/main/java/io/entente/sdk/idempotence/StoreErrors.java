package io.entente.sdk.idempotence;

import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.UserKeys;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Turns what checks and stores throw into {@link IdempotenceException}. */
final class StoreErrors {
  private static final int MAX_STATUS_BYTES = 64;

  private StoreErrors() {}

  static <T> T valid(Supplier<T> check) {
    try {
      return check.get();
    } catch (RefusedException e) {
      throw invalid(e.detail());
    }
  }

  static IdempotenceException invalid(String why) {
    return new IdempotenceException(IdempotenceException.Code.INVALID, why, null);
  }

  static void checkKey(String key) {
    valid(() -> UserKeys.check("the key", key, UserKeys.MAX_BYTES));
  }

  static void checkStatus(String status) {
    if (valid(() -> UserKeys.check("the status", status, MAX_STATUS_BYTES)).startsWith("@")) {
      throw invalid("a status may not start with \"@\"");
    }
  }

  static <T extends @Nullable Object> T ask(Callable<T> store) {
    try {
      return store.call();
    } catch (Exception e) {
      throw unavailable("", e);
    }
  }

  static IdempotenceException unavailable(String context, Exception error) {
    if (error instanceof InterruptedException) {
      Thread.currentThread().interrupt();
    }
    return new IdempotenceException(
        IdempotenceException.Code.UNAVAILABLE,
        context + "the idempotence store failed: " + Text.cause(error),
        error);
  }
}
