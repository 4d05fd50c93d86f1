package io.entente.undo.internal.record;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/**
 * Those who wait for a connection while others wait for their locks. A pool that is full of such
 * others is a deadlock that the coordinator cannot see, so they give way.
 */
public final class Demand {
  private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final Map<Thread, Long> since = new ConcurrentHashMap<>();

  public void begin() {
    since.put(Thread.currentThread(), System.nanoTime());
  }

  public void end() {
    since.remove(Thread.currentThread());
  }

  /** Whether one of them, and a waiter since this time, have both waited long. */
  boolean outweighs(long waitingSince) {
    long limit = System.nanoTime() - PATIENCE_NANOS;
    return waitingSince - limit < 0 && since.values().stream().anyMatch(start -> start - limit < 0);
  }
}
