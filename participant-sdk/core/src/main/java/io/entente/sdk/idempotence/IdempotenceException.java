package io.entente.sdk.idempotence;

import io.entente.protocol.internal.Text;
import org.jspecify.annotations.Nullable;

/**
 * A call to {@link Idempotence} did not succeed. {@link #code} says what that means for its key.
 */
public final class IdempotenceException extends RuntimeException {
  /** The kinds of cause. Later releases may add more, so give a {@code switch} a default. */
  public enum Code {
    /** A key, a status, a request or a transition is not valid. Nothing has changed. */
    INVALID,
    /** The key is in use for another request, or for another kind of record. */
    MISMATCH,
    /** Another holder is running the key. Try again later. */
    IN_PROGRESS,
    /** The work ran, but lost its key before it finished. In a transaction, it was rolled back. */
    FENCED,
    /** The key is done, but its result could not be stored or read. */
    NO_RESULT,
    /** The store could not be heard, so the call may or may not have taken effect. */
    UNAVAILABLE,
    /**
     * An earlier run died, or did not learn its transaction's outcome, so the work may have taken
     * effect. It has not been run again. The key stays so until someone settles it.
     */
    ABANDONED
  }

  private final Code code;

  IdempotenceException(Code code, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.code = code;
  }

  static IdempotenceException about(String key, Code code, String what) {
    return new IdempotenceException(code, "key " + Text.quote(key) + " " + what, null);
  }

  /** The kind of cause. */
  public Code code() {
    return code;
  }
}
