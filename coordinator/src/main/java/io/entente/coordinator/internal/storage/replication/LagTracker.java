package io.entente.coordinator.internal.storage.replication;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

/**
 * For how long a member has been behind, and for how long it has not moved. One thread calls it.
 */
final class LagTracker {
  /** A member that moves may be behind for this many times the grace of one that does not. */
  private static final int SLOW = 40;

  private long inStepAt = System.nanoTime();
  private long movedAt = inStepAt;
  private long position;

  void inStep() {
    inStepAt = System.nanoTime();
    movedAt = inStepAt;
  }

  /** Takes a number that changes whenever the member gets anything. */
  void at(long now) {
    if (now != position) {
      position = now;
      movedAt = System.nanoTime();
    }
  }

  long behindMs() {
    return NANOSECONDS.toMillis(System.nanoTime() - inStepAt);
  }

  boolean isStuck(long graceMs) {
    return NANOSECONDS.toMillis(System.nanoTime() - movedAt) > graceMs;
  }

  boolean isTooSlow(long graceMs) {
    return behindMs() / SLOW > graceMs;
  }
}
