package io.entente.sdk.store;

import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** One local transaction of a {@link TransactionalStore}. */
public interface StoreTransaction extends Closeable {
  /**
   * Locks a key until this transaction ends, even if it has no row. It waits for another holder.
   *
   * @return the row's latest committed value, or null if there is no row
   */
  @Nullable String lock(RowKey key) throws Exception;

  /** Inserts or replaces the row of a key that this transaction has locked. */
  void write(RowKey key, String value) throws Exception;

  /**
   * Returns the purge's horizon, or 0 before the first purge. It must be no older than what {@link
   * #lock} saw, so that a purged row is never taken for one that was not yet written.
   */
  long horizon() throws Exception;

  /** Returns what a handler gets from {@code Branch.local}, and writes through. */
  Object local();

  /**
   * Commits durably. It must throw if the store has rolled back any of the transaction, as some do
   * after a deadlock, even if the handler caught that error.
   */
  void commit() throws Exception;

  /** Rolls back what is not committed, and releases the lock. */
  @Override
  void close() throws IOException;
}
