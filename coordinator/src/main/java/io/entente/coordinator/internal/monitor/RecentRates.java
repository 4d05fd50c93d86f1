package io.entente.coordinator.internal.monitor;

import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The last five minutes of rates and latencies, for those who have no Prometheus at hand. */
public final class RecentRates {
  private static final int KEPT = 300;

  private final ServerMetrics metrics;
  private final Deque<Sample> samples = new ArrayDeque<>();
  private Totals before;
  private long[] timesBefore;

  /**
   * About a second. Component names are the fields of the HTTP API.
   *
   * @param begun like the three after it, a rate per second
   * @param p50Ms like the next, of the transactions that finished in it; null if none did
   */
  public record Sample(
      Instant at,
      double begun,
      double committed,
      double rolledBack,
      double failedCalls,
      @Nullable Double p50Ms,
      @Nullable Double p99Ms) {}

  /** The counts since the start. */
  public record Totals(long at, double begun, double committed, double rolledBack, double failed) {}

  public RecentRates(ServerMetrics metrics, long now) {
    this.metrics = metrics;
    before = totals(now);
    timesBefore = times();
  }

  /** Adds a sample of the time since the last. */
  public synchronized Totals take(long now) {
    Totals totals = totals(now);
    long[] times = times();
    long[] fresh = new long[times.length];
    Arrays.setAll(fresh, i -> times[i] - timesBefore[i]);
    double seconds = (double) Math.max(1, now - before.at) / 1000;
    samples.add(
        new Sample(
            Instant.ofEpochMilli(now),
            rounded((totals.begun - before.begun) / seconds),
            rounded((totals.committed - before.committed) / seconds),
            rounded((totals.rolledBack - before.rolledBack) / seconds),
            rounded((totals.failed - before.failed) / seconds),
            millis(fresh, 0.5),
            millis(fresh, 0.99)));
    if (samples.size() > KEPT) {
      samples.remove();
    }
    before = totals;
    timesBefore = times;
    return totals;
  }

  /** Oldest first. */
  public synchronized List<Sample> samples() {
    return List.copyOf(samples);
  }

  private Totals totals(long now) {
    return new Totals(
        now,
        metrics.begun.count(),
        metrics.committed.count(),
        metrics.rolledBack.count(),
        metrics.failures.count());
  }

  private long[] times() {
    long[] all = metrics.toCommit.counts();
    long[] rollbacks = metrics.toRollBack.counts();
    Arrays.setAll(all, i -> all[i] + rollbacks[i]);
    return all;
  }

  private @Nullable Double millis(long[] counts, double share) {
    Double micros = metrics.toCommit.quantile(counts, share);
    return micros == null ? null : rounded(micros / 1000);
  }

  private static double rounded(double value) {
    return Math.rint(100 * value) / 100;
  }
}
