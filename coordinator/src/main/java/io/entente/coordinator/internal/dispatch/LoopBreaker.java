package io.entente.coordinator.internal.dispatch;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.entente.coordinator.internal.dispatch.policy.BreakerRule;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.message.Answer;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import java.time.Duration;

/**
 * Resilience4j's breaker on the loop's clock. It is never asked for a permission while it is open,
 * which is the only time that it would read its own.
 */
final class LoopBreaker {
  final BreakerRule rule;
  private final CircuitBreaker circuit;

  /** The library wants an exception for each failure, and looks at none. */
  private final Exception failure = RefusedException.invalid("a call has failed");

  private long changedAt;
  private long probedAt;

  LoopBreaker(BreakerRule rule) {
    this.rule = rule;
    circuit =
        CircuitBreaker.of(
            "entente",
            CircuitBreakerConfig.custom()
                .slidingWindow(
                    rule.window(),
                    rule.minimum(),
                    CircuitBreakerConfig.SlidingWindowType.COUNT_BASED)
                .failureRateThreshold((float) (100 * rule.failureRate()))
                .slowCallRateThreshold((float) (100 * rule.slowRate()))
                .slowCallDurationThreshold(
                    rule.slowAfterMs() == 0
                        ? Duration.ofDays(36_500)
                        : Duration.ofMillis(rule.slowAfterMs()))
                .permittedNumberOfCallsInHalfOpenState(rule.probes())
                .build());
  }

  boolean isClosed() {
    return circuit.getState() == CircuitBreaker.State.CLOSED;
  }

  /** Whether new work may go now. If it does, the caller must say that it was {@link #admitted}. */
  boolean admits(long now) {
    if (isClosed()) {
      return true;
    } else if (circuit.getState() == CircuitBreaker.State.OPEN) {
      if (now - changedAt < rule.cutOffMs()) {
        return false;
      }
      circuit.transitionToHalfOpenState();
      changedAt = now;
    }
    if (circuit.tryAcquirePermission()) {
      circuit.releasePermission();
      return true;
    }
    // A probe may never make its call, as when an earlier step of its saga is rejected.
    return now - probedAt >= rule.cutOffMs();
  }

  /** For how long it could have been probed, and has not been. */
  long idleMs(long now) {
    return now - Math.max(changedAt, probedAt) - rule.cutOffMs();
  }

  void admitted(long now) {
    if (circuit.getState() == CircuitBreaker.State.HALF_OPEN) {
      circuit.tryAcquirePermission();
      probedAt = now;
    }
  }

  /** Takes how a call ended, and returns whether that has cut off or restored. */
  boolean record(Answer.Verdict verdict, long startedAt, long now) {
    CircuitBreaker.State before = circuit.getState();
    if (startedAt < changedAt || before == CircuitBreaker.State.OPEN) {
      return false; // It tells of the time before.
    }
    switch (verdict) {
      case DONE -> circuit.onSuccess(now - startedAt, MILLISECONDS);
      case REJECTED, UNREADABLE -> {
        // The caller's doing, and so no measure of the service. To a probe it is a sign of life.
        if (before == CircuitBreaker.State.HALF_OPEN) {
          circuit.onSuccess(0, MILLISECONDS);
        }
      }
      case FAILED, HOPELESS, CONFLICT -> circuit.onError(now - startedAt, MILLISECONDS, failure);
    }
    changedAt = circuit.getState() == before ? changedAt : now;
    return isClosed() != (before == CircuitBreaker.State.CLOSED);
  }
}
