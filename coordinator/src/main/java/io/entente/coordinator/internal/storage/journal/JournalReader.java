package io.entente.coordinator.internal.storage.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.entente.coordinator.internal.transaction.state.DurableState;
import io.entente.coordinator.internal.transaction.state.Fact;
import io.entente.coordinator.internal.transaction.state.JournalEntry;
import io.entente.coordinator.internal.transaction.state.TransactionState;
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
public final class JournalReader implements DurableState {
  private final RocksStore store;
  private final LongConsumer room;

  public JournalReader(RocksStore store) {
    this(store, bytes -> {});
  }

  /** Takes what hears the size of a large transaction before that is read, and may throw. */
  public JournalReader(RocksStore store, LongConsumer room) {
    this.store = store;
    this.room = room;
  }

  /** The entries of the transaction that holds this xid, or none. */
  public List<JournalEntry> entries(String xid) {
    return store.use(
        "read",
        () -> {
          byte[] began = store.db.get(store.xids, JournalFormat.bytes(xid));
          if (began == null) {
            return List.of();
          }
          List<JournalEntry> entries;
          try (TransactionCursor cursor = cursor()) {
            entries = cursor.read(JournalFormat.began(began));
          }
          // Retention may have come between the two reads; anything else is damage, and not a miss.
          if (entries.isEmpty()
              && Arrays.equals(began, store.db.get(store.xids, JournalFormat.bytes(xid)))) {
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
            for (index.seekForPrev(JournalFormat.bytes(below));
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
  public void scanUp(long above, Predicate<List<JournalEntry>> visitor) {
    store.read(
        () -> {
          try (TransactionCursor cursor = cursor()) {
            long began = cursor.ceiling(above + 1);
            while (began >= 0 && visitor.test(cursor.read(began))) {
              began = cursor.ceiling(began + 1);
            }
          }
        });
  }

  /** Gives the transactions below a mark, newest first, until the visitor returns false. */
  public void scanDown(long below, Predicate<StoredTransaction> visitor) {
    store.read(
        () -> {
          // A long search must not push out the blocks that new transactions need.
          try (ReadOptions once = new ReadOptions().setFillCache(false);
              TransactionCursor cursor =
                  new TransactionCursor(
                      store.format, store.db.newIterator(store.events, once), room)) {
            cursor.walkDown(below, visitor);
          }
        });
  }

  /** Like {@link #scanDown}, but gives only open transactions and does not touch the rest. */
  public void scanOpenDown(long below, Predicate<StoredTransaction> visitor) {
    scanOpen(
        open -> open.seekForPrev(JournalFormat.bytes(below - 1)), RocksIterator::prev, visitor);
  }

  @Override
  public @Nullable TransactionState find(String xid) {
    List<JournalEntry> entries = entries(xid);
    return entries.isEmpty() ? null : TransactionState.replay(entries);
  }

  @Override
  public void forEachOpen(Consumer<TransactionState> action) {
    scanOpen(
        RocksIterator::seekToFirst,
        RocksIterator::next,
        records -> {
          action.accept(TransactionState.replay(records.decode()));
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
            for (meta.seek(JournalFormat.bytes(prefix)); meta.isValid(); meta.next()) {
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
    byte[] value = store.meta(JournalFormat.LAST_BEGAN);
    return value == null ? 0 : JournalFormat.began(value);
  }

  private void scanOpen(
      Consumer<RocksIterator> start,
      Consumer<RocksIterator> step,
      Predicate<StoredTransaction> visitor) {
    store.read(
        () -> {
          List<RocksIterator> view = store.db.newIterators(List.of(store.open, store.events));
          try (RocksIterator open = view.get(0);
              TransactionCursor cursor = new TransactionCursor(store.format, view.get(1), room)) {
            for (start.accept(open); TransactionCursor.current(open) >= 0; step.accept(open)) {
              StoredTransaction records = cursor.records(TransactionCursor.current(open));
              if (records.isEmpty()) {
                throw new JournalException(
                    "the records of open transaction "
                        + TransactionCursor.current(open)
                        + " are missing");
              }
              if (!visitor.test(records)) {
                return;
              }
            }
          }
        });
  }

  private TransactionCursor cursor() {
    return new TransactionCursor(store.format, store.db.newIterator(store.events), room);
  }
}
