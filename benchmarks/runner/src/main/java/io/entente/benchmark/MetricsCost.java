package io.entente.benchmark;

import io.entente.benchmark.load.Load;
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
 * A server with its metrics on, by turns with one that has them off; then the same with the SDK's
 * metrics added. Two JVMs compile the same code differently, so each set has new servers, which
 * take turns at being started first.
 */
record MetricsCost(Sets server, Sets serverAndSdk) implements Figures {
  private static final int MAX_SETS = 6;
  private static final int SCRAPE_TURNS = 10;

  /** The ratio is the mean of the sets' median ratios. */
  record Sets(List<Rounds> sets, double ratio) {
    static Sets of(List<Rounds> sets) {
      return new Sets(sets, sets.stream().mapToDouble(Rounds::ratio).average().orElseThrow());
    }

    void print(String name) {
      sets.forEach(set -> System.out.println(name + ": " + set.summary()));
      System.out.printf(Locale.ROOT, "%s: mean ratio %.3f%n", name, ratio);
    }
  }

  static MetricsCost measure(Path folder, int warmup, int seconds)
      throws IOException, InterruptedException {
    List<Rounds> server = new ArrayList<>();
    List<Rounds> both = new ArrayList<>();
    for (int set = 0; set < Math.min(MAX_SETS, seconds); set++) {
      boolean onFirst = set % 2 == 1;
      try (Rig first = rig(folder.resolve("first" + set), onFirst);
          Rig second = rig(folder.resolve("second" + set), !onFirst)) {
        Rig on = onFirst ? first : second;
        Rig off = onFirst ? second : first;
        server.add(warmed(warmup, seconds, off, on));
        on.client.addTelemetry(EntenteMetrics.of(new SimpleMeterRegistry()));
        both.add(warmed(warmup / 2, seconds, off, on));
        String timed = "entente_call_duration_seconds_count{phase=\"confirm\"}";
        Rig.expect(Math.round(on.coordinator.metric(timed)), on.handlers.effects());
        Rig.expect(Math.round(off.coordinator.metric(timed)), 0);
      }
    }
    return new MetricsCost(Sets.of(server), Sets.of(both));
  }

  private static Rig rig(Path folder, boolean metrics) throws IOException {
    return new Rig(folder, Map.of("ENTENTE_METRICS", String.valueOf(metrics)));
  }

  private static Rounds warmed(int warmup, int seconds, Rig off, Rig on)
      throws InterruptedException {
    if (warmup > 0) {
      rounds(warmup, off, on);
    }
    return rounds(seconds, off, on);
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
    server.print("the server's metrics");
    serverAndSdk.print("the server's and the SDK's");
  }
}
