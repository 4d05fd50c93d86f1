package io.entente.retry;

import static java.util.Objects.requireNonNull;

import io.entente.protocol.RetryPolicy;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Retries calls that are safe to repeat. Make one for each thing that you call and share it between
 * threads: its calls share its budget and its breaker.
 *
 * <p>A {@link io.entente.sdk.Rejected}, a {@link io.entente.sdk.RolledBackException}, a refusal
 * that would come again, an interrupt and an {@link Error} are never retried. A {@link
 * io.entente.sdk.RetryLater} sets the next wait. A call that gives up ends with its last failure.
 */
public final class Retry {
  private final RetrySettings settings;
  private final Executor executor;

  /**
   * A blocking call.
   *
   * @param <T> what it returns
   * @param <X> what it throws
   */
  @FunctionalInterface
  public interface Work<T extends @Nullable Object, X extends Exception> {
    /** Makes one attempt. */
    T run() throws X;
  }

  private Retry(RetrySettings settings, Executor executor) {
    this.settings = settings;
    this.executor = executor;
  }

  /** Retries by this policy, with no hedging, budget or breaker. */
  public static Retry of(RetryPolicy policy) {
    return builder(policy).build();
  }

  /** Like {@link #of}, with options. */
  public static Builder builder(RetryPolicy policy) {
    return new Builder(requireNonNull(policy, "policy"));
  }

  /**
   * Calls until an attempt succeeds. Attempts run in this thread; with hedging they run on the
   * executor, and the losers are interrupted.
   *
   * @throws BreakerOpenException if the breaker allows no attempt
   */
  @SuppressWarnings({
    "unchecked",
    "FutureReturnValueIgnored"
  }) // An attempt's only checked exception is X.
  public <T extends @Nullable Object, X extends Exception> T call(Work<T, X> attempt)
      throws X, InterruptedException {
    BlockingQueue<Runnable> inbox = new LinkedBlockingQueue<>();
    Executor where = settings.hedges() == 0 ? Runnable::run : executor;
    CompletableFuture<T> result =
        new RetriedCall<T>(settings, () -> begin(attempt, where), inbox::add).start();
    result.whenComplete((value, error) -> inbox.add(() -> {}));
    try {
      while (!result.isDone()) {
        inbox.take().run();
      }
      // Not through get(), which would unwrap an attempt's own CompletionException.
      Throwable failure = result.handle((value, error) -> error).join();
      if (failure instanceof Error error) {
        throw error;
      } else if (failure != null) {
        throw (X) failure;
      }
      return result.join();
    } finally {
      result.cancel(true);
    }
  }

  /**
   * Like {@link #call}, without waiting. The first attempt starts in this thread. Cancelling the
   * future stops the retries and cancels the attempts.
   */
  public <T extends @Nullable Object> CompletableFuture<T> callAsync(
      Supplier<? extends CompletionStage<T>> attempt) {
    return new RetriedCall<T>(settings, attempt, executor).start();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // It only passes a cancellation on.
  private static <T extends @Nullable Object> CompletableFuture<T> begin(
      Work<T, ?> attempt, Executor where) {
    CompletableFuture<T> answer = new CompletableFuture<>();
    FutureTask<Boolean> task =
        new FutureTask<>(
            () -> {
              try {
                return answer.complete(attempt.run());
              } catch (Exception | Error e) {
                return answer.completeExceptionally(new CompletionException(e));
              }
            });
    where.execute(task);
    answer.whenComplete((value, error) -> task.cancel(answer.isCancelled()));
    return answer;
  }

  /** The options. One that makes no sense is refused with {@link IllegalArgumentException}. */
  public static final class Builder {
    private final RetryPolicy policy;
    private Predicate<Throwable> when = error -> true;
    private Duration hedgeAfter = Duration.ZERO;
    private int hedges;
    private double share;
    private int reserve;
    private @Nullable CircuitBreakerConfig breaker;
    private @Nullable Executor executor;

    private Builder(RetryPolicy policy) {
      this.policy = policy;
    }

    /**
     * Retries only these failures. The others end the call, and the breaker does not count them.
     */
    public Builder when(Predicate<Throwable> worthRetrying) {
      when = requireNonNull(worthRetrying, "worthRetrying");
      return this;
    }

    /**
     * Starts up to this many more copies of an attempt, one after each such silence. The first
     * success wins, and so does a failure that is not retried. The policy counts an attempt and its
     * copies as one.
     */
    public Builder hedge(Duration after, int copies) {
      require(
          isWait(after) && copies >= 1 && copies <= 10,
          "hedge takes a wait from 1ms to 365d, and 1 to 10 copies");
      hedgeAfter = after;
      hedges = copies;
      return this;
    }

    /**
     * Limits retries and hedges to a share of all calls, such as 0.1, beyond a reserve of this
     * many.
     */
    public Builder budget(double shareOfCalls, int reserved) {
      require(
          shareOfCalls > 0 && shareOfCalls <= 100 && reserved >= 1,
          "a budget takes a share above 0 and up to 100, and a reserve of at least 1");
      share = shareOfCalls;
      reserve = reserved;
      return this;
    }

    /**
     * Makes no attempts for a pause once this share of the latest {@code window} have failed. After
     * it, one probe decides.
     */
    public Builder breaker(double failureShare, int window, Duration pause) {
      require(
          failureShare >= 0.01
              && failureShare <= 1
              && window >= 1
              && window <= 100_000
              && isWait(pause),
          "a breaker takes a share from 0.01 to 1, a window from 1 to 100000, and a pause from 1ms"
              + " to 365d");
      breaker =
          CircuitBreakerConfig.custom()
              .failureRateThreshold((float) (failureShare * 100))
              .slidingWindowSize(window)
              .minimumNumberOfCalls(window)
              .waitDurationInOpenState(pause)
              .permittedNumberOfCallsInHalfOpenState(1)
              .slowCallDurationThreshold(Duration.ofDays(365))
              .build();
      return this;
    }

    /**
     * Where asynchronous retries start and hedged blocking attempts run. Default: daemon threads,
     * made as needed.
     */
    public Builder executor(Executor threads) {
      executor = requireNonNull(threads, "threads");
      return this;
    }

    /** Makes a retry with a budget and a breaker of its own. It needs no closing. */
    public Retry build() {
      return new Retry(
          new RetrySettings(
              policy,
              when,
              hedgeAfter,
              hedges,
              reserve == 0 ? null : new RetryBudget(share, reserve),
              breaker == null ? null : CircuitBreaker.of("retry", breaker)),
          executor != null
              ? executor
              : Executors.newCachedThreadPool(new DefaultThreadFactory("entente-retry", true)));
    }

    private static boolean isWait(Duration wait) {
      return wait.compareTo(Duration.ofMillis(1)) >= 0 && wait.compareTo(Duration.ofDays(365)) <= 0;
    }

    private static void require(boolean holds, String otherwise) {
      if (!holds) {
        throw new IllegalArgumentException(otherwise);
      }
    }
  }
}
