package io.entente.benchmark.capacity;

import io.entente.benchmark.harness.BenchmarkResult;
import io.entente.benchmark.harness.BenchmarkServer;
import io.entente.benchmark.harness.DiskSyncProbe;
import io.entente.benchmark.harness.ProcessUsage;
import io.entente.benchmark.load.LoadGenerator;
import io.entente.examples.processes.ChildProcess;
import io.entente.examples.processes.CoordinatorProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Plans that are posted over HTTP, whose branches are called over HTTP in a third process. */
public record HttpBenchmark(double diskSyncsPerSecond, List<Run> runs) implements BenchmarkResult {
  private static final int WARMUP_CALLERS = 64;

  record Run(
      int concurrency, double txPerSecond, double p50Ms, double p99Ms, double cpuMicrosPerTx) {}

  public static HttpBenchmark measure(
      Path folder, List<Integer> concurrency, int warmup, int seconds)
      throws IOException, InterruptedException {
    double disk = DiskSyncProbe.syncsPerSecond(folder);
    try (CoordinatorProcess coordinator = BenchmarkServer.coordinator(folder, Map.of());
        ChildProcess participant =
            new ChildProcess(
                ChildProcess.java("-XX:+UseSerialGC", NoOpHttpParticipant.class.getName()),
                Map.of(),
                folder.resolve("participant.log"));
        HttpLoadClient http =
            new HttpLoadClient(
                coordinator.httpAddress(), "http://127.0.0.1:" + participant.readLine())) {
      long transactions = LoadGenerator.flatOut(http::connect, WARMUP_CALLERS, warmup).count();
      List<Run> runs = new ArrayList<>();
      for (int callers : concurrency) {
        long before = ProcessUsage.of(coordinator.child()).cpuNanos();
        LoadGenerator.Result load = LoadGenerator.flatOut(http::connect, callers, seconds);
        long nanos = ProcessUsage.of(coordinator.child()).cpuNanos() - before;
        transactions += load.count();
        participant.writeLine("count");
        BenchmarkServer.expect(2 * transactions, Long.parseLong(participant.readLine()));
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
