package io.entente.benchmark.capacity;

import io.entente.benchmark.harness.BenchmarkResult;
import io.entente.benchmark.harness.BenchmarkServer;
import io.entente.benchmark.harness.NoOpHandlers;
import io.entente.benchmark.harness.ProcessUsage;
import io.entente.benchmark.harness.TransferClient;
import io.entente.benchmark.load.LoadGenerator;
import io.entente.sdk.TccPlan;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Finds the peak throughput and then offers twice as much, without waiting for outcomes; and that
 * several times, since a machine's speed drifts.
 */
public record OverloadBenchmark(List<Round> rounds, double peakResidentMiB)
    implements BenchmarkResult {
  private static final int CLIENTS = 4;
  private static final int ROUNDS = 5;

  /**
   * One peak and one flood.
   *
   * @param ratio of the work that the flood completed to the peak
   * @param serverRatio the same, for each second of the server's own CPU time
   */
  record Round(
      double peakPerSecond,
      double completedPerSecond,
      double ratio,
      double serverRatio,
      double completionP50Ms,
      double refusedPerSecond,
      double refusalP50Ms,
      double refusalP99Ms) {}

  public static OverloadBenchmark measure(Path folder, int warmup, int seconds)
      throws IOException, InterruptedException {
    try (BenchmarkServer server = new BenchmarkServer(folder, Map.of())) {
      List<TransferClient> clients =
          Stream.generate(
                  () ->
                      new TransferClient(
                          BenchmarkServer.connect(server.coordinator.address()),
                          NoOpHandlers.FIRST,
                          NoOpHandlers.SECOND))
              .limit(CLIENTS)
              .toList();
      try {
        List<Supplier<TccPlan>> plans =
            clients.stream().<Supplier<TccPlan>>map(client -> client::plan).toList();
        round(server, plans, warmup / 3);
        List<Round> rounds = new ArrayList<>();
        for (int i = 0; i < ROUNDS; i++) {
          rounds.add(round(server, plans, seconds));
        }
        return new OverloadBenchmark(
            rounds, ProcessUsage.of(server.coordinator.child()).peakResidentMiB());
      } finally {
        clients.forEach(client -> client.entente().close());
      }
    }
  }

  private static Round round(BenchmarkServer server, List<Supplier<TccPlan>> clients, int seconds)
      throws IOException, InterruptedException {
    long cpuBefore = ProcessUsage.of(server.coordinator.child()).cpuNanos();
    LoadGenerator.Result sustained = AsyncLoad.windowed(clients, seconds).completed();
    long cpuBetween = ProcessUsage.of(server.coordinator.child()).cpuNanos();
    double peak = sustained.perSecond();
    long effects = server.handlers.effects();
    AsyncLoad flood = AsyncLoad.paced(clients, 2 * peak, 2 * seconds);
    long cpuAfter = ProcessUsage.of(server.coordinator.child()).cpuNanos();
    LoadGenerator.Result done = flood.completed();
    LoadGenerator.Result refused = flood.refused();
    BenchmarkServer.expect(2 * done.count(), server.handlers.effects() - effects);
    return new Round(
        peak,
        done.perSecond(),
        done.perSecond() / peak,
        (double) done.count()
            / (double) sustained.count()
            * (double) (cpuBetween - cpuBefore)
            / (double) (cpuAfter - cpuBetween),
        done.percentileMs(50),
        refused.perSecond(),
        refused.percentileMs(50),
        refused.percentileMs(99));
  }

  @Override
  public void print() {
    System.out.println(
        "peak tx/s  completed/s  ratio  by server CPU   p50 ms  refused/s   p50 ms   p99 ms");
    for (Round each : rounds) {
      System.out.printf(
          Locale.ROOT,
          "%9.0f %12.0f %6.2f %14.2f %8.0f %10.0f %8.1f %8.1f%n",
          each.peakPerSecond,
          each.completedPerSecond,
          each.ratio,
          each.serverRatio,
          each.completionP50Ms,
          each.refusedPerSecond,
          each.refusalP50Ms,
          each.refusalP99Ms);
    }
    System.out.printf(Locale.ROOT, "resident memory at most %.0f MiB%n", peakResidentMiB);
  }
}
