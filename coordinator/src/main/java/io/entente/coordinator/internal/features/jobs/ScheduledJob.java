package io.entente.coordinator.internal.features.jobs;

import io.entente.coordinator.internal.transaction.engine.Timers;
import io.entente.coordinator.internal.transaction.state.Fact;
import io.entente.coordinator.internal.transaction.state.Principal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One job: what was saved, how far it has come, and what it is waiting for. */
final class ScheduledJob {
  /** Nodes' clocks differ by less, and a job waits such a step out. */
  private static final long SMALL_STEP_MS = 60_000;

  final Fact.Job stored;
  final JobDefinition definition;
  Fact.JobClock clock;
  long nextAt;
  @Nullable String holdUp;
  Timers.@Nullable Timer alarm;

  ScheduledJob(Fact.Job stored, JobDefinition definition, Fact.JobClock clock) {
    this.stored = stored;
    this.definition = definition;
    this.clock = clock;
  }

  Timetable times() {
    List<Fact.JobClock.Stretch> closed = new ArrayList<>(clock.spent());
    closed.add(new Fact.JobClock.Stretch(clock.pausedAt(), clock.resumedAt()));
    closed.sort(Comparator.comparingLong(Fact.JobClock.Stretch::from));
    Timetable all = definition.timetable;
    return after -> {
      long time = all.next(after);
      for (Fact.JobClock.Stretch each : closed) {
        time = time > each.from() && time <= each.to() ? all.next(each.to()) : time;
      }
      return time;
    };
  }

  /**
   * Its clock, after any large step of the wall clock. It follows a step back. If the wall clock
   * then returns, the job goes on from where it was, and does not take the time between for missed.
   */
  Fact.JobClock corrected(long now) {
    if (clock.latestSeen() > now + SMALL_STEP_MS) {
      return clock.rewound(now);
    }
    long former = clock.rewoundFrom();
    return clock.after() < former && former <= now ? skippingUpTo(former).past(former) : clock;
  }

  /** Its clock, with the times that are due by now recorded as skipped. */
  Fact.JobClock skippingToNow(long now) {
    return skippingUpTo(clock.paused() ? clock.pausedAt() : now).past(now);
  }

  /**
   * Its clock, paused. That holds one pause, so times that still wait from before an earlier one
   * go.
   */
  Fact.JobClock pausing(long now) {
    return skippingUpTo(Math.min(now, clock.resumedAt())).past(clock.resumedAt()).pausedFrom(now);
  }

  private Fact.JobClock skippingUpTo(long time) {
    long last = times().catchUpFrom(clock.after(), time, 0);
    return last > clock.after() ? clock.skipping(last) : clock;
  }

  void cancelAlarm() {
    if (alarm != null) {
      alarm.cancel();
    }
  }

  JobViews.Job view(Principal who) {
    boolean edits =
        definition.isCoveredBy(who, Principal.Role.OPERATOR)
            && definition.isCoveredBy(who, Principal.Role.CALLER);
    return new JobViews.Job(
        stored.name(),
        stored.version(),
        Instant.ofEpochMilli(stored.at()),
        stored.by(),
        clock.paused(),
        nextAt == Timetable.NEVER ? null : Instant.ofEpochMilli(nextAt),
        clock.skipped() == 0 ? null : Instant.ofEpochMilli(clock.skipped()),
        holdUp,
        edits ? definition.content : definition.shown,
        null);
  }
}
