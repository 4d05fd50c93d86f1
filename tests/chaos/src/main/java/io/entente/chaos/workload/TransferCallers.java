package io.entente.chaos.workload;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.entente.examples.bank.Transfer;
import io.entente.examples.bank.audit.AuditedBank;
import io.entente.examples.bank.audit.OutcomeTally;
import io.entente.sdk.Outcome;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.random.RandomGenerator;

/**
 * Callers that make transfers until they are stopped, and run each again until they hear its
 * outcome.
 */
public final class TransferCallers {
  private static final int COUNT = 16;
  private static final int TOO_MUCH = 1_000_000;

  public final OutcomeTally tally = new OutcomeTally();
  public final AcknowledgedOutcomes acknowledged = new AcknowledgedOutcomes();

  private final AtomicInteger started = new AtomicInteger();
  private final ExecutorService threads = Executors.newFixedThreadPool(COUNT);
  private final List<Future<?>> running;
  private final long meanPauseNanos;
  private volatile boolean stopping;
  private volatile boolean paused;

  /** Together they start at most about {@code rate} transfers a second. Zero sets no limit. */
  public TransferCallers(
      Function<Transfer, Outcome> transferRunner,
      List<AuditedBank> banks,
      int rate,
      SplittableRandom random) {
    meanPauseNanos = rate == 0 ? 0 : SECONDS.toNanos(COUNT) / rate;
    running =
        random
            .splits(COUNT)
            .<Future<?>>map(own -> threads.submit(() -> work(transferRunner, banks, own)))
            .toList();
  }

  private void work(
      Function<Transfer, Outcome> transferRunner, List<AuditedBank> banks, RandomGenerator random) {
    while (!stopping) {
      if (paused) {
        LockSupport.parkNanos(MILLISECONDS.toNanos(20));
        continue;
      }
      long next = System.nanoTime() + random.nextLong(2 * meanPauseNanos + 1);
      int side = random.nextInt(banks.size());
      AuditedBank from = banks.get(side);
      AuditedBank to = banks.get((side + 1 + random.nextInt(banks.size() - 1)) % banks.size());
      Transfer transfer =
          new Transfer(
              "transfer-" + started.incrementAndGet(),
              from.bank(),
              from.account(1 + random.nextInt(AuditedBank.ACCOUNTS)),
              to.bank(),
              to.account(1 + random.nextInt(AuditedBank.ACCOUNTS)),
              random.nextInt(8) == 0 ? TOO_MUCH : 1 + random.nextInt(200));
      Outcome outcome;
      do {
        outcome = transferRunner.apply(transfer);
      } while (outcome instanceof Outcome.Pending);
      tally.add(transfer, outcome);
      acknowledged.add(outcome);
      LockSupport.parkNanos(next - System.nanoTime());
    }
  }

  /** They finish the transfers under way, and start no more until progress is awaited. */
  public void pause() {
    paused = true;
  }

  /** Waits for so many more commits, so that the next fault meets work in flight. */
  public void awaitProgress(int commits) throws InterruptedException {
    paused = false;
    int goal = tally.committed() + commits;
    for (long start = System.nanoTime(); tally.committed() < goal; Thread.sleep(10)) {
      if (System.nanoTime() - start > MINUTES.toNanos(3)) {
        throw new IllegalStateException("the bank has made no progress for three minutes");
      }
    }
  }

  public void stop() throws InterruptedException, ExecutionException, TimeoutException {
    stopping = true;
    threads.shutdown();
    for (Future<?> caller : running) {
      caller.get(3, MINUTES);
    }
  }
}
