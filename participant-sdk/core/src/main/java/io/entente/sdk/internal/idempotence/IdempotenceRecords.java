package io.entente.sdk.internal.idempotence;

import org.jspecify.annotations.Nullable;

/**
 * What stands behind every {@code IdempotenceStore}. Each method is atomic, goes by the store's own
 * clock for leases, and throws if the store cannot be heard. Each write keeps its record for {@code
 * keepMs} from then.
 */
public interface IdempotenceRecords {
  /** The statuses of keys that are run once. No user's status starts with "@". */
  String RUNNING = "@running";

  String DONE = "@done";

  /**
   * What a store knows of one key.
   *
   * @param request for a run, the fingerprint of its request, and otherwise empty
   * @param holder for a run, who runs it or ran it, and otherwise empty
   * @param lapsed whether the holder's lease has run out
   * @param result for a run that is done, its JSON; empty if that could not be stored; {@code ?}
   *     and an xid if the run did not learn that transaction's outcome
   */
  record Entry(String status, String request, String holder, boolean lapsed, String result) {}

  /** One attempt's hold on a key. */
  record Claim(String key, String request, String holder, long leaseMs, long keepMs) {}

  /** Work inside the store's local transaction, which gives the result to store. */
  interface Work {
    String run(Object local) throws Exception;
  }

  void open() throws Exception;

  /** Whether the key was absent. One round trip. */
  boolean insert(String key, String status, long keepMs) throws Exception;

  /** Whether the key had the expected status. One round trip. */
  boolean swap(String key, String expected, String next, long keepMs) throws Exception;

  @Nullable Entry read(String key) throws Exception;

  boolean delete(String key) throws Exception;

  /** Starts a run, if the key is absent. */
  boolean claim(Claim claim) throws Exception;

  /** Starts a run in place of that holder's, if it is still running and its lease has lapsed. */
  boolean takeOver(Claim claim, String from) throws Exception;

  /** Starts the lease afresh, if the claim is still running. */
  void renew(Claim claim) throws Exception;

  /** Deletes the key, if the claim is still running. */
  void release(Claim claim) throws Exception;

  /** Stores the result, unless the key has another holder or none. Repeating it is safe. */
  boolean finish(Claim claim, String result) throws Exception;

  boolean hasTransactions();

  /** Commits the work together with {@link #finish}, or neither, and says which. */
  boolean transact(Claim claim, Work work) throws Exception;

  /** Locks the key's record in the work's local transaction, and says whether it is still held. */
  default boolean lock(Claim claim, Object local) throws Exception {
    throw new UnsupportedOperationException("this store cannot lock a key");
  }

  /** Deletes the records that have expired, unless the store does that itself. */
  default void purge() throws Exception {}
}
