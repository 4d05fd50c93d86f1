package io.entente.benchmark.capacity;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.entente.benchmark.harness.AlternatingRounds;
import io.entente.benchmark.harness.BenchmarkResult;
import io.entente.benchmark.harness.BenchmarkServer;
import io.entente.benchmark.harness.NoOpHandlers;
import io.entente.benchmark.harness.TransferClient;
import io.entente.examples.bank.Bank;
import io.entente.sdk.SagaPlan;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The median cost of a saga of 100 steps and of one of 1,000, run by turns. */
public record SagaLengthBenchmark(
    int pairs,
    double shortMs,
    double longMs,
    double timeRatio,
    double shortBytes,
    double longBytes,
    double bytesRatio)
    implements BenchmarkResult {
  private static final String WRITTEN = "entente_journal_written_bytes_total";

  private record Cost(double ms, double bytes) {}

  public static SagaLengthBenchmark measure(Path folder, int warmup, int seconds)
      throws IOException {
    try (BenchmarkServer server = new BenchmarkServer(folder, Map.of())) {
      List<Cost> small = new ArrayList<>();
      List<Cost> large = new ArrayList<>();
      for (int duration : new int[] {warmup, seconds}) {
        small.clear();
        large.clear();
        for (long start = System.nanoTime();
            System.nanoTime() - start < SECONDS.toNanos(duration); ) {
          small.add(run(server, 100));
          large.add(run(server, 1000));
        }
      }
      Cost a = median(small);
      Cost b = median(large);
      return new SagaLengthBenchmark(
          small.size(), a.ms, b.ms, b.ms / a.ms, a.bytes, b.bytes, b.bytes / a.bytes);
    }
  }

  private static Cost run(BenchmarkServer server, int steps) throws IOException {
    long effects = server.handlers.effects();
    double bytes = server.coordinator.metric(WRITTEN);
    long start = System.nanoTime();
    SagaPlan saga = server.client.saga();
    for (int i = 0; i < steps; i++) {
      saga.step("step-" + (1000 + i), NoOpHandlers.STEP, new Bank.Entry("A-1", 100));
    }
    TransferClient.requireFinished(saga.run());
    double ms = (double) (System.nanoTime() - start) / 1e6;
    server.coordinator.awaitNoneOpen();
    BenchmarkServer.expect(steps, server.handlers.effects() - effects);
    return new Cost(ms, server.coordinator.metric(WRITTEN) - bytes);
  }

  private static Cost median(List<Cost> costs) {
    return new Cost(
        AlternatingRounds.median(costs.stream().mapToDouble(Cost::ms)),
        AlternatingRounds.median(costs.stream().mapToDouble(Cost::bytes)));
  }

  @Override
  public void print() {
    System.out.printf(
        Locale.ROOT,
        "medians of %d pairs   100 steps  1,000 steps  ratio%nms                   %10.1f %12.1f"
            + " %6.2f%nbytes written        %10.0f %12.0f %6.2f%n",
        pairs,
        shortMs,
        longMs,
        timeRatio,
        shortBytes,
        longBytes,
        bytesRatio);
  }
}
