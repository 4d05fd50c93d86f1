package io.entente.coordinator.internal.journal;

import io.entente.coordinator.internal.engine.Entry;
import io.entente.coordinator.internal.engine.Event;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteBatch;

/** Expires history. It deletes only finished transactions, which nothing else writes to. */
public final class Retention {
  private static final int STEP = 5000;

  private final Store store;
  private final Sink sink;

  public Retention(Store store, Sink sink) {
    this.store = store;
    this.sink = sink;
  }

  /** Deletes what finished before a time, in steps that each leave a whole log, and counts it. */
  public long expire(long finishedBefore) {
    long expired = 0;
    long above = 0;
    do {
      Step step = new Step(finishedBefore);
      new LogReader(store).scanUp(above, step::visit);
      step.delete();
      expired += step.xids.size();
      above = step.visited == STEP ? step.last : 0;
    } while (above != 0);
    return expired;
  }

  private final class Step {
    private final long finishedBefore;
    private final List<String> xids = new ArrayList<>();

    /** Runs of neighbours that expire, each from its first {@code began} to its last. */
    private final TreeMap<Long, Long> runs = new TreeMap<>();

    private boolean inRun;
    private int visited;
    private long last;

    Step(long finishedBefore) {
      this.finishedBefore = finishedBefore;
    }

    boolean visit(List<Entry> entries) {
      Entry end = entries.get(entries.size() - 1);
      if (end.began() / 1000 >= finishedBefore) {
        return false;
      }
      boolean expires = end.event() instanceof Event.Finished && end.event().at() < finishedBefore;
      if (expires) {
        xids.add(end.xid());
        runs.put(inRun ? runs.lastKey() : end.began(), end.began());
      }
      inRun = expires;
      last = end.began();
      return ++visited < STEP;
    }

    /** One batch, so that an xid becomes free at the instant when its records go. */
    void delete() {
      if (xids.isEmpty()) {
        return;
      }
      try (Changes changes = new Changes()) {
        store.use("write to", () -> deletions(changes.batch));
        sink.write(changes);
      }
    }

    private WriteBatch deletions(WriteBatch out) throws RocksDBException {
      for (String xid : xids) {
        out.delete(store.xids, Format.bytes(xid));
      }
      for (Map.Entry<Long, Long> run : runs.entrySet()) {
        out.deleteRange(store.events, Format.bytes(run.getKey()), Format.bytes(run.getValue() + 1));
      }
      return out;
    }
  }
}
