package io.entente.coordinator.internal.journal;

import io.entente.coordinator.internal.engine.Entry;
import io.entente.coordinator.internal.engine.Event;
import java.util.ArrayList;
import java.util.List;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;

/** Walks the stored transactions, a whole one at a time, on one consistent view. */
final class Cursor implements AutoCloseable {
  private final Format format;
  private final RocksIterator events;

  /** Takes ownership of an iterator over the events. */
  Cursor(Format format, RocksIterator events) {
    this.format = format;
    this.events = events;
  }

  /** The {@code began} of the first transaction at or above a mark, or -1. */
  long ceiling(long began) throws RocksDBException {
    events.seek(Format.bytes(began));
    return current(events);
  }

  /** The {@code began} of the last transaction below a mark, or -1. */
  long lower(long began) throws RocksDBException {
    events.seekForPrev(Format.bytes(began));
    return current(events);
  }

  /** A transaction's entries in order, or none if it is not stored. */
  List<Entry> read(long began) throws RocksDBException {
    if (Thread.currentThread().isInterrupted()) {
      throw new JournalException("the read was interrupted");
    }
    List<Entry> entries = new ArrayList<>();
    String xid = null;
    for (events.seek(Format.bytes(began)); current(events) == began; events.next()) {
      byte[] key = events.key();
      int sequence = Format.sequence(key);
      for (Event event : format.decode(key, events.value())) {
        if (xid == null) {
          if (!(event instanceof Event.Began first)) {
            throw new JournalException("transaction " + began + " has no first record");
          }
          xid = first.plan().xid();
        }
        entries.add(new Entry(began, xid, sequence++, event, 0));
      }
    }
    return entries;
  }

  /** The {@code began} in an iterator's key, or -1 at its end. A read error is never an end. */
  static long current(RocksIterator iterator) throws RocksDBException {
    if (iterator.isValid()) {
      return Format.began(iterator.key());
    }
    iterator.status();
    return -1;
  }

  @Override
  public void close() {
    events.close();
  }
}
