package io.entente.coordinator.internal.storage.journal;

import java.nio.ByteBuffer;

/**
 * How far expiry has come. It is stored with each step, so that every copy of the store knows what
 * space it can take back.
 *
 * @param count the transactions that have ever expired
 * @param highest the highest {@code began} among them
 */
record ExpiryProgress(long count, long highest) {
  static ExpiryProgress read(RocksStore store) {
    byte[] stored = store.meta(JournalFormat.EXPIRED);
    ByteBuffer bytes = ByteBuffer.wrap(stored == null ? new byte[2 * Long.BYTES] : stored);
    return new ExpiryProgress(bytes.getLong(), bytes.getLong());
  }

  byte[] bytes() {
    return ByteBuffer.allocate(2 * Long.BYTES).putLong(count).putLong(highest).array();
  }
}
