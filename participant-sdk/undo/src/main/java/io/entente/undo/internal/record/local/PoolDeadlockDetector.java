package io.entente.undo.internal.record.local;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Those who wait for a connection while others wait for their locks. A pool that is full of such
 * others is a deadlock that the coordinator cannot see, so they give way. While their number still
 * reaches new heights, the pool is not full: it is opening connections.
 */
public final class PoolDeadlockDetector {
  private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final LongSupplier nanos;
  private final Map<Thread, Long> since = new ConcurrentHashMap<>();
  private int lockWaiters;
  private int mostLockWaiters;
  private long grewAt;

  public PoolDeadlockDetector(LongSupplier nanos) {
    this.nanos = nanos;
  }

  public void begin() {
    since.put(Thread.currentThread(), nanos.getAsLong());
  }

  public void end() {
    since.remove(Thread.currentThread());
  }

  /** Returns the time. */
  synchronized long beginLockWait() {
    long now = nanos.getAsLong();
    if (++lockWaiters > mostLockWaiters) {
      mostLockWaiters = lockWaiters;
      grewAt = now;
    }
    return now;
  }

  synchronized void endLockWait() {
    if (--lockWaiters == 0) {
      mostLockWaiters = 0;
    }
  }

  /** Whether one of them, and a waiter since this time, have both waited long on a full pool. */
  synchronized boolean outweighs(long waitingSince) {
    long limit = nanos.getAsLong() - PATIENCE_NANOS;
    return waitingSince - limit < 0
        && grewAt - limit < 0
        && since.values().stream().anyMatch(start -> start - limit < 0);
  }
}
