package io.entente.sdk.internal.client;

import static java.util.Objects.requireNonNull;

import io.entente.protocol.ErrorCode;
import io.entente.sdk.EntenteException;
import io.entente.sdk.OutcomeUnknownException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Ways to block a user's thread on a future, which differ in what an interrupt means. */
public final class BlockingWaits {
  private BlockingWaits() {}

  /** Waits for a future. An interrupt ends the wait, stays set, and gives {@code otherwise}. */
  public static <T extends @Nullable Object> T orElse(
      CompletableFuture<T> future, Function<String, T> otherwise) {
    try {
      return future.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return otherwise.apply("the waiting thread was interrupted");
    } catch (ExecutionException e) {
      if (e.getCause() instanceof EntenteException refused && refused.getStackTrace().length == 0) {
        throw new EntenteException(refused.code(), requireNonNull(refused.getMessage()), null);
      } else if (e.getCause() instanceof RuntimeException thrown) {
        thrown.fillInStackTrace(); // The event loop's stack would tell the user nothing.
        throw thrown;
      }
      throw new IllegalStateException(e);
    }
  }

  public static <T> T known(String xid, CompletableFuture<T> future) {
    return orElse(
        future,
        why -> {
          throw new OutcomeUnknownException(xid, why, null);
        });
  }

  public static <T> T orFail(CompletableFuture<T> future) {
    return orElse(
        future,
        why -> {
          throw new EntenteException(ErrorCode.UNAVAILABLE, why, null);
        });
  }
}
