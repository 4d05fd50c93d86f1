package io.entente.benchmark.sweep;

import io.entente.benchmark.harness.AlternatingRounds;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/**
 * Times operations by turns, so that the compiler's progress and a drift in the machine's speed
 * fall on all alike.
 */
final class Stopwatch {
  private static final int LEAST_RUNS = 3;

  private final Case.Operation operation;
  private final long shareNanos;
  private final long mostNanos;
  private final List<Long> runs = new ArrayList<>();
  private long spentNanos;

  /** The operation runs for its share and at least three times, but stops past the most time. */
  Stopwatch(Case.Operation operation, long shareNanos, long mostNanos) {
    this.mostNanos = mostNanos;
    this.operation = operation;
    this.shareNanos = shareNanos;
  }

  /** Runs whichever has used the least of its share, until each has used all of it. */
  static void runByTurns(List<Stopwatch> watches) throws Exception {
    List<Stopwatch> left = new ArrayList<>(watches);
    while (!left.isEmpty()) {
      Stopwatch next = Collections.min(left, Comparator.comparingDouble(Stopwatch::sharesUsed));
      next.runOnce();
      if (next.spentNanos >= (next.runs.size() < LEAST_RUNS ? next.mostNanos : next.shareNanos)) {
        left.remove(next);
      }
    }
  }

  double medianMs() {
    return AlternatingRounds.median(runs.stream().mapToDouble(nanos -> (double) nanos / 1e6));
  }

  private void runOnce() throws Exception {
    long start = System.nanoTime();
    operation.run();
    long nanos = System.nanoTime() - start;
    runs.add(nanos);
    spentNanos += nanos;
  }

  private double sharesUsed() {
    return (double) spentNanos / (double) shareNanos;
  }
}
