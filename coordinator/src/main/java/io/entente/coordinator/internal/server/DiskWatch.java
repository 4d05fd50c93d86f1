package io.entente.coordinator.internal.server;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.entente.coordinator.internal.settings.ServerSettings;
import io.entente.coordinator.internal.storage.journal.DiskReclaimer;
import io.entente.coordinator.internal.storage.journal.JournalException;
import io.entente.coordinator.internal.storage.journal.RocksStore;
import io.entente.protocol.internal.RefusedException;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Refuses new transactions while the data directory's disk is nearly full, and frees what it can.
 */
final class DiskWatch {
  private static final Logger LOG = LoggerFactory.getLogger(DiskWatch.class);

  private static final long RECLAIM_SECONDS = 15;

  private final NodeServices services;
  private final Supplier<RocksStore> store;
  private final DiskReclaimer reclaimer = new DiskReclaimer();
  private volatile boolean low;

  /** The store is UNAVAILABLE while a member has none. */
  DiskWatch(NodeServices services, Supplier<RocksStore> store) {
    this.store = store;
    this.services = services;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // It ends with its executor.
  void start() {
    check();
    services.housekeeping().scheduleWithFixedDelay(this::check, 1, 1, SECONDS);
    services
        .housekeeping()
        .scheduleWithFixedDelay(this::reclaim, RECLAIM_SECONDS, RECLAIM_SECONDS, SECONDS);
  }

  private void reclaim() {
    try {
      reclaimer.run(store.get(), low, NANOSECONDS.toMillis(System.nanoTime()));
    } catch (RefusedException e) {
      LOG.debug("no space can be taken back now: {}", e.detail());
    } catch (JournalException e) {
      if (!Thread.currentThread().isInterrupted()) {
        LOG.warn("expired history keeps its space for now: {}", e.getMessage());
      }
    }
  }

  private void checkStore() {
    try {
      store.get().requireWritable();
    } catch (RefusedException e) {
      LOG.debug("the store cannot be checked now: {}", e.detail());
    } catch (JournalException e) {
      services.failure().complete(e);
    }
  }

  private void check() {
    checkStore();
    ServerSettings settings = services.settings();
    boolean now = settings.data().toFile().getUsableSpace() < settings.minFreeDiskBytes();
    if (now != low) {
      low = now;
      services.admission().setDiskLow(low);
      LOG.warn(
          low
              ? "the disk is nearly full: this node starts no new transactions"
              : "the disk has room again");
    }
  }
}
