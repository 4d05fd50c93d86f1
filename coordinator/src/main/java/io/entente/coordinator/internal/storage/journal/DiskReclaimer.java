package io.entente.coordinator.internal.storage.journal;

import java.util.List;
import org.rocksdb.FlushOptions;
import org.rocksdb.Range;
import org.rocksdb.RocksDBException;
import org.rocksdb.SizeApproximationFlag;
import org.rocksdb.Slice;

/**
 * Gives back the disk that expired history takes. By itself RocksDB would do so only as new writes
 * come, and a server that is short of disk takes none. One thread calls it.
 */
public final class DiskReclaimer {
  private static final long WORTH_BYTES = 64 << 20;
  private static final long LEAST_BYTES = 1 << 20;
  private static final long PAUSE_MS = 30_000;
  private static final long KEPT_BYTES_PER_MS = 2 << 10;

  /** The count of expired transactions at the last compaction of the events, and of the xids. */
  private long eventsAt;

  private long xidsAt = -1;

  /** What the last compaction has left among the expired, since it is still alive. */
  private long keptBytes;

  /** Until when that counts as alive. It grows with the work, which may gain nothing. */
  private long keptUntil;

  /** With {@code urgent}, any gain is worth the work. Takes a monotonic time in milliseconds. */
  public void run(RocksStore store, boolean urgent, long now) {
    ExpiryProgress expired = ExpiryProgress.read(store);
    xidsAt = xidsAt < 0 ? expired.count() : xidsAt;
    store.use("compact", () -> reclaim(store, expired, urgent, now));
  }

  private boolean reclaim(RocksStore store, ExpiryProgress expired, boolean urgent, long now)
      throws RocksDBException {
    if (expired.count() == eventsAt) {
      return false;
    }
    byte[] end = JournalFormat.bytes(expired.highest() + 1);
    long total = bytesBelow(store, JournalFormat.bytes(Long.MAX_VALUE));
    if (!urgent
        && bytesBelow(store, end) - (now < keptUntil ? keptBytes : 0)
            < Math.max(LEAST_BYTES, Math.min(WORTH_BYTES, total / 10))) {
      return false;
    }
    try (FlushOptions waiting = new FlushOptions()) {
      // A log file goes only once every family that it holds has been flushed.
      store.db.flush(waiting, List.of(store.meta, store.events, store.open, store.xids));
    }
    store.compact(store.events, end);
    eventsAt = expired.count();
    keptBytes = bytesBelow(store, end);
    keptUntil = now + Math.max(PAUSE_MS, keptBytes / KEPT_BYTES_PER_MS);
    // Expired xids lie among all the others, so this rewrites the whole index.
    long alive = store.db.getLongProperty(store.xids, "rocksdb.estimate-num-keys");
    if (expired.count() - xidsAt > alive / (urgent ? 20 : 2)) {
      store.compact(store.xids, null);
      xidsAt = expired.count();
    }
    return true;
  }

  private static long bytesBelow(RocksStore store, byte[] end) {
    try (Slice from = new Slice(JournalFormat.bytes(0));
        Slice to = new Slice(end)) {
      return store
          .db
          .getApproximateSizes(
              store.events,
              List.of(new Range(from, to)),
              SizeApproximationFlag.INCLUDE_FILES,
              SizeApproximationFlag.INCLUDE_MEMTABLES)[0];
    }
  }
}
