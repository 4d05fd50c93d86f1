package io.entente.coordinator.internal.transaction.engine;

import io.entente.protocol.RetryPolicy;
import io.entente.protocol.internal.plan.Limits;

/**
 * The settings of the engine and the dispatcher.
 *
 * @param timeoutMs the time until the decision, for plans that give none
 * @param stuckAfterMs how long a wait with no deadline may take before the transaction is flagged
 * @param maxOpenBytes the memory that open transactions may take, by the engine's estimate
 * @param httpWindow the calls in flight to one origin before the decision, and as many after it
 * @param maxQueued the forward calls that may wait at a target that is not keeping up
 */
public record EngineSettings(
    Limits limits,
    RetryPolicy retry,
    long timeoutMs,
    long stuckAfterMs,
    int maxOpen,
    long maxOpenBytes,
    long callTimeoutMs,
    int httpWindow,
    int maxQueued) {
  /** What work that has been accepted may grow to. */
  long hardOpenBytes() {
    return maxOpenBytes / 2 * 3;
  }
}
