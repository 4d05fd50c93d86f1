package io.entente.sdk;

import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.RefusedException;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** A request was refused or could not be served. {@link #code} says which, and why. */
public final class EntenteException extends RuntimeException {
  private final ErrorCode code;

  /** The SDK makes these. Tests of the code that catches them may too. */
  public EntenteException(ErrorCode code, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.code = code;
  }

  private EntenteException(ErrorCode code, String message) {
    super(message, null, true, false);
    this.code = code;
  }

  /**
   * A refusal on its way through futures. Neither it nor its wrapper takes the event loop's stack,
   * which would tell the user nothing and, under overload, cost as much as a transaction.
   */
  static CompletionException passing(RefusedException refused) {
    return new CompletionException(new EntenteException(refused.code(), refused.detail())) {
      @Override
      public synchronized Throwable fillInStackTrace() {
        return this;
      }
    };
  }

  /** The kind of cause. */
  public ErrorCode code() {
    return code;
  }
}
