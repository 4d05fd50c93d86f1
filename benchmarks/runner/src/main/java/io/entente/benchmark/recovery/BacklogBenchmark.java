package io.entente.benchmark.recovery;

import io.entente.benchmark.harness.AlternatingRounds;
import io.entente.benchmark.harness.BenchmarkResult;
import io.entente.benchmark.harness.BenchmarkServer;
import io.entente.benchmark.harness.DeadParticipant;
import io.entente.examples.processes.ChildProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * What transactions that wait on a dead participant cost the healthy ones, beside a server that has
 * none.
 */
public record BacklogBenchmark(int waiting, double liveHeapMiB, AlternatingRounds throughput)
    implements BenchmarkResult {
  public static BacklogBenchmark measure(Path folder, int waiting, int warmup, int seconds)
      throws IOException, InterruptedException {
    try (BenchmarkServer baseline = new BenchmarkServer(folder.resolve("clear"), Map.of());
        BenchmarkServer backlogged = new BenchmarkServer(folder.resolve("burdened"), Map.of())) {
      System.err.println("leaving " + waiting + " transactions on a dead participant");
      DeadParticipant.leaveUnfinished(backlogged, waiting);
      System.err.println("warming up each server for " + warmup + " s");
      baseline.load(warmup);
      backlogged.load(warmup);
      AlternatingRounds rounds =
          AlternatingRounds.of(2 * seconds, () -> baseline.load(1), () -> backlogged.load(1));
      double heap = liveHeapMiB(backlogged, folder);
      backlogged.expectOpen(waiting);
      return new BacklogBenchmark(waiting, heap, rounds);
    }
  }

  /** The total of a class histogram, which the JVM takes after a full collection. */
  private static double liveHeapMiB(BenchmarkServer server, Path folder) throws IOException {
    String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
    try (ChildProcess histogram =
        new ChildProcess(
            List.of(
                jcmd,
                Long.toString(server.coordinator.child().handle().pid()),
                "GC.class_histogram"),
            Map.of(),
            folder.resolve("jcmd.log"))) {
      String line = histogram.readLine();
      while (!line.startsWith("Total")) {
        line = histogram.readLine();
      }
      return Double.parseDouble(line.substring(line.lastIndexOf(' '))) / (1 << 20);
    }
  }

  @Override
  public void print() {
    System.out.printf(
        Locale.ROOT,
        "%d waiting transactions: %.0f MiB of live heap%nhealthy traffic: %s%n",
        waiting,
        liveHeapMiB,
        throughput.summary());
  }
}
