package io.entente.retry;

import io.entente.protocol.ErrorCode;
import io.entente.protocol.RetryPolicy;
import io.entente.protocol.internal.RefusalCodes;
import io.entente.sdk.CommittedException;
import io.entente.sdk.EntenteException;
import io.entente.sdk.Rejected;
import io.entente.sdk.RetryLater;
import io.entente.sdk.RolledBackException;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What all the calls of one {@link Retry} share. */
record RetrySettings(
    RetryPolicy policy,
    Predicate<Throwable> when,
    Duration hedgeAfter,
    int hedges,
    @Nullable RetryBudget budget,
    @Nullable CircuitBreaker breaker) {
  /** The user's predicate can narrow this, and never widen it to a business failure. */
  boolean isWorthRetrying(Throwable thrown) {
    Throwable error = unwrap(thrown);
    boolean settled =
        error instanceof Rejected
            || error instanceof CommittedException
            || error instanceof RolledBackException
            || (error instanceof EntenteException refused
                && !RefusalCodes.turnsAway(refused.code())
                && refused.code() != ErrorCode.CALL_FAILED
                && refused.code() != ErrorCode.UNAVAILABLE);
    boolean stopped =
        error instanceof InterruptedException
            || error instanceof CancellationException
            || error instanceof BreakerOpenException
            || error instanceof Error;
    return !settled && !stopped && (error instanceof RetryLater || when.test(error));
  }

  /** A failure is judged by its cause when it only comes through a future. */
  static Throwable unwrap(Throwable error) {
    return (error instanceof CompletionException || error instanceof ExecutionException)
            && error.getCause() != null
        ? unwrap(error.getCause())
        : error;
  }

  boolean affordsAnother() {
    return budget == null || budget.spend();
  }
}
