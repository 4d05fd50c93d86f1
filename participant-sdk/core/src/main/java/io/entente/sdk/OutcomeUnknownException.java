package io.entente.sdk;

import io.entente.protocol.internal.Text;
import org.jspecify.annotations.Nullable;

/**
 * The coordinator could not be heard, so the transaction may commit or roll back. Ask {@link
 * Entente#outcome} later, or run it again under the same xid.
 */
public final class OutcomeUnknownException extends RuntimeException {
  private final String xid;

  /** The SDK makes these. Tests of the code that catches them may too. */
  public OutcomeUnknownException(String xid, String detail, @Nullable Throwable cause) {
    super("the outcome of transaction " + Text.quote(xid) + " is not known: " + detail, cause);
    this.xid = xid;
  }

  /** The transaction's xid. */
  public String xid() {
    return xid;
  }
}
