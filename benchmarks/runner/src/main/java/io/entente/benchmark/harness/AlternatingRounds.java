package io.entente.benchmark.harness;

import io.entente.benchmark.load.LoadGenerator;
import java.util.Locale;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Two loads by turns, so that a drift in the machine's speed falls on both alike.
 *
 * @param ratio the median, over the rounds, of the second's throughput over the first's
 */
public record AlternatingRounds(
    double txPerSecondWithout,
    double txPerSecondWith,
    double ratio,
    double lowestRatio,
    double highestRatio) {
  /** One turn of a load. */
  public interface Turn {
    LoadGenerator.Result run() throws InterruptedException;
  }

  public static AlternatingRounds of(int rounds, Turn without, Turn with)
      throws InterruptedException {
    double[] first = new double[rounds];
    double[] second = new double[rounds];
    for (int round = 0; round < rounds; round++) {
      first[round] = without.run().perSecond();
      second[round] = with.run().perSecond();
    }
    double[] ratios =
        IntStream.range(0, rounds).mapToDouble(i -> second[i] / first[i]).sorted().toArray();
    return new AlternatingRounds(
        median(DoubleStream.of(first)),
        median(DoubleStream.of(second)),
        median(DoubleStream.of(ratios)),
        ratios[0],
        ratios[rounds - 1]);
  }

  public static double median(DoubleStream values) {
    double[] sorted = values.sorted().toArray();
    return sorted[sorted.length / 2];
  }

  public String summary() {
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
