package io.entente.coordinator.internal.engine;

import static java.util.Objects.requireNonNull;

import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.SequenceKind;
import org.jspecify.annotations.Nullable;

/** Durable state outside transactions. A fact replaces the one before it under its key. */
public sealed interface Fact
    permits Binding,
        Fact.Sequence,
        Fact.Draw,
        Fact.Worker,
        Fact.Revision,
        Fact.Head,
        Fact.Job,
        Fact.JobClock,
        Fact.Identity,
        LogClock {
  String BINDINGS = "binding/";
  String SEQUENCES = "sequence/";
  String DRAWS = "draw/";
  String WORKERS = "worker/";
  String HEADS = "head/";
  String JOBS = "job/";
  String JOB_CLOCKS = "job-clock/";
  String IDENTITY = "identity";
  String CLOCK = "clock";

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
    static String place(String sequence, String key) {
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
   */
  record JobClock(
      String name, long after, long skipped, boolean paused, long pausedAt, long resumedAt)
      implements Fact {
    @Override
    public String place() {
      return JOB_CLOCKS + name;
    }

    public JobClock pausedFrom(long time) {
      return new JobClock(name, after, skipped, true, time, 0);
    }

    public JobClock resumed(long now) {
      return new JobClock(name, after, skipped, false, pausedAt, now);
    }

    /** It never goes back, even if the clock has. */
    public JobClock past(long time) {
      return new JobClock(name, Math.max(after, time), skipped, paused, pausedAt, resumedAt);
    }

    public JobClock skipping(long dueAt) {
      return new JobClock(name, Math.max(after, dueAt), dueAt, paused, pausedAt, resumedAt);
    }
  }

  /** What tells this log from any other. It is written once, and backups and members share it. */
  record Identity(String id) implements Fact {
    @Override
    public String place() {
      return IDENTITY;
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
