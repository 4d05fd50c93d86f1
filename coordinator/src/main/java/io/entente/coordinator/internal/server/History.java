package io.entente.coordinator.internal.server;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.entente.coordinator.internal.engine.Fact;
import io.entente.coordinator.internal.journal.LogClock;
import io.entente.coordinator.internal.journal.Retention;
import io.entente.coordinator.internal.journal.Sink;
import io.entente.coordinator.internal.journal.Store;
import io.entente.coordinator.internal.rules.AlertRule;
import io.entente.protocol.internal.Durations;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the log's clock while one engine runs, and expires history by it. */
final class History implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(History.class);
  private static final long EXPIRY_MS = 10_000;
  private static final long ALERT_MS = 3_600_000;

  private final Commons commons;
  private final Consumer<Throwable> failure;
  private final LogClock clock;
  private final Retention retention;
  private final long startedAt;
  private volatile @Nullable Future<?> rounds;

  /** It must come before the engine, which reads the clock that this stores. */
  History(Commons commons, Store store, Sink sink, Consumer<Throwable> failure) {
    this.commons = commons;
    this.failure = failure;
    startedAt = commons.clock().getAsLong();
    clock = new LogClock(store, sink, startedAt);
    retention = new Retention(store, sink);
    report(clock.step());
  }

  /** A step forward cannot be told from a long stop, so only one past the retention alerts. */
  private void report(long stepMs) {
    String length = Durations.format(Math.abs(stepMs) / 60_000 * 60_000);
    String words =
        stepMs < 0
            ? "the clock is "
                + length
                + " behind the last record; check it, since jobs and delayed messages go by it"
            : "the clock is "
                + length
                + " ahead of the last record; that time does not count towards retention";
    if (stepMs < 0 || stepMs > commons.settings().retentionMs()) {
      commons.observatory().troubles.set(AlertRule.CLOCK_STEP, words, false);
    }
    if (stepMs != 0) {
      LOG.warn(words);
    }
  }

  void start() {
    rounds =
        commons
            .housekeeping()
            .scheduleWithFixedDelay(
                this::keepUp,
                1000,
                Math.min(EXPIRY_MS, commons.settings().retentionMs()),
                MILLISECONDS);
  }

  private void keepUp() {
    try {
      long now = commons.clock().getAsLong();
      if (now - startedAt > ALERT_MS) {
        endAlert();
      }
      Fact.Clock kept = clock.keep(now);
      retention.expire(
          kept.before(now, commons.settings().retentionMs()),
          kept.offsetMs(),
          commons.observatory().metrics::expired);
    } catch (RuntimeException | Error e) {
      if (!Thread.currentThread().isInterrupted()) {
        failure.accept(e);
      }
    }
  }

  private void endAlert() {
    commons.observatory().troubles.set(AlertRule.CLOCK_STEP, null, false);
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
