package io.entente.coordinator.internal.server;

import static java.util.concurrent.TimeUnit.SECONDS;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Refuses new transactions while the data directory's disk is nearly full. */
final class DiskWatch {
  private static final Logger LOG = LoggerFactory.getLogger(DiskWatch.class);

  private final Commons commons;
  private boolean low;

  DiskWatch(Commons commons) {
    this.commons = commons;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // It ends with its executor.
  void start() {
    check();
    commons.housekeeping().scheduleWithFixedDelay(this::check, 1, 1, SECONDS);
  }

  private void check() {
    Settings settings = commons.settings();
    boolean now = settings.data().toFile().getUsableSpace() < settings.minFreeDiskBytes();
    if (now != low) {
      low = now;
      commons.admission().setDiskLow(low);
      LOG.warn(
          low ? "the disk is nearly full: refusing new transactions" : "the disk has room again");
    }
  }
}
