package io.entente.benchmark.capacity;

import io.entente.benchmark.harness.AlternatingRounds;
import io.entente.benchmark.harness.BenchmarkResult;
import io.entente.benchmark.harness.BenchmarkServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.stream.DoubleStream;

/**
 * A server with a long history beside one with none: their throughput, and their median start-up
 * after a clean stop. The second is no longer empty once it has been warmed and measured.
 *
 * @param storedWithout what the second holds at the end
 */
public record HistoryBenchmark(
    long stored,
    long storedWithout,
    double diskMiB,
    AlternatingRounds throughput,
    double readyMsWithout,
    double readyMsWith)
    implements BenchmarkResult {
  private static final int STARTS = 15;
  private static final int ROUNDS = 5;

  public static HistoryBenchmark measure(Path folder, long transactions, int warmup, int seconds)
      throws IOException, InterruptedException {
    try (BenchmarkServer empty = new BenchmarkServer(folder.resolve("empty"), Map.of());
        BenchmarkServer full = new BenchmarkServer(folder.resolve("full"), Map.of())) {
      System.err.println("running " + transactions + " transactions");
      long stored = 0;
      while (stored < transactions) {
        stored += full.load(seconds).count();
      }
      double disk = full.diskMiB();
      int starts = Math.min(STARTS, 4 * seconds - 1);
      double[] without = new double[starts];
      double[] with = new double[starts];
      for (int i = 0; i < starts; i++) {
        empty.coordinator.child().stop();
        without[i] = empty.restart();
        full.coordinator.child().stop();
        with[i] = full.restart();
      }
      System.err.println("warming up each server for " + warmup + " s");
      empty.load(warmup);
      full.load(warmup);
      // Turns are long, so that each server's background work falls mostly in its own.
      AlternatingRounds rounds =
          AlternatingRounds.of(ROUNDS, () -> empty.load(seconds), () -> full.load(seconds));
      return new HistoryBenchmark(
          stored,
          empty.handlers.effects() / 2,
          disk,
          rounds,
          AlternatingRounds.median(DoubleStream.of(without)),
          AlternatingRounds.median(DoubleStream.of(with)));
    }
  }

  @Override
  public void print() {
    System.out.printf(
        Locale.ROOT,
        "a history of %d transactions, in %.0f MiB, beside one that grew from 0 to %d: %s%nready in"
            + " %.0f ms without, %.0f with%n",
        stored,
        diskMiB,
        storedWithout,
        throughput.summary(),
        readyMsWithout,
        readyMsWith);
  }
}
