package io.entente.coordinator.internal.journal;

import io.entente.coordinator.internal.engine.DurableState;
import io.entente.coordinator.internal.engine.Entry;
import io.entente.coordinator.internal.engine.Event;
import io.entente.coordinator.internal.engine.Fact;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteBatch;

/** The journal on RocksDB: one thread that encodes each batch and waits for a sink to take it. */
public final class RocksJournal implements Journal, AutoCloseable {
  private final Store store;
  private final Sink sink;
  private final long leaseMs;
  private final Observer observer;
  private final ExecutorService writer =
      Executors.newSingleThreadExecutor(task -> new Thread(task, "entente-journal"));

  /** Hears from the writing thread. */
  public interface Observer {
    void synced(long bytes, long nanos);

    /** A batch may or may not be on disk, so its engine must stop, and another recover. */
    void failed(Throwable cause);
  }

  /** A single node's journal. */
  public RocksJournal(Store store, Observer observer) {
    this(store, store, UNRIVALLED, observer);
  }

  public RocksJournal(Store store, Sink sink, long leaseMs, Observer observer) {
    this.store = store;
    this.sink = sink;
    this.leaseMs = leaseMs;
    this.observer = observer;
  }

  @Override
  public DurableState state() {
    return new LogReader(store);
  }

  @Override
  public long leaseMs() {
    return leaseMs;
  }

  @Override
  public void append(Batch batch, Runnable whenDurable) {
    writer.execute(
        () -> {
          try {
            long start = System.nanoTime();
            long bytes = write(store, sink, batch);
            observer.synced(bytes, System.nanoTime() - start);
          } catch (RuntimeException | Error e) {
            observer.failed(e);
            return;
          }
          whenDurable.run();
        });
  }

  /** Writes a fact that no engine writes, and waits until it is durable. */
  public static void write(Store store, Sink sink, Fact fact) {
    write(store, sink, new Batch(List.of(), Map.of(fact.place(), fact)));
  }

  /** Returns the size of what it wrote. */
  static long write(Store store, Sink sink, Batch batch) {
    try (Changes changes = new Changes()) {
      store.use("write to", () -> encode(store, batch, changes.batch));
      sink.write(changes);
      return changes.batch.getDataSize();
    }
  }

  private static WriteBatch encode(Store store, Batch batch, WriteBatch out)
      throws RocksDBException {
    // In the order of their keys, which is also the cheapest for RocksDB to insert.
    List<Entry> entries = new ArrayList<>(batch.entries());
    entries.sort(Comparator.comparingLong(Entry::began));
    List<Event> run = new ArrayList<>();
    long lastBegan = 0;
    for (int i = 0; i < entries.size(); i++) {
      Entry entry = entries.get(i);
      run.add(entry.event());
      if (i + 1 == entries.size() || !shareAKey(entry, entries.get(i + 1))) {
        out.put(
            store.events,
            Format.eventKey(entry.began(), entry.sequence() + 1 - run.size()),
            store.format.encode(run));
        run.clear();
      }
      index(store, out, entry);
      lastBegan = entry.event() instanceof Event.Began ? entry.began() : lastBegan;
    }
    if (lastBegan != 0) {
      out.put(store.meta, Format.bytes(Format.LAST_BEGAN), Format.bytes(lastBegan));
    }
    for (Fact fact : batch.facts().values()) {
      out.put(store.meta, Format.bytes(fact.place()), store.format.encode(fact));
    }
    return out;
  }

  /** A failure has a key to itself, since a later one may delete it. */
  private static boolean shareAKey(Entry entry, Entry next) {
    return next.began() == entry.began()
        && next.sequence() == entry.sequence() + 1
        && !(entry.event() instanceof Event.Failed)
        && !(next.event() instanceof Event.Failed);
  }

  private static void index(Store store, WriteBatch out, Entry entry) throws RocksDBException {
    long began = entry.began();
    if (entry.replaces() != 0) {
      out.delete(store.events, Format.eventKey(began, entry.replaces()));
    }
    if (entry.event() instanceof Event.Began) {
      out.put(store.xids, Format.bytes(entry.xid()), Format.bytes(began));
      out.put(store.open, Format.bytes(began), new byte[0]);
    } else if (entry.event() instanceof Event.Finished) {
      // Each key is put once, so the pair cancels out and leaves recovery no tombstone to skip.
      out.singleDelete(store.open, Format.bytes(began));
    }
  }

  /** Waits for the batch that is being written. */
  @Override
  public void close() {
    CompletableFuture.runAsync(writer::shutdown, writer).join();
  }
}
