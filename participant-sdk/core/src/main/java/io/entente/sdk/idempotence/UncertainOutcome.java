package io.entente.sdk.idempotence;

import io.entente.protocol.internal.Text;
import io.entente.sdk.CommittedException;
import io.entente.sdk.OutcomeUnknownException;
import org.jspecify.annotations.Nullable;

/** Work that has thrown, and yet may have committed a global transaction. */
record UncertainOutcome(String xid) {
  /** No JSON starts with it. This is a stored format. */
  private static final String MARK = "?";

  /** Causes can form a cycle. */
  private static final int MAX_CAUSES = 64;

  static @Nullable UncertainOutcome in(Throwable failure) {
    Throwable cause = failure;
    for (int depth = 0; cause != null && depth < MAX_CAUSES; depth++) {
      if (cause instanceof OutcomeUnknownException unknown) {
        return new UncertainOutcome(unknown.xid());
      } else if (cause instanceof CommittedException committed) {
        return new UncertainOutcome(committed.xid());
      }
      cause = cause.getCause();
    }
    return null;
  }

  static @Nullable UncertainOutcome ofResult(String stored) {
    return stored.startsWith(MARK) ? new UncertainOutcome(stored.substring(MARK.length())) : null;
  }

  String asResult() {
    return MARK + xid;
  }

  IdempotenceException refusal(String key) {
    return IdempotenceException.about(
        key,
        IdempotenceException.Code.ABANDONED,
        "had work that failed at or after the commit of transaction  "
            + Text.quote(xid)
            + ", so it may have taken effect; look that transaction up, and if it has rolled back"
            + " or is unknown, free the key with Idempotence.delete");
  }
}
