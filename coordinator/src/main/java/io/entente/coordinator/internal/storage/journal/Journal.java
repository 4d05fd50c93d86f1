package io.entente.coordinator.internal.storage.journal;

import io.entente.coordinator.internal.transaction.state.DurableState;

/** Where the engine's records become durable. */
public interface Journal {

  /** The lease of a journal that no other engine can take over. */
  long UNLIMITED_LEASE = Long.MAX_VALUE;

  /**
   * How long after the start of an append that succeeds no other engine is expected to take over.
   * Only the append itself proves that none had, so in a cluster a batch may be empty.
   */
  default long leaseMs() {
    return UNLIMITED_LEASE;
  }

  /** What has been made durable so far. */
  DurableState state();

  /**
   * Writes a batch, all of it or none, and then calls back on any thread. The caller waits for that
   * before it appends again. After a failed write the callback never comes.
   */
  void append(RecordBatch batch, Runnable whenDurable);
}
