package io.entente.sdk.internal;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

/** Counts work in progress, so that a close can wait for it. */
public final class InProgressCounter {
  private int count;

  /** Counts one more, unless there are {@code limit} already. */
  public synchronized boolean enter(int limit) {
    if (count >= limit) {
      return false;
    }
    count++;
    return true;
  }

  public synchronized int count() {
    return count;
  }

  public synchronized void exit() {
    if (--count == 0) {
      notifyAll();
    }
  }

  /** Waits until nothing is in progress or {@link System#nanoTime} passes the deadline. */
  public synchronized boolean awaitIdle(long deadlineNanos) {
    try {
      while (count > 0 && deadlineNanos - System.nanoTime() > 0) {
        NANOSECONDS.timedWait(this, deadlineNanos - System.nanoTime());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return count == 0;
  }
}
