package io.entente.benchmark.capacity;

import io.entente.benchmark.harness.BenchmarkResult;
import io.entente.benchmark.harness.BenchmarkServer;
import io.entente.benchmark.harness.DiskSyncProbe;
import io.entente.benchmark.load.LoadGenerator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Plans that are posted over HTTP, whose branches are called over HTTP in a third process. */
public record HttpBenchmark(double diskSyncsPerSecond, List<Run> runs) implements BenchmarkResult {
  static final int WARMUP_CALLERS = 64;

  record Run(
      int concurrency, double txPerSecond, double p50Ms, double p99Ms, double cpuMicrosPerTx) {}

  /** Measures this checkout's server alone or, given another checkout, by turns with that one's. */
  public static BenchmarkResult measure(
      Path folder, Path other, List<Integer> concurrency, int warmup, int seconds)
      throws IOException, InterruptedException {
    if (!Files.isDirectory(other.resolve("coordinator/target/lib"))) {
      throw new IllegalArgumentException("the coordinator has not been built in " + other);
    }
    return Files.isSameFile(other, BenchmarkServer.home())
        ? alone(folder, concurrency, warmup, seconds)
        : HttpComparison.measure(folder, other.toAbsolutePath(), concurrency, warmup, seconds);
  }

  private static HttpBenchmark alone(
      Path folder, List<Integer> concurrency, int warmup, int seconds)
      throws IOException, InterruptedException {
    double disk = DiskSyncProbe.syncsPerSecond(folder);
    try (HttpDeployment deployment = new HttpDeployment(folder, BenchmarkServer.home())) {
      deployment.load(WARMUP_CALLERS, warmup);
      List<Run> runs = new ArrayList<>();
      for (int callers : concurrency) {
        long before = deployment.cpuNanos();
        LoadGenerator.Result load = deployment.load(callers, seconds);
        long nanos = deployment.cpuNanos() - before;
        runs.add(
            new Run(
                callers,
                load.perSecond(),
                load.percentileMs(50),
                load.percentileMs(99),
                (double) nanos / 1000 / (double) load.count()));
      }
      return new HttpBenchmark(disk, runs);
    }
  }

  @Override
  public void print() {
    System.out.printf(
        Locale.ROOT,
        "the disk alone syncs %.0f times a second%ncallers     tx/s   p50 ms   p99 ms  server"
            + " us/tx%n",
        diskSyncsPerSecond);
    for (Run run : runs) {
      System.out.printf(
          Locale.ROOT,
          "%7d %8.0f %8.2f %8.2f %13.0f%n",
          run.concurrency,
          run.txPerSecond,
          run.p50Ms,
          run.p99Ms,
          run.cpuMicrosPerTx);
    }
  }
}
