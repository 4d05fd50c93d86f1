package io.entente.examples.benchmark;

import io.entente.examples.benchmark.load.Load;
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
 * several times, since a machine's speed drifts. The clients refuse most of the excess themselves
 * where they made the xids. Where the caller gave them, the server refuses it all.
 */
record Overload(List<Round> withMadeXids, List<Round> withGivenXids, double peakResidentMiB)
    implements Figures {
  private static final int CLIENTS = 4;
  private static final int ROUNDS = 3;

  /** One peak and one flood. The ratio is of the work that the flood completed to the peak. */
  record Round(
      double peakPerSecond,
      double completedPerSecond,
      double ratio,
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
        List<Supplier<TccPlan>> made =
            clients.stream().<Supplier<TccPlan>>map(client -> client::plan).toList();
        List<Supplier<TccPlan>> given =
            clients.stream().<Supplier<TccPlan>>map(client -> client::keyedPlan).toList();
        round(rig, made, warmup / 5);
        round(rig, given, warmup / 8);
        List<Round> withMade = new ArrayList<>();
        List<Round> withGiven = new ArrayList<>();
        for (int i = 0; i < ROUNDS; i++) {
          withMade.add(round(rig, made, seconds));
          withGiven.add(round(rig, given, seconds));
        }
        return new Overload(
            withMade, withGiven, Usage.of(rig.coordinator.child()).peakResidentMiB());
      } finally {
        clients.forEach(client -> client.entente().close());
      }
    }
  }

  private static Round round(Rig rig, List<Supplier<TccPlan>> clients, int seconds)
      throws InterruptedException {
    double peak = Flood.windowed(clients, seconds).completed().perSecond();
    long effects = rig.handlers.effects();
    Flood flood = Flood.paced(clients, 2 * peak, 2 * seconds);
    Load.Result done = flood.completed();
    Load.Result refused = flood.refused();
    Rig.expect(2 * done.count(), rig.handlers.effects() - effects);
    return new Round(
        peak,
        done.perSecond(),
        done.perSecond() / peak,
        done.percentileMs(50),
        refused.perSecond(),
        refused.percentileMs(50),
        refused.percentileMs(99));
  }

  @Override
  public void print() {
    print("xids that the SDK made", withMadeXids);
    print("xids that the caller gave", withGivenXids);
    System.out.printf(Locale.ROOT, "resident memory at most %.0f MiB%n", peakResidentMiB);
  }

  private static void print(String title, List<Round> rounds) {
    System.out.println(title);
    System.out.println("peak tx/s  completed/s  ratio   p50 ms  refused/s   p50 ms   p99 ms");
    for (Round each : rounds) {
      System.out.printf(
          Locale.ROOT,
          "%9.0f %12.0f %6.2f %8.0f %10.0f %8.1f %8.1f%n",
          each.peakPerSecond,
          each.completedPerSecond,
          each.ratio,
          each.completionP50Ms,
          each.refusedPerSecond,
          each.refusalP50Ms,
          each.refusalP99Ms);
    }
  }
}
