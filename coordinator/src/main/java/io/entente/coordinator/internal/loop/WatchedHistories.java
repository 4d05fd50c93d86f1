package io.entente.coordinator.internal.loop;

import io.entente.coordinator.internal.transaction.state.JournalEntry;
import io.entente.protocol.internal.message.Response;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the entries of a new transaction while its submitter waits, so that an answer which shows
 * them need not wait for the journal and read it.
 */
public final class WatchedHistories {
  /** A larger history is left to the journal, which is read within the memory budget. */
  private static final long MAX_BYTES = 16 << 10;

  private final Map<String, Watch> watches = new HashMap<>();

  /**
   * A transaction's entries from its first, as the journal would give them.
   *
   * @param bytes an estimate of their size
   */
  public record History(List<JournalEntry> entries, long bytes) {}

  /** The entries of one xid. It must be ended. */
  public final class Watch {
    private final String xid;

    /** Each is at the index of its sequence. */
    private final List<JournalEntry> entries = new ArrayList<>();

    private int durable;
    private long bytes;

    private Watch(String xid) {
      this.xid = xid;
    }

    /**
     * Gives all that may be shown with the response to the submission, as that is released. That is
     * what is durable and, if the response says that the transaction has finished, the rest too.
     * Returns null if the watch has not seen it all.
     */
    public @Nullable History end(Response response) {
      if (!watches.remove(xid, this)
          || !(response instanceof Response.State state)
          || durable == 0
          || entries.get(0).began() != state.began()) {
        return null;
      }
      List<JournalEntry> shown = new ArrayList<>(entries.size());
      for (JournalEntry entry :
          state.status().isFinished() ? entries : entries.subList(0, durable)) {
        if (entry.replaces() != 0) {
          shown.remove(entries.get(entry.replaces()));
        }
        shown.add(entry);
      }
      return new History(shown, bytes);
    }
  }

  /** Begins to keep the entries of an xid. Only the first of several watches sees any. */
  public Watch watch(String xid) {
    Watch watch = new Watch(xid);
    watches.putIfAbsent(xid, watch);
    return watch;
  }

  void recorded(JournalEntry entry, long bytes) {
    Watch watch = watches.get(entry.xid());
    if (watch == null) {
      return;
    }
    watch.bytes += bytes;
    if (entry.sequence() == watch.entries.size() && watch.bytes <= MAX_BYTES) {
      watch.entries.add(entry);
    } else {
      watches.remove(entry.xid());
      watch.entries.clear();
    }
  }

  void durable(List<JournalEntry> batch) {
    if (watches.isEmpty()) {
      return;
    }
    for (JournalEntry entry : batch) {
      Watch watch = watches.get(entry.xid());
      if (watch != null && !watch.entries.isEmpty()) {
        watch.durable = entry.sequence() + 1;
      }
    }
  }
}
