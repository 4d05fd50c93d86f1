package io.entente.benchmark.harness;

import io.entente.examples.bank.Bank;
import io.entente.sdk.Barrier;
import io.entente.sdk.Branch;
import io.entente.sdk.Entente;
import io.entente.sdk.Resource;
import io.entente.sdk.RetryLater;
import io.entente.sdk.Tcc;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** A participant that fails every Confirm and then leaves, so that its transactions stay open. */
public final class DeadParticipant implements Tcc<Bank.Entry, Long> {
  private static final int BATCH = 1000;

  private DeadParticipant() {}

  /** Commits this many transactions that cannot finish. */
  public static void leaveUnfinished(BenchmarkServer server, int count) {
    Resource<Bank.Entry, Long> dying = Resource.of("bench.dying", Bank.Entry.class, Long.class);
    try (Entente client =
        Entente.builder(server.coordinator.address(), "bench-dying")
            .phaseTwoWait(Duration.ofMillis(1))
            .connect()) {
      client.serve(dying, new DeadParticipant(), Barrier.none());
      TransferClient transfers = new TransferClient(client, NoOpHandlers.FIRST, dying);
      for (int from = 0; from < count; from += BATCH) {
        IntStream.range(from, Math.min(count, from + BATCH))
            .mapToObj(i -> transfers.plan().runAsync())
            .toList()
            .forEach(CompletableFuture::join);
      }
    }
  }

  @Override
  public Long reserve(Branch branch, Bank.Entry entry) {
    return entry.amount();
  }

  @Override
  public void confirm(Branch branch, Bank.Entry entry, Long result) {
    throw new RetryLater(Duration.ofSeconds(10), "dying");
  }

  @Override
  public void cancel(Branch branch, Bank.Entry entry, Long result) {
    // A rollback shows in the count of open transactions.
  }
}
