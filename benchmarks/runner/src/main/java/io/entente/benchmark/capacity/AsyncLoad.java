package io.entente.benchmark.capacity;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.entente.benchmark.load.LoadGenerator;
import io.entente.protocol.ErrorCode;
import io.entente.sdk.EntenteException;
import io.entente.sdk.Outcome;
import io.entente.sdk.TccPlan;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * Plans from one thread that does not wait for their outcomes. Each must finish, or be refused as
 * overload.
 */
final class AsyncLoad {
  private static final int WINDOW = 512;

  private final Histogram completed = LoadGenerator.histogram();
  private final Histogram refused = LoadGenerator.histogram();
  private final AtomicReference<@Nullable Object> unexpected = new AtomicReference<>();
  private final long start = System.nanoTime();
  private final List<Supplier<TccPlan>> clients;
  private final int window;
  private final Semaphore permits;
  private int turn;
  private double seconds;

  private AsyncLoad(List<Supplier<TccPlan>> clients, int window) {
    this.clients = clients;
    this.window = window;
    permits = new Semaphore(window);
  }

  /** As fast as they finish, with too few in flight for any to be refused. */
  static AsyncLoad windowed(List<Supplier<TccPlan>> clients, int seconds)
      throws InterruptedException {
    AsyncLoad flood = new AsyncLoad(clients, WINDOW);
    while (System.nanoTime() - flood.start < SECONDS.toNanos(seconds)) {
      flood.send(System.nanoTime());
    }
    return flood.drain();
  }

  /** At a fixed rate, each timed from when it was due. */
  static AsyncLoad paced(List<Supplier<TccPlan>> clients, double perSecond, int seconds)
      throws InterruptedException {
    AsyncLoad flood = new AsyncLoad(clients, Integer.MAX_VALUE);
    for (long i = 0; i < (long) (perSecond * seconds); i++) {
      long due = flood.start + (long) ((double) i * 1e9 / perSecond);
      while (due - System.nanoTime() > 0) {
        MILLISECONDS.sleep(1);
      }
      flood.send(due);
    }
    return flood.drain();
  }

  LoadGenerator.Result completed() {
    return new LoadGenerator.Result(completed, seconds);
  }

  LoadGenerator.Result refused() {
    return new LoadGenerator.Result(refused, seconds);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Each is counted when it ends.
  private void send(long due) throws InterruptedException {
    permits.acquire();
    turn = (turn + 1) % clients.size();
    clients.get(turn).get().runAsync().whenComplete((outcome, error) -> end(due, outcome, error));
  }

  private AsyncLoad drain() throws InterruptedException {
    permits.acquire(window);
    seconds = (double) (System.nanoTime() - start) / 1e9;
    if (unexpected.get() != null) {
      throw new IllegalStateException(
          "a transaction was neither finished nor refused: " + unexpected.get());
    }
    return this;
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
      unexpected.set(requireNonNullElse(outcome, cause));
    }
    permits.release();
  }
}
