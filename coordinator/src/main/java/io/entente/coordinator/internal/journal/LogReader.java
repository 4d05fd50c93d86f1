package io.entente.coordinator.internal.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.entente.coordinator.internal.engine.DurableState;
import io.entente.coordinator.internal.engine.Entry;
import io.entente.coordinator.internal.engine.Fact;
import io.entente.coordinator.internal.engine.Transaction;
import io.entente.protocol.internal.Text;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksIterator;

/** Reads transactions from a store. Safe for many threads. */
public final class LogReader implements DurableState {
  private final Store store;
  private final LongConsumer room;

  public LogReader(Store store) {
    this(store, bytes -> {});
  }

  /** Takes what hears the size of a large transaction before that is read, and may throw. */
  public LogReader(Store store, LongConsumer room) {
    this.store = store;
    this.room = room;
  }

  /** The entries of the transaction that holds this xid, or none. */
  public List<Entry> entries(String xid) {
    return store.use(
        "read",
        () -> {
          byte[] began = store.db.get(store.xids, Format.bytes(xid));
          if (began == null) {
            return List.of();
          }
          List<Entry> entries;
          try (Cursor cursor = cursor()) {
            entries = cursor.read(Format.began(began));
          }
          // Retention may have come between the two reads; anything else is damage, and not a miss.
          if (entries.isEmpty()
              && Arrays.equals(began, store.db.get(store.xids, Format.bytes(xid)))) {
            throw new JournalException(
                "the records of transaction " + Text.quote(xid) + " are missing");
          }
          return entries;
        });
  }

  /** The xids that start with a prefix and sort before {@code below}, from the last. */
  public List<String> xidsDown(String prefix, String below, int limit) {
    List<String> xids = new ArrayList<>();
    store.read(
        () -> {
          try (RocksIterator index = store.db.newIterator(store.xids)) {
            for (index.seekForPrev(Format.bytes(below));
                index.isValid() && xids.size() < limit;
                index.prev()) {
              String xid = new String(index.key(), UTF_8);
              if (!xid.startsWith(prefix)) {
                break;
              } else if (!xid.equals(below)) {
                xids.add(xid);
              }
            }
            index.status();
          }
        });
    return xids;
  }

  /** Gives the transactions above a mark, oldest first, until the visitor returns false. */
  public void scanUp(long above, Predicate<List<Entry>> visitor) {
    store.read(
        () -> {
          try (Cursor cursor = cursor()) {
            long began = cursor.ceiling(above + 1);
            while (began >= 0 && visitor.test(cursor.read(began))) {
              began = cursor.ceiling(began + 1);
            }
          }
        });
  }

  /** Gives the transactions below a mark, newest first, until the visitor returns false. */
  public void scanDown(long below, Predicate<Records> visitor) {
    store.read(
        () -> {
          // A long search must not push out the blocks that new transactions need.
          try (ReadOptions once = new ReadOptions().setFillCache(false);
              Cursor cursor =
                  new Cursor(store.format, store.db.newIterator(store.events, once), room)) {
            cursor.walkDown(below, visitor);
          }
        });
  }

  /** Like {@link #scanDown}, but gives only open transactions and does not touch the rest. */
  public void scanOpenDown(long below, Predicate<Records> visitor) {
    scanOpen(open -> open.seekForPrev(Format.bytes(below - 1)), RocksIterator::prev, visitor);
  }

  @Override
  public @Nullable Transaction find(String xid) {
    List<Entry> entries = entries(xid);
    return entries.isEmpty() ? null : Transaction.replay(entries);
  }

  @Override
  public void forEachOpen(Consumer<Transaction> action) {
    scanOpen(
        RocksIterator::seekToFirst,
        RocksIterator::next,
        records -> {
          action.accept(Transaction.replay(records.decode()));
          return true;
        });
  }

  @Override
  public <T extends Fact> List<T> facts(String prefix, Class<T> type) {
    List<T> facts = new ArrayList<>();
    forEachFact(prefix, fact -> facts.add(type.cast(fact)));
    return facts;
  }

  void forEachFact(String prefix, Consumer<Fact> action) {
    store.read(
        () -> {
          try (RocksIterator meta = store.db.newIterator(store.meta)) {
            for (meta.seek(Format.bytes(prefix)); meta.isValid(); meta.next()) {
              String place = new String(meta.key(), UTF_8);
              if (!place.startsWith(prefix)) {
                break;
              }
              action.accept(store.format.decodeFact(place, meta.value()));
            }
            meta.status();
          }
        });
  }

  @Override
  public @Nullable Fact fact(String place) {
    byte[] value = store.meta(place);
    return value == null ? null : store.format.decodeFact(place, value);
  }

  @Override
  public long lastBegan() {
    byte[] value = store.meta(Format.LAST_BEGAN);
    return value == null ? 0 : Format.began(value);
  }

  private void scanOpen(
      Consumer<RocksIterator> start, Consumer<RocksIterator> step, Predicate<Records> visitor) {
    store.read(
        () -> {
          List<RocksIterator> view = store.db.newIterators(List.of(store.open, store.events));
          try (RocksIterator open = view.get(0);
              Cursor cursor = new Cursor(store.format, view.get(1), room)) {
            for (start.accept(open); Cursor.current(open) >= 0; step.accept(open)) {
              Records records = cursor.records(Cursor.current(open));
              if (records.isEmpty()) {
                throw new JournalException(
                    "the records of open transaction " + Cursor.current(open) + " are missing");
              }
              if (!visitor.test(records)) {
                return;
              }
            }
          }
        });
  }

  private Cursor cursor() {
    return new Cursor(store.format, store.db.newIterator(store.events), room);
  }
}
