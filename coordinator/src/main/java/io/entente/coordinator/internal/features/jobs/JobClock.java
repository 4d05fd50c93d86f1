package io.entente.coordinator.internal.features.jobs;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.entente.coordinator.internal.transaction.state.Fact;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * How far a job has come. It is written with the first record of each run that falls due.
 *
 * @param after no time up to this starts a run any more
 * @param skipped the latest due time that a policy has left without a run, or 0
 * @param pausedAt the times from here to {@code resumedAt} have no runs, while earlier ones may
 *     still wait
 * @param spent the stretches in which runs may have started, in order; none stands for all time up
 *     to {@code after}
 * @param rewoundFrom where it stood when the clock was last found to have gone back, or 0
 */
@Fact.Tag(8)
public record JobClock(
    String name,
    long after,
    long skipped,
    boolean paused,
    long pausedAt,
    long resumedAt,
    @JsonInclude(JsonInclude.Include.NON_EMPTY)
        @JsonSetter(nulls = Nulls.AS_EMPTY, contentNulls = Nulls.FAIL)
        List<Stretch> spent,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) long rewoundFrom)
    implements Fact {
  public static final String PREFIX = "job-clock/";

  private static final int MAX_STRETCHES = 8;

  /** The times after {@code from} and up to {@code to}. */
  public record Stretch(long from, long to) {}

  /** That of a job that has never run. */
  public static JobClock first(String name, long now) {
    return new JobClock(name, now, 0, false, 0, 0, List.of(new Stretch(0, 0)), 0);
  }

  @Override
  public String place() {
    return PREFIX + name;
  }

  public JobClock pausedFrom(long time) {
    return new JobClock(name, after, skipped, true, time, 0, spent, rewoundFrom);
  }

  public JobClock resumed(long now) {
    return new JobClock(name, after, skipped, false, pausedAt, now, spent, rewoundFrom);
  }

  /** That of a deleted job's successor. */
  public JobClock inherited(long now) {
    return new JobClock(name, after, 0, false, 0, 0, spent, rewoundFrom).past(now);
  }

  /** A job may have run since the backup. */
  public JobClock restored(long now) {
    return spending(after, Math.max(after, now)).pausedFrom(after);
  }

  /** It does not go back. */
  public JobClock past(long time) {
    return new JobClock(
        name,
        Math.max(after, time),
        skipped,
        paused,
        pausedAt,
        resumedAt,
        stretches(),
        rewoundFrom);
  }

  public JobClock skipping(long dueAt) {
    return new JobClock(
        name, Math.max(after, dueAt), dueAt, paused, pausedAt, resumedAt, stretches(), rewoundFrom);
  }

  public JobClock ran(long dueAt) {
    boolean goesOn = stretches().stream().anyMatch(each -> each.to == after);
    return spending(goesOn ? after : dueAt - 1, dueAt).past(dueAt);
  }

  /** The latest time of the wall clock that it has seen. */
  public long latestSeen() {
    return Math.max(after, Math.max(pausedAt, resumedAt));
  }

  /** Goes back to now. The times that have had their runs stay spent. */
  public JobClock rewound(long now) {
    return new JobClock(
        name,
        Math.min(after, now),
        skipped > now ? 0 : skipped,
        paused,
        Math.min(pausedAt, now),
        Math.min(resumedAt, now),
        stretches(),
        latestSeen());
  }

  private List<Stretch> stretches() {
    return spent.isEmpty() ? List.of(new Stretch(0, after)) : spent;
  }

  /** Joins the stretches that touch and, while there are too many, the two that are closest. */
  private JobClock spending(long from, long to) {
    List<Stretch> all = new ArrayList<>(stretches());
    all.add(new Stretch(from, to));
    all.sort(Comparator.comparingLong(Stretch::from));
    while (all.size() > 1) {
      int closest =
          IntStream.range(1, all.size())
              .boxed()
              .min(Comparator.comparingLong(i -> all.get(i).from - all.get(i - 1).to))
              .orElseThrow();
      Stretch earlier = all.get(closest - 1);
      if (all.get(closest).from > earlier.to && all.size() <= MAX_STRETCHES) {
        break;
      }
      all.set(closest - 1, new Stretch(earlier.from, Math.max(earlier.to, all.remove(closest).to)));
    }
    return new JobClock(
        name, after, skipped, paused, pausedAt, resumedAt, List.copyOf(all), rewoundFrom);
  }
}
