package io.entente.coordinator.internal.storage.journal;

import io.entente.coordinator.internal.transaction.state.JournalEntry;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;

/** Walks the stored transactions, a whole one at a time, on one consistent view. */
final class TransactionCursor implements AutoCloseable {
  private static final int FEW_BYTES = 2 << 10;

  private final JournalFormat format;
  private final LongConsumer room;
  private final byte[] start = new byte[FEW_BYTES];
  private final RocksIterator events;

  /** Takes ownership of an iterator over the events. */
  TransactionCursor(JournalFormat format, RocksIterator events, LongConsumer room) {
    this.room = room;
    this.format = format;
    this.events = events;
  }

  /** The {@code began} of the first transaction at or above a mark, or -1. */
  long ceiling(long began) throws RocksDBException {
    events.seek(JournalFormat.bytes(began));
    return current(events);
  }

  /** A transaction's entries in order, or none if it is not stored. */
  List<JournalEntry> read(long began) throws RocksDBException {
    return records(began).decode();
  }

  StoredTransaction records(long began) throws RocksDBException {
    events.seek(JournalFormat.bytes(began));
    return gather(began, RocksIterator::next);
  }

  /** Gives the transactions below a mark, newest first, until the visitor returns false. */
  void walkDown(long below, Predicate<StoredTransaction> visitor) throws RocksDBException {
    events.seekForPrev(JournalFormat.bytes(below));
    long began = current(events);
    while (began >= 0 && visitor.test(gather(began, RocksIterator::prev))) {
      began = current(events);
    }
  }

  private StoredTransaction gather(long began, Consumer<RocksIterator> step)
      throws RocksDBException {
    if (Thread.currentThread().isInterrupted()) {
      throw new JournalException("the read was interrupted");
    }
    StoredTransaction records = new StoredTransaction(format, began);
    for (long bytes = 0; events.isValid(); step.accept(events)) {
      byte[] key = events.key();
      if (JournalFormat.began(key) != began) {
        return records;
      }
      int size = events.value(start);
      bytes += size;
      if (bytes > FEW_BYTES) {
        room.accept(bytes);
      }
      records.add(key, size <= start.length ? Arrays.copyOf(start, size) : events.value());
    }
    events.status();
    return records;
  }

  /** The {@code began} in an iterator's key, or -1 at its end. A read error is never an end. */
  static long current(RocksIterator iterator) throws RocksDBException {
    if (iterator.isValid()) {
      return JournalFormat.began(iterator.key());
    }
    iterator.status();
    return -1;
  }

  @Override
  public void close() {
    events.close();
  }
}
