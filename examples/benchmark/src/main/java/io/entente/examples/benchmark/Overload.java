package io.entente.examples.benchmark;

import io.entente.examples.benchmark.load.Load;
import io.entente.sdk.Entente;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Offers twice the peak throughput, at a fixed rate and without waiting for outcomes. It comes
 * through so many clients that the server has to do the refusing, and not their own limits.
 *
 * @param ratio of the work that was completed to the peak
 */
record Overload(
    double peakPerSecond,
    double offeredPerSecond,
    double completedPerSecond,
    double ratio,
    double refusedPerSecond,
    double refusalP50Ms,
    double refusalP99Ms,
    double completionP50Ms,
    double completionP99Ms,
    double peakResidentMiB)
    implements Figures {
  private static final int CLIENTS = 4;

  static Overload measure(Path folder, int warmup, int seconds)
      throws IOException, InterruptedException {
    try (Rig rig = new Rig(folder, Map.of())) {
      rig.load(warmup);

      List<Transfers> clients =
          Stream.generate(
                  () ->
                      new Transfers(
                          Entente.connect(rig.coordinator.address(), "bench-caller"),
                          NoOp.FIRST,
                          NoOp.SECOND))
              .limit(CLIENTS)
              .toList();
      try {
        Flood.windowed(clients, warmup / 2);
        // Callers that do not block are cheaper, so they set the peak if they do better.
        double peak =
            Math.max(
                rig.load(seconds).perSecond(),
                Flood.windowed(clients, seconds).completed().perSecond());
        Flood.paced(clients, 2 * peak, warmup / 2);
        long effects = rig.handlers.effects();
        Flood flood = Flood.paced(clients, 2 * peak, 2 * seconds);
        Load.Result done = flood.completed();
        Load.Result refused = flood.refused();
        Rig.expect(2 * done.count(), rig.handlers.effects() - effects);
        return new Overload(
            peak,
            done.perSecond() + refused.perSecond(),
            done.perSecond(),
            done.perSecond() / peak,
            refused.perSecond(),
            refused.percentileMs(50),
            refused.percentileMs(99),
            done.percentileMs(50),
            done.percentileMs(99),
            Usage.of(rig.coordinator.child()).peakResidentMiB());
      } finally {
        clients.forEach(client -> client.entente().close());
      }
    }
  }

  @Override
  public void print() {
    System.out.printf(
        Locale.ROOT,
        "peak %.0f tx/s; offered %.0f%ncompleted %.0f a second, %.2f of the peak, in %.0f ms (p99 %.0f)%nrefused %.0f a second, in %.1f ms (p99 %.1f)%nresident memory at most %.0f MiB%n",
        peakPerSecond,
        offeredPerSecond,
        completedPerSecond,
        ratio,
        completionP50Ms,
        completionP99Ms,
        refusedPerSecond,
        refusalP50Ms,
        refusalP99Ms,
        peakResidentMiB);
  }
}
