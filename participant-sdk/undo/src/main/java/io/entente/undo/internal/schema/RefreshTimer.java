package io.entente.undo.internal.schema;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * When something that was read from the database must be read again. One thread does so, and the
 * others use the old reading for a moment longer.
 */
final class RefreshTimer {
  private static final long GRACE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  private final long at;
  private final AtomicBoolean claimed = new AtomicBoolean();

  RefreshTimer(long inNanos) {
    at = System.nanoTime() + inNanos;
  }

  boolean hasPassed() {
    return System.nanoTime() - at > (claimed.get() ? GRACE_NANOS : 0);
  }

  /** Whether this thread must read it again. */
  boolean claim() {
    long late = System.nanoTime() - at;
    return late > 0 && (!claimed.getAndSet(true) || late > GRACE_NANOS);
  }
}
