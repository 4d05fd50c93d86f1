package io.entente.cache;

import io.entente.sdk.CommittedException;

/**
 * A strict write <b>has committed</b>, but Redis has not confirmed its invalidation, so a read may
 * still give the old value. Do not repeat the work: the write's message clears the entries once
 * Redis is back.
 */
public final class InvalidationPendingException extends CommittedException {
  InvalidationPendingException(String xid, String message, Throwable cause) {
    super(xid, message, cause);
  }
}
