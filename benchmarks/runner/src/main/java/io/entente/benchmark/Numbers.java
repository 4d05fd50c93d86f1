package io.entente.benchmark;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.entente.benchmark.load.Load;
import io.entente.sdk.Sequence;
import io.entente.sdk.Sequences;
import io.entente.sdk.Snowflake;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;

/** The three kinds of sequence. */
record Numbers(double snowflakePerSecond, double increasingPerSecond, Rounds gapless)
    implements Figures {
  private static final int BATCH = 10_000;

  static Numbers measure(Path folder, int warmup, int seconds)
      throws IOException, InterruptedException {
    try (Rig rig = new Rig(folder, Map.of())) {
      Sequences sequences = rig.client.sequences();
      Sequence tickets = sequences.increasing("ticket", 0);
      Sequence invoices = sequences.gapless("invoice", 0);
      double snowflake = snowflake(sequences.snowflake(), seconds);
      long drawn = Load.flatOut(() -> tickets::next, Rig.CALLERS, warmup / 3).count();
      Load.Result draws = Load.flatOut(() -> tickets::next, Rig.CALLERS, seconds);
      expect(tickets.next(), drawn + draws.count());
      LongAdder committed = new LongAdder();
      Load.Caller numbered =
          () -> {
            Transfers.requireFinished(rig.transfers.plan().number(invoices.name()).run());
            committed.increment();
          };
      Load.flatOut(() -> numbered, Rig.CALLERS, warmup);
      Rounds rounds =
          Rounds.of(
              2 * seconds, () -> rig.load(1), () -> Load.flatOut(() -> numbered, Rig.CALLERS, 1));
      expect(invoices.next("last"), committed.sum());
      return new Numbers(snowflake, draws.perSecond(), rounds);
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
        "Snowflake, one thread: %.0f ids/s%nincreasing, %d callers: %.0f numbers/s%na gapless number: %s%n",
        snowflakePerSecond,
        Rig.CALLERS,
        increasingPerSecond,
        gapless.summary());
  }
}
