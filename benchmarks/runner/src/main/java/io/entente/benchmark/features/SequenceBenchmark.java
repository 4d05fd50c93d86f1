package io.entente.benchmark.features;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.entente.benchmark.harness.AlternatingRounds;
import io.entente.benchmark.harness.BenchmarkResult;
import io.entente.benchmark.harness.BenchmarkServer;
import io.entente.benchmark.harness.TransferClient;
import io.entente.benchmark.load.LoadGenerator;
import io.entente.sdk.Sequence;
import io.entente.sdk.Sequences;
import io.entente.sdk.Snowflake;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;

/** The three kinds of sequence. */
public record SequenceBenchmark(
    double snowflakePerSecond, double increasingPerSecond, AlternatingRounds gapless)
    implements BenchmarkResult {
  private static final int BATCH = 10_000;

  public static SequenceBenchmark measure(Path folder, int warmup, int seconds)
      throws IOException, InterruptedException {
    try (BenchmarkServer server = new BenchmarkServer(folder, Map.of())) {
      Sequences sequences = server.client.sequences();
      Sequence tickets = sequences.increasing("ticket", 0);
      Sequence invoices = sequences.gapless("invoice", 0);
      double snowflake = snowflake(sequences.snowflake(), seconds);
      long drawn =
          LoadGenerator.flatOut(() -> tickets::next, BenchmarkServer.CALLERS, warmup / 3).count();
      LoadGenerator.Result draws =
          LoadGenerator.flatOut(() -> tickets::next, BenchmarkServer.CALLERS, seconds);
      expect(tickets.next(), drawn + draws.count());
      LongAdder committed = new LongAdder();
      LoadGenerator.Caller numbered =
          () -> {
            TransferClient.requireFinished(server.transfers.plan().number(invoices.name()).run());
            committed.increment();
          };
      LoadGenerator.flatOut(() -> numbered, BenchmarkServer.CALLERS, warmup);
      AlternatingRounds rounds =
          AlternatingRounds.of(
              2 * seconds,
              () -> server.load(1),
              () -> LoadGenerator.flatOut(() -> numbered, BenchmarkServer.CALLERS, 1));
      expect(invoices.next("last"), committed.sum());
      return new SequenceBenchmark(snowflake, draws.perSecond(), rounds);
    }
  }

  private static double snowflake(Snowflake ids, int seconds) {
    long start = System.nanoTime();
    long count = 0;
    long last = 0;
    for (; System.nanoTime() - start < SECONDS.toNanos(seconds); count += BATCH) {
      for (int i = 0; i < BATCH; i++) {
        long id = ids.next();
        if (id <= last) {
          throw new IllegalStateException("a Snowflake went back");
        }
        last = id;
      }
    }
    return (double) count * 1e9 / (double) (System.nanoTime() - start);
  }

  private static void expect(long next, long given) {
    if (next != given) {
      throw new IllegalStateException(given + " numbers were given out, but the next is " + next);
    }
  }

  @Override
  public void print() {
    System.out.printf(
        Locale.ROOT,
        "Snowflake, one thread: %.0f ids/s%nincreasing, %d callers: %.0f numbers/s%na gapless"
            + " number: %s%n",
        snowflakePerSecond,
        BenchmarkServer.CALLERS,
        increasingPerSecond,
        gapless.summary());
  }
}
