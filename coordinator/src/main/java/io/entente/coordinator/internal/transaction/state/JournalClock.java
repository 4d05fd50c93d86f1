package io.entente.coordinator.internal.transaction.state;

import java.util.List;
import java.util.stream.Stream;

/**
 * The log's own time, which never goes back. A transaction's {@code began} is that time in
 * microseconds.
 *
 * @param seen the latest such time at which a server is known to have run
 * @param eras oldest first, and never empty
 * @param gaps the times that no server has seen pass, oldest first
 */
public record JournalClock(long seen, List<Era> eras, List<Gap> gaps) implements Fact {
  /** Nodes' clocks differ by less, and a restart takes less. */
  private static final long SMALL_STEP_MS = 60_000;

  private static final long LEAST_GAP_MS = 3_600_000;

  /** From one {@code began} on, the log's time is so far ahead of the wall clock's. */
  public record Era(long from, long offsetMs) {}

  /** A stretch of the log's time, and where it ends. */
  public record Gap(long lengthMs, long end) {}

  public static JournalClock of(DurableState state) {
    return state.fact(CLOCK) instanceof JournalClock stored
        ? stored
        : new JournalClock(0, List.of(new Era(0, 0)), List.of());
  }

  @Override
  public String place() {
    return CLOCK;
  }

  public long offsetMs() {
    return eras.get(eras.size() - 1).offsetMs;
  }

  /** By how much a wall time lies from the last that was seen, or 0 if by little. */
  public long stepTo(long now, long lastBegan) {
    long last = Math.max(seen, lastBegan / 1000);
    long passed = last == 0 ? 0 : now + offsetMs() - last;
    return passed < -SMALL_STEP_MS || passed > LEAST_GAP_MS ? passed : 0;
  }

  /** For a start at a wall time. After a step back it goes on from where it was. */
  public JournalClock startedAt(long now, long lastBegan) {
    long last = Math.max(seen, lastBegan / 1000);
    long offset =
        Math.abs(now + offsetMs() - last) > SMALL_STEP_MS ? Math.max(0, last - now) : offsetMs();
    long gap = last == 0 ? 0 : now + offset - last;
    return new JournalClock(
        now + offset,
        offset == offsetMs() ? eras : with(eras, new Era(lastBegan + 1, offset)),
        gap > LEAST_GAP_MS ? with(gaps, new Gap(gap, now + offset)) : gaps);
  }

  private static <T> List<T> with(List<T> list, T more) {
    return Stream.concat(list.stream(), Stream.of(more)).toList();
  }

  public JournalClock seenAt(long now) {
    return new JournalClock(now + offsetMs(), eras, gaps);
  }

  /**
   * The log's time of a transaction's end. If the wall clock has stepped since it began, this is
   * the latest that its wall time can mean.
   */
  public long endOf(long began, long finishedAt, long now) {
    long end = began / 1000;
    for (int i = eras.size() - 1; i >= 0; i--) {
      long time = finishedAt + eras.get(i).offsetMs;
      if (eras.get(i).from <= began) {
        // By its own era it would end in the future, so it has ended in a later one.
        boolean endedLater = end > began / 1000 && time > now + offsetMs() + LEAST_GAP_MS;
        return endedLater ? end : Math.max(end, Math.min(time, now + offsetMs()));
      } else if (time <= now + offsetMs()) {
        end = Math.max(end, time);
      }
    }
    return end;
  }

  /** The log's time that lies so long before a wall time, not counting the gaps. */
  public long before(long now, long millis) {
    long time = now + offsetMs() - millis;
    for (int i = gaps.size() - 1; i >= 0 && time < gaps.get(i).end; i--) {
      time -= gaps.get(i).lengthMs;
    }
    return time;
  }
}
