package io.entente.benchmark.features;

import io.entente.benchmark.harness.AlternatingRounds;
import io.entente.benchmark.harness.BenchmarkResult;
import io.entente.benchmark.harness.BenchmarkServer;
import io.entente.benchmark.load.LoadGenerator;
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
public record MetricsBenchmark(Sets server, Sets serverAndSdk) implements BenchmarkResult {
  private static final int MAX_SETS = 6;
  private static final int SCRAPE_TURNS = 10;

  /** The ratio is the mean of the sets' median ratios. */
  record Sets(List<AlternatingRounds> sets, double ratio) {
    static Sets of(List<AlternatingRounds> sets) {
      return new Sets(
          sets, sets.stream().mapToDouble(AlternatingRounds::ratio).average().orElseThrow());
    }

    void print(String name) {
      sets.forEach(set -> System.out.println(name + ": " + set.summary()));
      System.out.printf(Locale.ROOT, "%s: mean ratio %.3f%n", name, ratio);
    }
  }

  public static MetricsBenchmark measure(Path folder, int warmup, int seconds)
      throws IOException, InterruptedException {
    List<AlternatingRounds> server = new ArrayList<>();
    List<AlternatingRounds> both = new ArrayList<>();
    for (int set = 0; set < Math.min(MAX_SETS, seconds); set++) {
      boolean onFirst = set % 2 == 1;
      try (BenchmarkServer first = benchmarkServer(folder.resolve("first" + set), onFirst);
          BenchmarkServer second = benchmarkServer(folder.resolve("second" + set), !onFirst)) {
        BenchmarkServer on = onFirst ? first : second;
        BenchmarkServer off = onFirst ? second : first;
        server.add(warmed(warmup, seconds, off, on));
        on.client.addTelemetry(EntenteMetrics.of(new SimpleMeterRegistry()));
        both.add(warmed(warmup / 2, seconds, off, on));
        String timed = "entente_call_duration_seconds_count{phase=\"confirm\"}";
        BenchmarkServer.expect(Math.round(on.coordinator.metric(timed)), on.handlers.effects());
        BenchmarkServer.expect(Math.round(off.coordinator.metric(timed)), 0);
      }
    }
    return new MetricsBenchmark(Sets.of(server), Sets.of(both));
  }

  private static BenchmarkServer benchmarkServer(Path folder, boolean metrics) throws IOException {
    return new BenchmarkServer(folder, Map.of("ENTENTE_METRICS", String.valueOf(metrics)));
  }

  private static AlternatingRounds warmed(
      int warmup, int seconds, BenchmarkServer off, BenchmarkServer on)
      throws InterruptedException {
    if (warmup > 0) {
      rounds(warmup, off, on);
    }
    return rounds(seconds, off, on);
  }

  /** Turns of a second. The server with metrics is scraped as often as Prometheus would. */
  private static AlternatingRounds rounds(int count, BenchmarkServer off, BenchmarkServer on)
      throws InterruptedException {
    AtomicInteger turns = new AtomicInteger();
    return AlternatingRounds.of(
        count,
        () -> off.load(1),
        () -> {
          CompletableFuture<Void> scrape =
              turns.getAndIncrement() % SCRAPE_TURNS == 0
                  ? CompletableFuture.runAsync(() -> scrape(on))
                  : CompletableFuture.completedFuture(null);
          LoadGenerator.Result load = on.load(1);
          scrape.join();
          return load;
        });
  }

  private static void scrape(BenchmarkServer benchmarkServer) {
    try {
      benchmarkServer.coordinator.metric("entente_transactions_open");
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
