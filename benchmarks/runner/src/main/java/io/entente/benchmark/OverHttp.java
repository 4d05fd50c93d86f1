package io.entente.benchmark;

import io.entente.benchmark.load.Load;
import io.entente.examples.processes.ChildProcess;
import io.entente.examples.processes.CoordinatorProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Plans that are posted over HTTP, whose branches are called over HTTP in a third process. */
record OverHttp(double diskSyncsPerSecond, List<Run> runs) implements Figures {
  private static final int WARMUP_CALLERS = 64;

  record Run(
      int concurrency, double txPerSecond, double p50Ms, double p99Ms, double cpuMicrosPerTx) {}

  static OverHttp measure(Path folder, List<Integer> concurrency, int warmup, int seconds)
      throws IOException, InterruptedException {
    double disk = DiskProbe.syncsPerSecond(folder);
    try (CoordinatorProcess coordinator = Rig.coordinator(folder, Map.of());
        ChildProcess participant =
            new ChildProcess(
                ChildProcess.java("-XX:+UseSerialGC", HttpParticipant.class.getName()),
                Map.of(),
                folder.resolve("participant.log"));
        HttpCallers http =
            new HttpCallers(
                coordinator.httpAddress(), "http://127.0.0.1:" + participant.readLine())) {
      long transactions = Load.flatOut(http::connect, WARMUP_CALLERS, warmup).count();
      List<Run> runs = new ArrayList<>();
      for (int callers : concurrency) {
        long before = Usage.of(coordinator.child()).cpuNanos();
        Load.Result load = Load.flatOut(http::connect, callers, seconds);
        long nanos = Usage.of(coordinator.child()).cpuNanos() - before;
        transactions += load.count();
        participant.writeLine("count");
        Rig.expect(2 * transactions, Long.parseLong(participant.readLine()));
        runs.add(
            new Run(
                callers,
                load.perSecond(),
                load.percentileMs(50),
                load.percentileMs(99),
                (double) nanos / 1000 / (double) load.count()));
      }
      return new OverHttp(disk, runs);
    }
  }

  @Override
  public void print() {
    System.out.printf(
        Locale.ROOT,
        "the disk alone syncs %.0f times a second%ncallers     tx/s   p50 ms   p99 ms  server us/tx%n",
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
