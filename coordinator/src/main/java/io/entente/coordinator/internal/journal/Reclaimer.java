package io.entente.coordinator.internal.journal;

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
public final class Reclaimer {
  private static final long WORTH_BYTES = 64 << 20;
  private static final long LEAST_BYTES = 1 << 20;

  /** The count of expired transactions at the last compaction of the events, and of the xids. */
  private long eventsAt;

  private long xidsAt = -1;

  /** What the last compaction has left among the expired, since it is still alive. */
  private long keptBytes;

  /** With {@code urgent}, any gain is worth the work. */
  public void run(Store store, boolean urgent) {
    Expired expired = Expired.read(store);
    xidsAt = xidsAt < 0 ? expired.count() : xidsAt;
    store.use("compact", () -> reclaim(store, expired, urgent));
  }

  private boolean reclaim(Store store, Expired expired, boolean urgent) throws RocksDBException {
    if (expired.count() == eventsAt) {
      return false;
    }
    byte[] end = Format.bytes(expired.highest() + 1);
    long total = bytesBelow(store, Format.bytes(Long.MAX_VALUE));
    if (!urgent
        && bytesBelow(store, end) - keptBytes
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
    // Expired xids lie among all the others, so this rewrites the whole index.
    long alive = store.db.getLongProperty(store.xids, "rocksdb.estimate-num-keys");
    if (expired.count() - xidsAt > alive / (urgent ? 20 : 2)) {
      store.compact(store.xids, null);
      xidsAt = expired.count();
    }
    return true;
  }

  private static long bytesBelow(Store store, byte[] end) {
    try (Slice from = new Slice(Format.bytes(0));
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
