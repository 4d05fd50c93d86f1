package io.entente.coordinator.internal.transaction.engine;

import java.util.TreeMap;
import java.util.function.LongConsumer;

/** Work that is due later, on the owner's clock. Ties run in the order in which they were set. */
public final class Timers {
  /**
   * The timers of each millisecond form a ring around a head that is not a timer. Nearly all are
   * cancelled, and that then needs no search.
   */
  private final TreeMap<Long, Timer> heads = new TreeMap<>();

  /** No timer is due before this. */
  private long soonest = Long.MAX_VALUE;

  /** One piece of waiting work. */
  public final class Timer {
    private final long due;
    private final LongConsumer action;
    private Timer previous = this;
    private Timer next = this;

    private Timer(long due, LongConsumer action) {
      this.due = due;
      this.action = action;
    }

    /** Does nothing to one that has run, or has been cancelled. */
    public void cancel() {
      if (next == this) {
        return;
      }
      if (next == previous) {
        heads.remove(due);
      }
      previous.next = next;
      next.previous = previous;
      previous = this;
      next = this;
    }
  }

  /** Sets a timer. Its action gets the time at which it runs. */
  public Timer at(long due, LongConsumer action) {
    Timer timer = new Timer(due, action);
    Timer head = heads.computeIfAbsent(due, key -> new Timer(key, now -> {}));
    timer.previous = head.previous;
    timer.next = head;
    head.previous.next = timer;
    head.previous = timer;
    soonest = Math.min(soonest, due);
    return timer;
  }

  public void runDue(long now) {
    while (soonest <= now && !heads.isEmpty()) {
      Timer first = heads.firstEntry().getValue().next;
      soonest = first.due;
      if (first.due <= now) {
        first.cancel();
        first.action.accept(now);
      }
    }
  }
}
