package io.entente.sdk;

import io.entente.protocol.Reason;
import io.entente.protocol.internal.Text;
import org.jspecify.annotations.Nullable;

/** The transaction has been rolled back. The cause, if any, is what the caller's code threw. */
public final class RolledBackException extends RuntimeException {
  private final String xid;
  private final Reason reason;

  /** The SDK makes these. Tests of the code that catches them may too. */
  public RolledBackException(String xid, Reason reason, @Nullable Throwable cause) {
    super(
        "transaction " + Text.quote(xid) + " rolled back: " + Text.printable(reason.toString()),
        cause);
    this.xid = xid;
    this.reason = reason;
  }

  /** The transaction's xid. Another try needs a new one. */
  public String xid() {
    return xid;
  }

  /** Why it rolled back. */
  public Reason reason() {
    return reason;
  }
}
