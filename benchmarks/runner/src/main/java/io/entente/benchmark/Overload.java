package io.entente.benchmark;

import io.entente.benchmark.load.Load;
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
record Overload(List<Round> rounds, double peakResidentMiB) implements Figures {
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

  static Overload measure(Path folder, int warmup, int seconds)
      throws IOException, InterruptedException {
    try (Rig rig = new Rig(folder, Map.of())) {
      List<Transfers> clients =
          Stream.generate(
                  () ->
                      new Transfers(
                          Rig.connect(rig.coordinator.address()), NoOp.FIRST, NoOp.SECOND))
              .limit(CLIENTS)
              .toList();
      try {
        List<Supplier<TccPlan>> plans =
            clients.stream().<Supplier<TccPlan>>map(client -> client::plan).toList();
        round(rig, plans, warmup / 3);
        List<Round> rounds = new ArrayList<>();
        for (int i = 0; i < ROUNDS; i++) {
          rounds.add(round(rig, plans, seconds));
        }
        return new Overload(rounds, Usage.of(rig.coordinator.child()).peakResidentMiB());
      } finally {
        clients.forEach(client -> client.entente().close());
      }
    }
  }

  private static Round round(Rig rig, List<Supplier<TccPlan>> clients, int seconds)
      throws IOException, InterruptedException {
    long cpuBefore = Usage.of(rig.coordinator.child()).cpuNanos();
    Load.Result calm = Flood.windowed(clients, seconds).completed();
    long cpuBetween = Usage.of(rig.coordinator.child()).cpuNanos();
    double peak = calm.perSecond();
    long effects = rig.handlers.effects();
    Flood flood = Flood.paced(clients, 2 * peak, 2 * seconds);
    long cpuAfter = Usage.of(rig.coordinator.child()).cpuNanos();
    Load.Result done = flood.completed();
    Load.Result refused = flood.refused();
    Rig.expect(2 * done.count(), rig.handlers.effects() - effects);
    return new Round(
        peak,
        done.perSecond(),
        done.perSecond() / peak,
        (double) done.count()
            / (double) calm.count()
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
