package io.entente.benchmark.capacity;

import io.entente.benchmark.harness.BenchmarkResult;
import io.entente.benchmark.harness.BenchmarkServer;
import io.entente.benchmark.harness.ProcessUsage;
import io.entente.benchmark.load.LoadGenerator;
import io.entente.examples.processes.CoordinatorProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Load for a long time, with a retention of a tenth of it, sampled in twenty stretches. */
public record SoakBenchmark(int retentionSeconds, List<Sample> samples, long storageStalls)
    implements BenchmarkResult {
  private static final int INTERVALS = 20;

  /**
   * One stretch, and the server at its end.
   *
   * @param stored the transactions that have begun and not expired
   * @param longestSyncMs the longest synced write of the last two minutes
   */
  record Sample(
      int second,
      double txPerSecond,
      long stored,
      double residentMiB,
      double diskMiB,
      double longestSyncMs,
      double longestWaitMs) {}

  public static SoakBenchmark measure(Path folder, int warmup, int seconds, int perSecond)
      throws IOException, InterruptedException {
    int interval = Math.max(1, seconds / INTERVALS);
    int retention = 2 * interval;
    try (BenchmarkServer server =
        new BenchmarkServer(folder, Map.of("ENTENTE_RETENTION", retention + "s"))) {
      server.load(warmup, perSecond);
      List<Sample> samples = new ArrayList<>();
      for (int second = interval; second <= seconds; second += interval) {
        LoadGenerator.Result load = server.load(interval, perSecond);
        CoordinatorProcess process = server.coordinator;
        samples.add(
            new Sample(
                second,
                load.perSecond(),
                (long)
                    (process.metric("entente_transactions_begun_total")
                        - process.metric("entente_transactions_expired_total")),
                ProcessUsage.of(process.child()).residentMiB(),
                server.diskMiB(),
                1000 * process.metric("entente_journal_sync_seconds_max"),
                load.percentileMs(100)));
      }
      // RocksDB warns whenever it holds writes back for a flush or a compaction.
      long stalls =
          Files.readAllLines(folder.resolve("coordinator.log")).stream()
              .filter(line -> line.matches(".*(Stalling|Stopping) writes.*"))
              .count();
      return new SoakBenchmark(retention, samples, stalls);
    }
  }

  @Override
  public void print() {
    System.out.println(
        "retention "
            + retentionSeconds
            + " s\n"
            + "second     tx/s    stored  resident MiB  disk MiB  longest sync ms  longest wait"
            + " ms");
    for (Sample each : samples) {
      System.out.printf(
          Locale.ROOT,
          "%6d %8.0f %9d %13.0f %9.0f %16.1f %16.1f%n",
          each.second,
          each.txPerSecond,
          each.stored,
          each.residentMiB,
          each.diskMiB,
          each.longestSyncMs,
          each.longestWaitMs);
    }
    System.out.println("RocksDB held writes back " + storageStalls + " times");
  }
}
