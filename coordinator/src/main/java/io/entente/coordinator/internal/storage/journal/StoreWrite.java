package io.entente.coordinator.internal.storage.journal;

import org.rocksdb.RocksDBException;
import org.rocksdb.WriteBatch;

/** Writes to a store that take effect together. */
public final class StoreWrite implements AutoCloseable {
  final WriteBatch batch = new WriteBatch();

  StoreWrite() {}

  /** What {@link RocksStore#apply} takes, on any copy of the store. */
  public byte[] bytes() {
    try {
      return batch.data();
    } catch (RocksDBException e) {
      throw new JournalException("cannot encode a batch", e);
    }
  }

  @Override
  public void close() {
    batch.close();
  }
}
