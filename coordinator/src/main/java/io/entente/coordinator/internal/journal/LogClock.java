package io.entente.coordinator.internal.journal;

import io.entente.coordinator.internal.engine.Fact;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Compares the wall clock with the log's at a start, and stores the result. After a step back, the
 * log's time goes on from where it was. A step forward is a gap, in which history does not age.
 */
public final class LogClock {
  /** Nodes' clocks differ by less, and a restart takes less. */
  private static final long SMALL_STEP_MS = 60_000;

  private static final long LEAST_GAP_MS = 3_600_000;
  private static final long KEEP_MS = 600_000;

  private final Store store;
  private final Sink sink;
  private final long step;
  private Fact.Clock clock;

  public LogClock(Store store, Sink sink, long now) {
    this.store = store;
    this.sink = sink;
    LogReader log = new LogReader(store);
    Fact.Clock old = Fact.Clock.of(log);
    long seen = Math.max(old.seen(), log.lastBegan() / 1000);
    long passed = seen == 0 ? 0 : now + old.offsetMs() - seen;
    long offset = Math.abs(passed) > SMALL_STEP_MS ? Math.max(0, seen - now) : old.offsetMs();
    long gap = seen == 0 ? 0 : now + offset - seen;
    List<Fact.Clock.Era> eras = new ArrayList<>(old.eras());
    List<Fact.Clock.Gap> gaps = new ArrayList<>(old.gaps());
    if (offset != old.offsetMs()) {
      eras.add(new Fact.Clock.Era(log.lastBegan() + 1, offset));
    }
    if (gap > LEAST_GAP_MS) {
      gaps.add(new Fact.Clock.Gap(gap, now + offset));
    }
    step = passed < -SMALL_STEP_MS || passed > LEAST_GAP_MS ? passed : 0;
    clock = new Fact.Clock(old.seen(), eras, gaps);
    if (!clock.equals(old)) {
      write(now);
    }
  }

  /** By how much the wall clock has jumped since the log was last in use, or 0 if by little. */
  public long step() {
    return step;
  }

  /** Notes now and then that a server is running, so that an idle time is not taken for a gap. */
  public Fact.Clock keep(long now) {
    if (now + clock.offsetMs() - clock.seen() > KEEP_MS) {
      write(now);
    }
    return clock;
  }

  private void write(long now) {
    clock = new Fact.Clock(now + clock.offsetMs(), clock.eras(), clock.gaps());
    RocksJournal.write(store, sink, new Batch(List.of(), Map.of(clock.place(), clock)));
  }
}
