package io.entente.coordinator.internal.monitor;

import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import org.jspecify.annotations.Nullable;

/**
 * Counts values in fixed buckets. One thread records, and any may read. A transaction records seven
 * times, which a meter that is safe for many writers would make a visible share of its cost.
 */
final class Histogram {
  /** Upper bounds, and one more bucket for the rest. */
  private final long[] bounds;

  private final AtomicLongArray counts;
  private final AtomicLong sum = new AtomicLong();

  Histogram(long... bounds) {
    this.bounds = bounds;
    counts = new AtomicLongArray(bounds.length + 1);
  }

  /** For microseconds, from a quarter of a millisecond to five minutes. */
  static Histogram ofTimes() {
    return new Histogram(
        250,
        500,
        1000,
        2500,
        5000,
        10_000,
        25_000,
        50_000,
        100_000,
        250_000,
        500_000,
        1_000_000,
        2_500_000,
        5_000_000,
        10_000_000,
        30_000_000,
        60_000_000,
        300_000_000);
  }

  /** A value below zero, as from a clock that was set back across a restart, counts as zero. */
  void record(long value) {
    int bucket = 0;
    while (bucket < bounds.length && value > bounds[bucket]) {
      bucket++;
    }
    counts.setRelease(bucket, counts.getPlain(bucket) + 1);
    sum.setRelease(sum.getPlain() + Math.max(0, value));
  }

  long[] counts() {
    long[] copy = new long[counts.length()];
    Arrays.setAll(copy, counts::get);
    return copy;
  }

  /** Estimates a quantile of counts in these buckets, by a straight line within its bucket. */
  @Nullable Double quantile(long[] counted, double share) {
    double rank = share * (double) Arrays.stream(counted).sum();
    for (int i = 0; rank > 0 && i < bounds.length; i++) {
      if (rank <= (double) counted[i]) {
        double low = i == 0 ? 0 : (double) bounds[i - 1];
        return low + ((double) bounds[i] - low) * rank / (double) counted[i];
      }
      rank -= (double) counted[i];
    }
    return rank > 0 ? Double.valueOf((double) bounds[bounds.length - 1]) : null;
  }

  /** Takes how many of the recorded units make one of the reported. */
  HistogramSnapshot.HistogramDataPointSnapshot point(Labels labels, double perUnit) {
    double[] limits = new double[counts.length()];
    Arrays.setAll(
        limits, i -> i < bounds.length ? (double) bounds[i] / perUnit : Double.POSITIVE_INFINITY);
    return HistogramSnapshot.HistogramDataPointSnapshot.builder()
        .labels(labels)
        .classicHistogramBuckets(ClassicHistogramBuckets.of(limits, counts()))
        .sum((double) sum.get() / perUnit)
        .build();
  }
}
