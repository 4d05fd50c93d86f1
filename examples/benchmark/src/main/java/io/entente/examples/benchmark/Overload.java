package io.entente.examples.benchmark;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.entente.examples.benchmark.load.Load;
import io.entente.protocol.ErrorCode;
import io.entente.sdk.Entente;
import io.entente.sdk.EntenteException;
import io.entente.sdk.Outcome;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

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
      double peak = rig.load(seconds).perSecond();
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
        new Flood().offer(clients, 2 * peak, warmup / 2);
        long effects = rig.handlers.effects();
        Flood flood = new Flood();
        double took = flood.offer(clients, 2 * peak, 2 * seconds);
        Load.Result done = new Load.Result(flood.completed, took);
        Load.Result refused = new Load.Result(flood.refused, took);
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

  private static final class Flood {
    private final Histogram completed = Load.histogram();
    private final Histogram refused = Load.histogram();
    private final Semaphore ended = new Semaphore(0);
    private final AtomicReference<@Nullable Object> surprise = new AtomicReference<>();

    /** Returns the seconds until the last one has ended. */
    @SuppressWarnings("FutureReturnValueIgnored") // Each is counted when it ends.
    double offer(List<Transfers> clients, double perSecond, int seconds)
        throws InterruptedException {
      long start = System.nanoTime();
      int count = (int) (perSecond * seconds);
      for (int i = 0; i < count; i++) {
        long due = start + (long) (i * 1e9 / perSecond);
        while (due - System.nanoTime() > 0) {
          MILLISECONDS.sleep(1);
        }
        clients
            .get(i % clients.size())
            .plan()
            .runAsync()
            .whenComplete((outcome, error) -> end(due, outcome, error));
      }
      ended.acquire(count);
      if (surprise.get() != null) {
        throw new IllegalStateException(
            "a transaction was neither finished nor refused: " + surprise.get());
      }
      return (double) (System.nanoTime() - start) / 1e9;
    }

    private void end(long due, @Nullable Outcome outcome, @Nullable Throwable error) {
      long micros = NANOSECONDS.toMicros(System.nanoTime() - due);
      Throwable cause = error instanceof CompletionException ? error.getCause() : error;
      if (outcome instanceof Outcome.Committed committed && committed.finished()) {
        completed.recordValue(micros);
      } else if (cause instanceof EntenteException refusal
          && refusal.code() == ErrorCode.OVERLOADED) {
        refused.recordValue(micros);
      } else {
        surprise.set(requireNonNullElse(outcome, cause));
      }
      ended.release();
    }
  }
}
