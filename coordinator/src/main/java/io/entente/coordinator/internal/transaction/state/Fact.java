package io.entente.coordinator.internal.transaction.state;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.plan.SequenceKind;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Durable state outside transactions. A fact replaces the one before it under its key. */
public sealed interface Fact
    permits ResourceBinding,
        Fact.Sequence,
        Fact.Draw,
        Fact.Worker,
        Fact.Revision,
        Fact.Head,
        Fact.Job,
        Fact.JobClock,
        Fact.Identity,
        JournalClock,
        Fact.Restore {
  String BINDINGS = "binding/";
  String SEQUENCES = "sequence/";
  String DRAWS = "draw/";
  String WORKERS = "worker/";
  String HEADS = "head/";
  String JOBS = "job/";
  String JOB_CLOCKS = "job-clock/";
  String IDENTITY = "identity";
  String CLOCK = "clock";
  String RESTORE = "restore";

  String place();

  /**
   * A sequence. Component names, here and below, are the stored format.
   *
   * @param held whether it came from a backup, so that numbers from {@code next} on may be in use
   */
  record Sequence(String name, SequenceKind kind, long start, long next, boolean held)
      implements Fact {
    @Override
    public String place() {
      return SEQUENCES + name;
    }

    public Sequence at(long value, boolean hold) {
      return new Sequence(name, kind, start, value, hold);
    }
  }

  /** The number that a key has drawn. It is kept for ever. */
  record Draw(String sequence, String key, long value) implements Fact {
    public static String place(String sequence, String key) {
      return DRAWS + sequence + "/" + key;
    }

    @Override
    public String place() {
      return place(sequence, key);
    }
  }

  /**
   * One version of a document that operators keep, counted from 1. It is kept for ever.
   *
   * @param restores the version whose content a rollback has brought back
   */
  record Revision(
      String subject,
      long version,
      long at,
      String by,
      String note,
      @Nullable Long restores,
      Json content)
      implements Fact {
    public static final String RULES = "rules";

    /** The start of an application's subject. */
    public static final String CONFIG = "config/";

    /** Null if there is no such version. */
    public static @Nullable Revision find(DurableState state, String subject, long version) {
      return (Revision) state.fact(place(subject, version));
    }

    /** Null if the subject has none. */
    public static @Nullable Revision latest(DurableState state, String subject) {
      Head head = (Head) state.fact(HEADS + subject);
      return head == null ? null : requireNonNull(find(state, subject, head.version));
    }

    private static String place(String subject, long version) {
      return "revision/" + subject + "/" + version;
    }

    @Override
    public String place() {
      return place(subject, version);
    }
  }

  /** The latest version of a subject. */
  record Head(String subject, long version) implements Fact {
    @Override
    public String place() {
      return HEADS + subject;
    }
  }

  /**
   * A job as it was last saved.
   *
   * @param definition its JSON document, or null once it has been deleted
   * @param owner the name of the token that saved it, which its runs belong to
   */
  record Job(
      String name,
      long version,
      long at,
      String by,
      @Nullable String owner,
      @Nullable Json definition)
      implements Fact {
    @Override
    public String place() {
      return JOBS + name;
    }
  }

  /**
   * How far a job has come. It is written with the first record of each run that falls due.
   *
   * @param after no time up to this starts a run any more
   * @param skipped the latest due time that a policy has left without a run, or 0
   * @param pausedAt the times from here to {@code resumedAt} have no runs, while earlier ones may
   *     still wait
   * @param spent the stretches in which runs may have started, in order; none stands for all time
   *     up to {@code after}
   * @param rewoundFrom where it stood when the clock was last found to have gone back, or 0
   */
  record JobClock(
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
    private static final int MAX_STRETCHES = 8;

    /** The times after {@code from} and up to {@code to}. */
    public record Stretch(long from, long to) {}

    /** That of a job that has never run. */
    public static JobClock first(String name, long now) {
      return new JobClock(name, now, 0, false, 0, 0, List.of(new Stretch(0, 0)), 0);
    }

    @Override
    public String place() {
      return JOB_CLOCKS + name;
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
          name,
          Math.max(after, dueAt),
          dueAt,
          paused,
          pausedAt,
          resumedAt,
          stretches(),
          rewoundFrom);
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
        all.set(
            closest - 1, new Stretch(earlier.from, Math.max(earlier.to, all.remove(closest).to)));
      }
      return new JobClock(
          name, after, skipped, paused, pausedAt, resumedAt, List.copyOf(all), rewoundFrom);
    }
  }

  /** What tells this log from any other. It is written once, and backups and members share it. */
  record Identity(String id) implements Fact {
    @Override
    public String place() {
      return IDENTITY;
    }
  }

  /**
   * The latest restore of this log from a backup.
   *
   * @param watermark the backup's, so that what it has missed began no earlier
   * @param settledAt when an operator said that all of that has been settled, or 0
   */
  record Restore(long at, long watermark, long settledAt) implements Fact {
    /** Null unless the log has been restored, and that has not been settled. */
    public static @Nullable Restore unsettled(DurableState state) {
      return state.fact(RESTORE) instanceof Restore restore && restore.settledAt == 0
          ? restore
          : null;
    }

    @Override
    public String place() {
      return RESTORE;
    }
  }

  /** The timestamps below {@code until} have been given out for a Snowflake worker number. */
  record Worker(int number, long until) implements Fact {
    @Override
    public String place() {
      return WORKERS + number;
    }
  }
}
