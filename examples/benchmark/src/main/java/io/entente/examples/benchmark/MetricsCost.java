package io.entente.examples.benchmark;

import io.entente.examples.benchmark.load.Load;
import io.entente.micrometer.EntenteMetrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A server and an application with their metrics on, by turns with a pair that has them off. Two
 * JVMs compile the same code differently, so each set has new servers.
 *
 * @param ratio the mean of the sets' median ratios
 */
record MetricsCost(List<Rounds> sets, double ratio) implements Figures {
  private static final int MAX_SETS = 6;
  private static final int SCRAPE_TURNS = 10;

  static MetricsCost measure(Path folder, int warmup, int seconds)
      throws IOException, InterruptedException {
    List<Rounds> sets = new ArrayList<>();
    for (int set = 0; set < Math.min(MAX_SETS, seconds); set++) {
      try (Rig off = new Rig(folder.resolve("off" + set), Map.of("ENTENTE_METRICS", "false"));
          Rig on = new Rig(folder.resolve("on" + set), Map.of())) {
        on.client.addTelemetry(EntenteMetrics.of(new SimpleMeterRegistry()));
        if (warmup > 0) {
          rounds(warmup, off, on);
        }
        sets.add(rounds(seconds, off, on));
        String timed = "entente_call_duration_seconds_count{phase=\"confirm\"}";
        Rig.expect(Math.round(on.coordinator.metric(timed)), on.handlers.effects());
        Rig.expect(Math.round(off.coordinator.metric(timed)), 0);
      }
    }
    return new MetricsCost(sets, sets.stream().mapToDouble(Rounds::ratio).average().orElseThrow());
  }

  /** Turns of a second. The server with metrics is scraped as often as Prometheus would. */
  private static Rounds rounds(int count, Rig off, Rig on) throws InterruptedException {
    AtomicInteger turns = new AtomicInteger();
    return Rounds.of(
        count,
        () -> off.load(1),
        () -> {
          CompletableFuture<Void> scrape =
              turns.getAndIncrement() % SCRAPE_TURNS == 0
                  ? CompletableFuture.runAsync(() -> scrape(on))
                  : CompletableFuture.completedFuture(null);
          Load.Result load = on.load(1);
          scrape.join();
          return load;
        });
  }

  private static void scrape(Rig rig) {
    try {
      rig.coordinator.metric("entente_transactions_open");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void print() {
    sets.forEach(set -> System.out.println("metrics: " + set.summary()));
    System.out.printf(Locale.ROOT, "mean ratio %.3f%n", ratio);
  }
}
