package io.entente.sdk.internal.barrier;

import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.message.Answer;
import org.jspecify.annotations.Nullable;

/** One branch's row, inside the local transactions of one connection to a store. */
public interface RowAccess {

  /**
   * Starts a local transaction by locking the row.
   *
   * @param create whether to lock it even if it does not exist, by inserting it
   */
  BarrierRow lock(boolean create) throws Exception;

  /**
   * Runs work, and then inserts or locks the row in the same local transaction. A lost race is an
   * exception, and so is a transaction that the store rolled back under the work.
   */
  BarrierRow lockAfter(BarrierStore.Work work) throws Exception;

  /**
   * Runs work under the lock of a row that was there before. A transaction that the store rolled
   * back under the work must fail here or in {@link #store}, although that row is as it was.
   */
  default Answer runLocked(BarrierStore.Work work, @Nullable Json result) throws Exception {
    return work.run(local(), result);
  }

  /** Changes the locked row, whose answer stays if none is given. */
  void store(BarrierRow.State from, BarrierRow.State to, @Nullable Json answer) throws Exception;

  /** The mark below which rows may have been purged. */
  long horizon() throws Exception;

  /** What the handler joins the local transaction through. */
  Object local();

  void commit() throws Exception;

  void rollback() throws Exception;
}
