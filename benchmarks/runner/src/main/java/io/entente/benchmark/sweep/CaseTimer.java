package io.entente.benchmark.sweep;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Warms a case up and times it, beside its baseline. */
record CaseTimer(int warmup, int seconds) {
  /** What a case's middle size gets, for each of the scenario's seconds of warm-up. */
  private static final long WARMUP_NANOS = 2_000_000;

  /** What each size gets, for each of the scenario's seconds of measuring. */
  private static final long MEASURING_NANOS = 6_000_000;

  private static final int BASELINE_SHARES = 8;

  /** The medians at one size. */
  record Cost(int size, double ms, double baselineMs) {}

  /** A run with no warm-up only shows that the cases work, and keeps to their smallest size. */
  List<Integer> factors() {
    return warmup == 0 ? List.of(1) : List.of(1, 10, 100);
  }

  List<Cost> time(Case each, List<Integer> factors) {
    try {
      List<Case.Operation> operations = new ArrayList<>();
      for (int factor : factors) {
        operations.add(each.sized().at(each.smallest() * factor));
        operations.add(each.baseline().sized().at(each.smallest() * factor));
      }
      int middle = factors.size() / 2;
      run(operations.subList(2 * middle, 2 * middle + 2), warmup * WARMUP_NANOS);
      List<Stopwatch> watches = run(operations, seconds * MEASURING_NANOS);
      return IntStream.range(0, factors.size())
          .mapToObj(
              i ->
                  new Cost(
                      each.smallest() * factors.get(i),
                      watches.get(2 * i).medianMs(),
                      watches.get(2 * i + 1).medianMs()))
          .toList();
    } catch (Exception e) {
      throw new IllegalStateException(each.name() + ", by " + each.unit() + ": " + e, e);
    }
  }

  /** Every second operation is a baseline. */
  private static List<Stopwatch> run(List<Case.Operation> operations, long nanos) throws Exception {
    List<Stopwatch> watches =
        IntStream.range(0, operations.size())
            .mapToObj(
                i -> new Stopwatch(operations.get(i), i % 2 == 0 ? nanos : nanos / BASELINE_SHARES))
            .toList();
    Stopwatch.runByTurns(watches);
    return watches;
  }
}
