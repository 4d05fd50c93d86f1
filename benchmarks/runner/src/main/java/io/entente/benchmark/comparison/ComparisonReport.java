package io.entente.benchmark.comparison;

import io.entente.benchmark.harness.BenchmarkResult;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;

/** The figures of a comparison. */
public record ComparisonReport(
    int cores,
    double diskSyncsPerSecond,
    List<StartupAndMemory> systems,
    List<Run> runs,
    int fixedRate,
    List<Run> fixedRateRuns)
    implements BenchmarkResult {

  /** A coordinator's start-up, and its resident memory before any load and at its highest. */
  record StartupAndMemory(String system, long readyMs, double idleMiB, double peakMiB) {}

  /**
   * One system under one load.
   *
   * @param cpuMicrosPerTx the coordinator's processor time
   * @param loopMicrosPerTx that of its loop's thread, which is its limit however many cores it has
   * @param syncsPerTx the flushes that the machine's disks were given
   * @param bytesPerTx what the coordinator sent to them
   */
  record Run(
      String system,
      int concurrency,
      long transactions,
      double txPerSecond,
      double p50Ms,
      double p99Ms,
      double p999Ms,
      double cpuMicrosPerTx,
      double loopMicrosPerTx,
      double applicationCpuMicrosPerTx,
      double syncsPerTx,
      double bytesPerTx) {}

  @Override
  public void print() {
    System.out.printf(
        Locale.ROOT,
        "%d cores; the disk alone syncs %.0f times a second%n%n",
        cores,
        diskSyncsPerSecond);
    print(runs);
    if (!fixedRateRuns.isEmpty()) {
      System.out.printf(
          Locale.ROOT, "%nAt %d a second, timed from when each was due:%n", fixedRate);
      print(fixedRateRuns);
    }
    System.out.printf(Locale.ROOT, "%nsystem           ready ms  idle MiB  peak MiB%n");
    for (StartupAndMemory each : systems) {
      System.out.printf(
          Locale.ROOT,
          "%-15s %9d %9.0f %9.0f%n",
          each.system,
          each.readyMs,
          each.idleMiB,
          each.peakMiB);
    }
    System.out.println("\nSyncs are the flushes that the machine's disks got.");
    if (has(ComparedSystem::isSeata)) {
      System.out.println("Seata has a fixed heap of 2 GiB.");
    }
    if (has(ComparedSystem.DBOS::equals)) {
      System.out.println("DBOS's server is PostgreSQL, and its start-up is its application's.");
    }
    if (has(ComparedSystem::isWorkflowEngine)) {
      System.out.println(
          "Restate and DBOS run their steps inside the application, with no barrier and no"
              + " automatic rollback.");
    }
  }

  private boolean has(Predicate<ComparedSystem> kind) {
    return systems.stream().map(each -> ComparedSystem.named(each.system)).anyMatch(kind);
  }

  private static void print(List<Run> runs) {
    System.out.println(
        "system          callers     tx/s   p50 ms   p99 ms p99.9 ms  server us/tx  loop us/tx  app us/tx "
            + " syncs/tx  bytes/tx");
    for (Run run : runs) {
      System.out.printf(
          Locale.ROOT,
          "%-15s %7d %8.0f %8.2f %8.2f %8.2f %13.0f %11.0f %10.0f %9.3f %9.0f%n",
          run.system,
          run.concurrency,
          run.txPerSecond,
          run.p50Ms,
          run.p99Ms,
          run.p999Ms,
          run.cpuMicrosPerTx,
          run.loopMicrosPerTx,
          run.applicationCpuMicrosPerTx,
          run.syncsPerTx,
          run.bytesPerTx);
    }
  }
}
