package io.entente.retry;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.entente.sdk.RetryLater;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One call through all its attempts. A round is an attempt with its hedges, and it has failed when
 * all of them have. No code of the user's runs under the lock.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Every path completes the result.
final class RetriedCall<T extends @Nullable Object> {
  private static final Logger LOG = LoggerFactory.getLogger(RetriedCall.class);

  private final RetrySettings settings;
  private final Supplier<? extends CompletionStage<T>> attempt;
  private final Executor later;
  private final CompletableFuture<T> result = new CompletableFuture<>();
  private final long start = System.nanoTime();
  private int failedRounds;
  private int running;
  private final List<CompletableFuture<T>> flying = new CopyOnWriteArrayList<>();
  private volatile @Nullable Throwable lastFailure;

  /** Takes the executor on which every attempt but the first starts. */
  RetriedCall(
      RetrySettings settings, Supplier<? extends CompletionStage<T>> attempt, Executor later) {
    this.settings = settings;
    this.attempt = attempt;
    this.later = later;
  }

  CompletableFuture<T> start() {
    result.whenComplete((value, error) -> flying.forEach(loser -> loser.cancel(true)));
    if (settings.budget() != null) {
      settings.budget().earn();
    }
    launch(0, 0);
    return result;
  }

  private void launch(int round, int hedge) {
    CircuitBreaker breaker = settings.breaker();
    synchronized (this) {
      if (result.isDone() || round != failedRounds || (hedge > 0 && !settings.affordsAnother())) {
        return;
      }
      running++;
    }
    if (breaker != null && !breaker.tryAcquirePermission()) {
      failed(new BreakerOpenException(lastFailure));
      return;
    }
    if (hedge < settings.hedges() && isInTime(settings.hedgeAfter())) {
      after(settings.hedgeAfter(), () -> hedge(round, hedge + 1));
    }
    long began = System.nanoTime();
    CompletableFuture<T> flight = begin();
    flying.add(flight);
    flight.whenComplete(
        (value, error) -> {
          guarded(
              () ->
                  landed(
                      value,
                      error instanceof CompletionException && error.getCause() != null
                          ? error.getCause()
                          : error,
                      System.nanoTime() - began));
        });
    if (result.isDone()) {
      flight.cancel(true);
    }
  }

  private boolean isInTime(Duration wait) {
    return settings
        .policy()
        .timeLimit()
        .map(limit -> wait.plusNanos(System.nanoTime() - start).compareTo(limit) < 0)
        .orElse(true);
  }

  private void hedge(int round, int number) {
    try {
      later.execute(() -> launch(round, number));
    } catch (RejectedExecutionException e) {
      LOG.debug("a hedge is skipped, since the executor has no room", e);
    }
  }

  private CompletableFuture<T> begin() {
    try {
      return attempt.get().toCompletableFuture();
    } catch (RuntimeException | Error e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  private void landed(T value, @Nullable Throwable error, long nanos) {
    boolean retryable = false;
    try {
      retryable = error != null && settings.isWorthRetrying(error);
    } finally {
      tellBreaker(error, retryable, nanos);
    }
    if (error == null) {
      result.complete(value);
    } else if (retryable) {
      lastFailure = error;
      failed(error);
    } else {
      result.completeExceptionally(error);
    }
  }

  /** A business failure or a cancelled hedge says nothing about the other side's health. */
  private void tellBreaker(@Nullable Throwable error, boolean retryable, long nanos) {
    CircuitBreaker breaker = settings.breaker();
    if (breaker == null) {
      return;
    }
    if (error == null) {
      breaker.onSuccess(nanos, NANOSECONDS);
    } else if (retryable) {
      breaker.onError(nanos, NANOSECONDS, error);
    } else {
      breaker.releasePermission();
    }
  }

  private void failed(Throwable error) {
    int round;
    synchronized (this) {
      if (--running > 0) {
        return;
      }
      round = ++failedRounds;
      flying.clear();
    }
    Optional<Duration> wait =
        settings
            .policy()
            .next(
                round,
                Duration.ofNanos(System.nanoTime() - start),
                RetrySettings.unwrap(error) instanceof RetryLater asked
                    ? asked.delay()
                    : Duration.ZERO,
                ThreadLocalRandom.current());
    if (wait.isEmpty() || error instanceof BreakerOpenException || !settings.affordsAnother()) {
      result.completeExceptionally(error);
    } else {
      after(wait.get(), () -> later.execute(() -> launch(round, 0)));
    }
  }

  private void after(Duration wait, Runnable task) {
    CompletableFuture.delayedExecutor(wait.toMillis(), MILLISECONDS, Runnable::run)
        .execute(
            () ->
                guarded(
                    () -> {
                      if (!result.isDone()) {
                        task.run();
                      }
                    }));
  }

  /** A predicate that throws, or an executor that refuses, ends the call and does not hang it. */
  private void guarded(Runnable step) {
    try {
      step.run();
    } catch (RuntimeException | Error e) {
      result.completeExceptionally(e);
    }
  }
}
