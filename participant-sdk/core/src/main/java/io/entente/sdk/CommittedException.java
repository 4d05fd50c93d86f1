package io.entente.sdk;

/**
 * A transaction <b>has committed</b>, and something that follows the commit has failed. The work
 * must not be repeated, so this frees no idempotence key and is never retried.
 */
public abstract class CommittedException extends RuntimeException {
  private final String xid;

  /** Takes the xid of the transaction that has committed. */
  protected CommittedException(String xid, String message, Throwable cause) {
    super(message, cause);
    this.xid = xid;
  }

  /** The transaction's xid. */
  public String xid() {
    return xid;
  }
}
