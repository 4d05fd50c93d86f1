package io.entente.undo.internal.record.local;

import java.sql.SQLTransactionRollbackException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Says that a local transaction cannot go on, since its rows are another's or have moved under it.
 */
public final class ContentionException extends SQLTransactionRollbackException {
  /** The locks to wait for before another attempt, or null for no other attempt. */
  public transient @Nullable List<String> awaited;

  public ContentionException(String cause, @Nullable List<String> awaited) {
    super("the local transaction has been rolled back: " + cause, "40001");
    this.awaited = awaited;
  }

  public ContentionException withoutRetry() {
    awaited = null;
    return this;
  }
}
