package io.entente.coordinator.internal.server;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.entente.coordinator.internal.monitor.AlertRule;
import io.entente.coordinator.internal.storage.journal.JournalReader;
import io.entente.coordinator.internal.storage.journal.Retention;
import io.entente.coordinator.internal.storage.journal.RocksJournal;
import io.entente.coordinator.internal.storage.journal.RocksStore;
import io.entente.coordinator.internal.storage.journal.WriteSink;
import io.entente.coordinator.internal.transaction.state.Fact;
import io.entente.coordinator.internal.transaction.state.JournalClock;
import io.entente.protocol.internal.Durations;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the log's clock while one engine runs, and expires history by it. */
final class HistoryKeeper implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(HistoryKeeper.class);
  private static final long EXPIRY_MS = 10_000;

  /** So often it notes that a server is running, or an idle time would be taken for a gap. */
  private static final long KEEP_MS = 600_000;

  private static final long DAY_MS = 86_400_000;
  private static final long ALERT_MS = 3_600_000;

  private static final String UNSETTLED =
      "the log was restored from a backup; until \"entente settle\", barriers purge nothing newer,"
          + " and new sequences are held";

  private final NodeServices services;
  private final JournalReader log;
  private final Consumer<Throwable> failure;
  private final RocksStore store;
  private final WriteSink sink;
  private volatile JournalClock clock;
  private final Retention retention;
  private final long startedAt;
  private volatile @Nullable Future<?> rounds;

  /** It must come before the engine, which reads the clock that this stores. */
  HistoryKeeper(
      NodeServices services, RocksStore store, WriteSink sink, Consumer<Throwable> failure) {
    this.services = services;
    log = new JournalReader(store);
    this.failure = failure;
    startedAt = services.clock().getAsLong();
    this.store = store;
    this.sink = sink;
    JournalClock stored = JournalClock.of(log);
    clock = stored.startedAt(startedAt, log.lastBegan());
    RocksJournal.write(store, sink, clock);
    retention = new Retention(store, sink);
    report(stored.stepTo(startedAt, log.lastBegan()));
  }

  /** A step forward cannot be told from a long stop, so only one past the retention alerts. */
  private void report(long stepMs) {
    long unit = Math.abs(stepMs) > 2 * DAY_MS ? DAY_MS : 60_000;
    String length = Durations.format((Math.abs(stepMs) + unit / 2) / unit * unit);
    String words =
        stepMs < 0
            ? "the clock is "
                + length
                + " behind the last record; check it, since jobs and delayed messages go by it"
            : "the clock is "
                + length
                + " ahead of the last record; that time does not count towards retention";
    if (stepMs < 0 || stepMs > services.settings().retentionMs()) {
      services.monitoring().troubles.set(AlertRule.CLOCK_STEP, words, false);
    }
    if (stepMs != 0) {
      LOG.warn(words);
    }
  }

  void start() {
    rounds =
        services
            .housekeeping()
            .scheduleWithFixedDelay(
                this::keepUp,
                1000,
                Math.min(EXPIRY_MS, services.settings().retentionMs()),
                MILLISECONDS);
  }

  private void keepUp() {
    try {
      long now = services.clock().getAsLong();
      if (now - startedAt > ALERT_MS) {
        endAlert();
      }
      services
          .monitoring()
          .troubles
          .set(
              AlertRule.UNSETTLED_RESTORE,
              Fact.Restore.unsettled(log) == null ? null : UNSETTLED,
              false);
      if (clock.seenAt(now).seen() - clock.seen() > KEEP_MS) {
        clock = clock.seenAt(now);
        RocksJournal.write(store, sink, clock);
      }
      retention.expire(
          clock, now, services.settings().retentionMs(), services.monitoring().metrics::expired);
    } catch (RuntimeException | Error e) {
      if (!Thread.currentThread().isInterrupted()) {
        failure.accept(e);
      }
    }
  }

  private void endAlert() {
    services.monitoring().troubles.set(AlertRule.CLOCK_STEP, null, false);
  }

  @Override
  public void close() {
    Future<?> running = rounds;
    if (running != null) {
      running.cancel(true);
    }
    endAlert();
  }
}
