package io.entente.benchmark;

import io.entente.benchmark.load.Load;
import java.util.Locale;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Two loads by turns, so that a drift in the machine's speed falls on both alike.
 *
 * @param ratio the median, over the rounds, of the second's throughput over the first's
 */
record Rounds(
    double txPerSecondWithout,
    double txPerSecondWith,
    double ratio,
    double lowestRatio,
    double highestRatio) {
  /** One turn of a load. */
  interface Turn {
    Load.Result run() throws InterruptedException;
  }

  static Rounds of(int rounds, Turn without, Turn with) throws InterruptedException {
    double[] first = new double[rounds];
    double[] second = new double[rounds];
    for (int round = 0; round < rounds; round++) {
      first[round] = without.run().perSecond();
      second[round] = with.run().perSecond();
    }
    double[] ratios =
        IntStream.range(0, rounds).mapToDouble(i -> second[i] / first[i]).sorted().toArray();
    return new Rounds(
        median(DoubleStream.of(first)),
        median(DoubleStream.of(second)),
        median(DoubleStream.of(ratios)),
        ratios[0],
        ratios[rounds - 1]);
  }

  static double median(DoubleStream values) {
    double[] sorted = values.sorted().toArray();
    return sorted[sorted.length / 2];
  }

  String summary() {
    return String.format(
        Locale.ROOT,
        "%.0f tx/s without, %.0f with; median ratio %.2f, of rounds from %.2f to %.2f",
        txPerSecondWithout,
        txPerSecondWith,
        ratio,
        lowestRatio,
        highestRatio);
  }
}
