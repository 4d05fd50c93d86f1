package io.entente.coordinator.internal.jobs;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.entente.coordinator.internal.document.Documents;
import io.entente.coordinator.internal.engine.DurableState;
import io.entente.coordinator.internal.engine.Engine;
import io.entente.coordinator.internal.engine.Fact;
import io.entente.coordinator.internal.engine.Output;
import io.entente.coordinator.internal.engine.Principal;
import io.entente.coordinator.internal.engine.Timers;
import io.entente.coordinator.internal.engine.Transaction;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.JobNames;
import io.entente.protocol.internal.Plan;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The jobs, and the start of their runs. A run's first record and the job's step past its due time
 * are in one batch, so each time starts one run whatever crashes. A method that refuses has changed
 * nothing.
 */
public final class Jobs {
  private static final int MAX_JOBS = 1000;
  private static final long RETRY_MS = 1000;

  private final DurableState durable;
  private final Engine engine;
  private final Output output;
  private final Timers timers = new Timers();
  private final Map<String, Job> jobs = new TreeMap<>();

  /** By job, the xids of its runs that have not finished. They outlast the job's deletion. */
  private final Map<String, Set<String>> running = new HashMap<>();

  /** What has been recorded of deleted jobs since the start, which the disk may not show yet. */
  private final Map<String, Fact> buried = new HashMap<>();

  /** Something to do with the jobs, on the loop's thread. */
  public interface Order<T> {
    T carryOut(Jobs jobs, long now);
  }

  private static final class Job {
    final Fact.Job stored;
    final Definition definition;
    Fact.JobClock clock;
    long nextAt;
    @Nullable String holdUp;
    Timers.@Nullable Timer alarm;

    Job(Fact.Job stored, Definition definition, Fact.JobClock clock) {
      this.stored = stored;
      this.definition = definition;
      this.clock = clock;
    }
  }

  /** Takes an engine that has recovered. No run starts before the first tick. */
  public Jobs(DurableState durable, Engine engine, Output output, long now) {
    this.durable = durable;
    this.engine = engine;
    this.output = output;
    engine.open().map(Transaction::xid).filter(JobNames::isRun).forEach(this::started);
    List<Fact.Job> stored = durable.facts(Fact.JOBS, Fact.Job.class);
    if (!stored.isEmpty()) {
      Documents documents = new Documents();
      stored.forEach(each -> recover(each, documents, now));
    }
  }

  private void recover(Fact.Job stored, Documents documents, long now) {
    if (stored.definition() != null) {
      Fact.JobClock clock =
          (Fact.JobClock) requireNonNull(durable.fact(Fact.JOB_CLOCKS + stored.name()));
      Job job =
          new Job(stored, new Definition(stored.name(), documents, stored.definition()), clock);
      jobs.put(stored.name(), job);
      schedule(job, now);
    }
  }

  /**
   * Makes or replaces a job. Runs under way keep the plan that they began with.
   *
   * @param basedOn the version that its author had before them, 0 for none, or null for any
   */
  public JobViews.Job save(
      Definition next, @Nullable Long basedOn, boolean dryRun, Principal who, String by, long now) {
    Job job = jobs.get(next.name);
    requireAll(who, Principal.Role.OPERATOR, next);
    requireAll(who, Principal.Role.CALLER, next);
    if (job != null) {
      requireAll(who, Principal.Role.OPERATOR, job.definition);
      if (job.definition.content.equals(next.content)
          && Objects.equals(job.stored.owner(), who.name())) {
        return view(job, who);
      }
    }
    checkRoom(job, basedOn);
    Plan plan = next.plan(now);
    plan.numbers().forEach(sequence -> who.require(Principal.Role.CALLER, sequence));
    engine.checkRun(plan, now);
    Job saved = successor(job, next, who, by, now);
    if (dryRun) {
      saved.nextAt = next.timetable.next(saved.clock.after());
    } else {
      if (job != null) {
        silence(job);
      }
      jobs.put(next.name, saved);
      buried.keySet().removeAll(List.of(saved.stored.place(), saved.clock.place()));
      output.record(saved.stored);
      advance(saved, saved.clock, now);
    }
    return view(saved, who);
  }

  private void checkRoom(@Nullable Job job, @Nullable Long basedOn) {
    long version = job == null ? 0 : job.stored.version();
    if (basedOn != null && basedOn != version) {
      throw new RefusedException(
          ErrorCode.CONFLICT,
          job == null
              ? "the job has been deleted since version " + basedOn
              : "the edit is of version "
                  + basedOn
                  + ", but the latest is "
                  + version
                  + "; get that one, and edit it");
    } else if (job == null && jobs.size() >= MAX_JOBS) {
      throw new RefusedException(
          ErrorCode.TOO_LARGE, "there are " + MAX_JOBS + " jobs, which is the limit");
    }
  }

  /** New times count from now. A name that was deleted goes on from where it was. */
  private Job successor(@Nullable Job job, Definition next, Principal who, String by, long now) {
    Fact.Job before = job != null ? job.stored : (Fact.Job) remains(Fact.JOBS + next.name);
    Fact.Job stored =
        new Fact.Job(
            next.name,
            before == null ? 1 : before.version() + 1,
            now,
            by,
            who.name(),
            next.content);
    if (job != null) {
      return new Job(
          stored,
          next,
          next.document.hasSameTimes(job.definition.document) ? job.clock : job.clock.past(now));
    }
    long after =
        remains(Fact.JOB_CLOCKS + next.name) instanceof Fact.JobClock old ? old.after() : now;
    return new Job(stored, next, new Fact.JobClock(next.name, false, Math.max(after, now), 0));
  }

  private @Nullable Fact remains(String place) {
    return buried.containsKey(place) ? buried.get(place) : durable.fact(place);
  }

  /** Starts no more runs of it. Those under way go on. */
  public JobViews.Job delete(String name, Principal who, String by, long now) {
    Job job = operated(name, who);
    Fact.Job grave = new Fact.Job(name, job.stored.version(), now, by, null, null);
    output.record(grave);
    buried.put(grave.place(), grave);
    buried.put(job.clock.place(), job.clock);
    jobs.remove(name);
    silence(job);
    job.nextAt = Timetable.NEVER;
    return view(job, who);
  }

  /** The times that pass in a pause have no runs. */
  public JobViews.Job pause(String name, boolean pause, Principal who, long now) {
    Job job = operated(name, who);
    if (job.clock.paused() != pause) {
      advance(job, job.clock.paused(pause).past(now), now);
    }
    return view(job, who);
  }

  /** Starts the run of a due time, unless it exists, and returns its xid. */
  public String start(String name, @Nullable Long dueAt, Principal who, long now) {
    Job job = operated(name, who);
    long time = requireNonNullElse(dueAt, now);
    String xid = JobNames.xid(name, time);
    if (engine.find(xid) == null) {
      if (isBusy(job)) {
        throw new RefusedException(
            ErrorCode.CONFLICT, unfinished(job) + ", and the job allows no overlap");
      }
      begin(job, time, now);
    }
    return xid;
  }

  public List<JobViews.Job> list(Principal who) {
    return jobs.values().stream()
        .filter(job -> coversAll(who, Principal.Role.VIEWER, job.definition))
        .map(job -> view(job, who))
        .toList();
  }

  public JobViews.Job show(String name, Principal who) {
    Job job = existing(name);
    requireAll(who, Principal.Role.VIEWER, job.definition);
    return view(job, who);
  }

  public JobViews.Run run(String xid, Principal who) {
    Transaction run = engine.find(xid);
    if (run == null) {
      throw new RefusedException(
          ErrorCode.NOT_FOUND,
          "there is no run " + Text.quote(xid) + ", or history has expired it");
    }
    who.require(who.sees(run), "see", run);
    return JobViews.whole(run, engine.activity(xid));
  }

  public void tick(long now) {
    timers.runDue(now);
  }

  /** Hears that the end of any transaction is durable. */
  public void finished(String xid, long now) {
    if (JobNames.isRun(xid)) {
      String name = JobNames.job(xid);
      requireNonNull(running.get(name)).remove(xid);
      running.remove(name, Set.of());
      Job job = jobs.get(name);
      if (job != null) {
        schedule(job, now);
      }
    }
  }

  private void advance(Job job, Fact.JobClock clock, long now) {
    job.clock = clock;
    output.record(clock);
    schedule(job, now);
  }

  private void schedule(Job job, long now) {
    silence(job);
    job.holdUp = job.definition.flaw;
    job.nextAt =
        job.clock.paused() ? Timetable.NEVER : job.definition.timetable.next(job.clock.after());
    if (job.nextAt != Timetable.NEVER) {
      job.alarm = timers.at(Math.max(job.nextAt, now), then -> fire(job, then));
    }
  }

  private static void silence(Job job) {
    if (job.alarm != null) {
      job.alarm.cancel();
    }
  }

  private void fire(Job job, long now) {
    Timetable times = job.definition.timetable;
    long after = job.clock.after();
    if (isBusy(job) && job.definition.overlap == Definition.Overlap.WAIT) {
      job.holdUp = unfinished(job); // Its end sets the alarm again.
      return;
    }
    long from = times.catchUpFrom(after, now, isBusy(job) ? 0 : job.definition.keptMissed);
    if (from > after) {
      advance(job, job.clock.skipping(from), now);
      return;
    }
    try {
      if (engine.find(JobNames.xid(job.stored.name(), job.nextAt)) == null) {
        begin(job, job.nextAt, now);
      }
      advance(job, job.clock.past(job.nextAt), now);
    } catch (RefusedException e) {
      job.holdUp = e.detail();
      job.alarm = timers.at(now + RETRY_MS, then -> fire(job, then));
    }
  }

  private void begin(Job job, long dueAt, long now) {
    Plan plan = job.definition.plan(dueAt);
    engine.startRun(plan, job.stored.owner(), now);
    started(plan.xid());
  }

  private void started(String xid) {
    running.computeIfAbsent(JobNames.job(xid), name -> new LinkedHashSet<>()).add(xid);
  }

  private boolean isBusy(Job job) {
    return job.definition.overlap != Definition.Overlap.ALLOW
        && running.containsKey(job.stored.name());
  }

  private String unfinished(Job job) {
    return "the run "
        + requireNonNull(running.get(job.stored.name())).iterator().next()
        + " has not finished";
  }

  private Job existing(String name) {
    Job job = jobs.get(name);
    if (job == null) {
      throw new RefusedException(ErrorCode.NOT_FOUND, "there is no job " + Text.quote(name));
    }
    return job;
  }

  private Job operated(String name, Principal who) {
    Job job = existing(name);
    requireAll(who, Principal.Role.OPERATOR, job.definition);
    return job;
  }

  private static boolean coversAll(Principal who, Principal.Role role, Definition job) {
    return job.tasks().stream().allMatch(task -> who.covers(role, task));
  }

  private static void requireAll(Principal who, Principal.Role role, Definition job) {
    if (!coversAll(who, role, job)) {
      throw new RefusedException(
          ErrorCode.FORBIDDEN,
          "token "
              + Text.quote(String.valueOf(who.name()))
              + " is no "
              + role
              + " of every task of job "
              + Text.quote(job.name));
    }
  }

  private static JobViews.Job view(Job job, Principal who) {
    boolean edits =
        coversAll(who, Principal.Role.OPERATOR, job.definition)
            && coversAll(who, Principal.Role.CALLER, job.definition);
    return new JobViews.Job(
        job.stored.name(),
        job.stored.version(),
        Instant.ofEpochMilli(job.stored.at()),
        job.stored.by(),
        job.clock.paused(),
        job.nextAt == Timetable.NEVER ? null : Instant.ofEpochMilli(job.nextAt),
        job.clock.skipped() == 0 ? null : Instant.ofEpochMilli(job.clock.skipped()),
        job.holdUp,
        edits ? job.definition.content : job.definition.shown,
        null);
  }
}
