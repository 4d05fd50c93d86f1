package io.entente.benchmark;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.entente.benchmark.load.Load;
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
final class Flood {
  private static final int WINDOW = 512;

  private final Histogram completed = Load.histogram();
  private final Histogram refused = Load.histogram();
  private final AtomicReference<@Nullable Object> surprise = new AtomicReference<>();
  private final long start = System.nanoTime();
  private final List<Supplier<TccPlan>> clients;
  private final int window;
  private final Semaphore room;
  private int turn;
  private double seconds;

  private Flood(List<Supplier<TccPlan>> clients, int window) {
    this.clients = clients;
    this.window = window;
    room = new Semaphore(window);
  }

  /** As fast as they finish, with too few in flight for any to be refused. */
  static Flood windowed(List<Supplier<TccPlan>> clients, int seconds) throws InterruptedException {
    Flood flood = new Flood(clients, WINDOW);
    while (System.nanoTime() - flood.start < SECONDS.toNanos(seconds)) {
      flood.send(System.nanoTime());
    }
    return flood.drain();
  }

  /** At a fixed rate, each timed from when it was due. */
  static Flood paced(List<Supplier<TccPlan>> clients, double perSecond, int seconds)
      throws InterruptedException {
    Flood flood = new Flood(clients, Integer.MAX_VALUE);
    for (long i = 0; i < (long) (perSecond * seconds); i++) {
      long due = flood.start + (long) ((double) i * 1e9 / perSecond);
      while (due - System.nanoTime() > 0) {
        MILLISECONDS.sleep(1);
      }
      flood.send(due);
    }
    return flood.drain();
  }

  Load.Result completed() {
    return new Load.Result(completed, seconds);
  }

  Load.Result refused() {
    return new Load.Result(refused, seconds);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Each is counted when it ends.
  private void send(long due) throws InterruptedException {
    room.acquire();
    turn = (turn + 1) % clients.size();
    clients.get(turn).get().runAsync().whenComplete((outcome, error) -> end(due, outcome, error));
  }

  private Flood drain() throws InterruptedException {
    room.acquire(window);
    seconds = (double) (System.nanoTime() - start) / 1e9;
    if (surprise.get() != null) {
      throw new IllegalStateException(
          "a transaction was neither finished nor refused: " + surprise.get());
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
      surprise.set(requireNonNullElse(outcome, cause));
    }
    room.release();
  }
}
