package io.entente.benchmark.comparison;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.entente.benchmark.harness.BenchmarkServer;
import io.entente.benchmark.harness.DiskSyncProbe;
import io.entente.benchmark.harness.ProcessUsage;
import io.entente.benchmark.load.BankDatabase;
import io.entente.benchmark.load.LoadProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs the systems one after the other, each from empty, under the same loads. */
public final class SystemComparison {
  private static final int PACED_CALLERS = 256;
  private static final int WARMUP_CALLERS = 64;
  private static final int IDLE_SECONDS = 2;

  private final Options options;
  private final List<ComparisonReport.StartupAndMemory> footprints = new ArrayList<>();
  private final List<ComparisonReport.Run> runs = new ArrayList<>();
  private final List<ComparisonReport.Run> pacedRuns = new ArrayList<>();

  /**
   * What to measure.
   *
   * @param warmup in seconds, or null for what each system needs
   * @param rate of the fixed-rate run, or 0 for none
   * @param bankDatabase the bank, or null for branches that do nothing
   * @param durable whether those are the steps of a durable body
   */
  public record Options(
      List<Integer> concurrency,
      @Nullable Integer warmup,
      int seconds,
      int rate,
      @Nullable BankDatabase bankDatabase,
      boolean durable) {}

  private SystemComparison(Options options) {
    this.options = options;
  }

  public static ComparisonReport measure(
      Path folder, Collection<ComparedSystem> systems, Options options)
      throws IOException, SQLException, InterruptedException {
    double disk = DiskSyncProbe.syncsPerSecond(folder);
    SystemComparison all = new SystemComparison(options);
    for (ComparedSystem system : systems) {
      all.measure(folder.resolve(system.toString()), system);
    }
    return new ComparisonReport(
        Runtime.getRuntime().availableProcessors(),
        disk,
        all.footprints,
        all.runs,
        options.rate,
        all.pacedRuns);
  }

  private void measure(Path folder, ComparedSystem system)
      throws IOException, SQLException, InterruptedException {
    BankDatabase bankDatabase = options.bankDatabase;
    if (bankDatabase != null) {
      bankDatabase.reset();
    }
    try (SystemDeployment deployment =
        new SystemDeployment(
            system, folder, bankDatabase, options.durable, BenchmarkServer.home())) {
      // At a database's pace the compilers take as long over any system, and so with durable
      // bodies.
      int warmup =
          requireNonNullElse(
              options.warmup,
              (bankDatabase != null
                      ? ComparedSystem.SEATA_SYNC
                      : options.durable ? ComparedSystem.RESTATE : system)
                  .warmupSeconds());
      SECONDS.sleep(Math.min(warmup, IDLE_SECONDS));
      double idle = deployment.serverUsage().residentMiB();
      System.err.println(system + ": warming up for " + warmup + " s");
      // Some paths are taken only by a lone caller, and would otherwise be compiled while measured.
      deployment.load(1, warmup / 6, 0);
      deployment.load(WARMUP_CALLERS, warmup - warmup / 6, 0);
      for (int callers : options.concurrency) {
        runs.add(run(system, deployment, callers, 0));
      }
      if (options.rate > 0) {
        pacedRuns.add(run(system, deployment, PACED_CALLERS, options.rate));
      }
      footprints.add(
          new ComparisonReport.StartupAndMemory(
              system.toString(),
              deployment.readyMs,
              idle,
              deployment.serverUsage().peakResidentMiB()));
      if (bankDatabase != null) {
        bankDatabase.audit(deployment.transactions());
      }
    }
  }

  private ComparisonReport.Run run(
      ComparedSystem system, SystemDeployment deployment, int callers, int rate)
      throws IOException {
    System.err.println(
        system + ": measuring " + (rate == 0 ? callers + " callers" : rate + " a second"));
    ProcessUsage before = deployment.serverUsage();
    long applicationNanos = ProcessUsage.of(deployment.application).cpuNanos();
    LoadProcess.Measurement load = deployment.load(callers, options.seconds, rate);
    ProcessUsage after = deployment.serverUsage();
    double count = (double) load.transactions();
    return new ComparisonReport.Run(
        system.toString(),
        callers,
        load.transactions(),
        count / load.seconds(),
        load.p50Ms(),
        load.p99Ms(),
        load.p999Ms(),
        (double) (after.cpuNanos() - before.cpuNanos()) / 1000 / count,
        (after.loopNanos() - before.loopNanos()) / 1000 / count,
        (double) (ProcessUsage.of(deployment.application).cpuNanos() - applicationNanos)
            / 1000
            / count,
        (after.flushes() - before.flushes()) / count,
        (after.writtenBytes() - before.writtenBytes()) / count);
  }
}
