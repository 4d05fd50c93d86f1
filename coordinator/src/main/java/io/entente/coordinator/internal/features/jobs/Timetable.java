package io.entente.coordinator.internal.features.jobs;

/** The times at which a job is due, in epoch milliseconds. */
interface Timetable {
  long NEVER = Long.MAX_VALUE;

  /** The first due time after this one, or {@link #NEVER}. */
  long next(long after);

  /**
   * The multiples of an interval, counted from the epoch, so that no restart or edit shifts them.
   */
  static Timetable every(long intervalMs) {
    return after -> (Math.floorDiv(after, intervalMs) + 1) * intervalMs;
  }

  /**
   * Where to go on from, so that at most {@code keep} times are due by now: {@code after} itself,
   * or else the latest time to leave out. It costs the same however many have been missed.
   */
  default long catchUpFrom(long after, long now, int keep) {
    if (!hasMoreThan(keep, after, now)) {
      return after;
    }
    long tooEarly = after;
    long lateEnough = now;
    while (lateEnough - tooEarly > 1) {
      long middle = tooEarly + (lateEnough - tooEarly) / 2;
      if (hasMoreThan(keep, middle, now)) {
        tooEarly = middle;
      } else {
        lateEnough = middle;
      }
    }
    return lateEnough;
  }

  private boolean hasMoreThan(int count, long after, long now) {
    long time = after;
    for (int i = 0; i <= count && time <= now; i++) {
      time = next(time);
    }
    return time <= now;
  }
}
