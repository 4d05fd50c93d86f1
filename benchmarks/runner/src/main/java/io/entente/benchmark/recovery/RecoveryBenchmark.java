package io.entente.benchmark.recovery;

import io.entente.benchmark.harness.AlternatingRounds;
import io.entente.benchmark.harness.BenchmarkResult;
import io.entente.benchmark.harness.BenchmarkServer;
import io.entente.benchmark.harness.DeadParticipant;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.stream.DoubleStream;

/**
 * The median time from a restart after kill -9 until ready, with open transactions and with a tenth
 * as many.
 */
public record RecoveryBenchmark(
    int open,
    double readyMsWithNone,
    double readyMsWithTenth,
    double readyMs,
    double ratio,
    double ratioLessStartUp)
    implements BenchmarkResult {
  private static final int KILLS = 3;

  public static RecoveryBenchmark measure(Path folder, int open) throws IOException {
    double none = readyMs(folder.resolve("none"), 0);
    double tenth = readyMs(folder.resolve("tenth"), open / 10);
    double all = readyMs(folder.resolve("all"), open);
    return new RecoveryBenchmark(
        open, none, tenth, all, all / tenth, (all - none) / (tenth - none));
  }

  private static double readyMs(Path folder, int open) throws IOException {
    try (BenchmarkServer server = new BenchmarkServer(folder, Map.of())) {
      DeadParticipant.leaveUnfinished(server, open);
      double[] times = new double[KILLS];
      for (int i = 0; i < KILLS; i++) {
        server.coordinator.child().kill();
        times[i] = server.restart();
        server.expectOpen(open);
      }
      return AlternatingRounds.median(DoubleStream.of(times));
    }
  }

  @Override
  public void print() {
    System.out.printf(
        Locale.ROOT,
        "ready in %.0f ms with none open, %.0f with %d and %.0f with %d; ratio %.1f, or %.1f less"
            + " the start-up%n",
        readyMsWithNone,
        readyMsWithTenth,
        open / 10,
        readyMs,
        open,
        ratio,
        ratioLessStartUp);
  }
}
