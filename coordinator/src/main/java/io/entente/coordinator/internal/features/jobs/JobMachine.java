package io.entente.coordinator.internal.features.jobs;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.entente.coordinator.internal.document.DocumentCodec;
import io.entente.coordinator.internal.loop.LoopStateMachine;
import io.entente.coordinator.internal.transaction.engine.Engine;
import io.entente.coordinator.internal.transaction.engine.EngineOutput;
import io.entente.coordinator.internal.transaction.engine.Timers;
import io.entente.coordinator.internal.transaction.state.DurableState;
import io.entente.coordinator.internal.transaction.state.Fact;
import io.entente.coordinator.internal.transaction.state.Principal;
import io.entente.coordinator.internal.transaction.state.TransactionState;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.plan.JobNames;
import io.entente.protocol.internal.plan.Plan;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The jobs, and the start of their runs. A run's first record and the job's step past its due time
 * are in one batch, so each time starts one run whatever crashes. A method that refuses has changed
 * nothing.
 */
public final class JobMachine implements LoopStateMachine {
  private static final int MAX_JOBS = 1000;
  private static final long MAX_TOTAL_BYTES = 8 << 20;
  private static final long RETRY_MS = 1000;

  /**
   * Runs that nobody serves cannot be rolled back, and would fill the memory that all work shares.
   */
  private static final int MAX_OVERLAP = 10;

  /** For a client whose clock is ahead. History could forget a later run before its time came. */
  private static final long MAX_AHEAD_MS = 60_000;

  /**
   * Bounds one tick's work. Catching up may take the cron library a tenth of a second, and uses
   * all.
   */
  private static final int STARTS_A_TICK = 20;

  private final DurableState durable;
  private final Engine engine;
  private final EngineOutput output;

  /** Why the disk can take no more jobs, or null. Pausing and deleting them stays possible. */
  private final Supplier<@Nullable String> noRoom;

  private final Timers timers = new Timers();
  private final Map<String, ScheduledJob> jobs = new TreeMap<>();

  /** By job, the xids of its runs that have not finished. They outlast the job's deletion. */
  private final Map<String, Set<String>> running = new HashMap<>();

  /** What has been recorded of deleted jobs since the start, which the disk may not show yet. */
  private final Map<String, Fact> deleted = new HashMap<>();

  private int startsLeft;

  JobMachine(
      DurableState durable, Engine engine, EngineOutput output, Supplier<@Nullable String> noRoom) {
    this.noRoom = noRoom;
    this.durable = durable;
    this.engine = engine;
    this.output = output;
  }

  /** No run starts before the first tick. */
  @Override
  public void start(long now) {
    engine.open().map(TransactionState::xid).filter(JobNames::isRun).forEach(this::started);
    List<StoredJob> stored = durable.facts(StoredJob.PREFIX, StoredJob.class);
    if (!stored.isEmpty()) {
      DocumentCodec documents = new DocumentCodec();
      stored.forEach(each -> recover(each, documents, now));
    }
  }

  private void recover(StoredJob stored, DocumentCodec documents, long now) {
    if (stored.definition() != null) {
      JobClock clock =
          requireNonNull(durable.fact(JobClock.PREFIX + stored.name(), JobClock.class));
      ScheduledJob job =
          new ScheduledJob(
              stored, JobDefinition.stored(stored.name(), documents, stored.definition()), clock);
      jobs.put(stored.name(), job);
      JobClock corrected = job.corrected(now);
      if (corrected.equals(clock)) {
        schedule(job, now);
      } else {
        advance(job, corrected, now);
      }
    }
  }

  /**
   * Makes or replaces a job. Runs under way keep the plan that they began with.
   *
   * @param basedOn the version that its author had before them, 0 for none, or null for any
   */
  public JobViews.Job save(
      JobDefinition next,
      @Nullable Long basedOn,
      boolean dryRun,
      Principal who,
      String by,
      long now) {
    ScheduledJob job = jobs.get(next.name);
    next.require(who, Principal.Role.OPERATOR);
    next.require(who, Principal.Role.CALLER);
    if (job != null) {
      job.definition.require(who, Principal.Role.OPERATOR);
      if (job.definition.content.equals(next.content)
          && Objects.equals(job.stored.owner(), who.name())) {
        return job.view(who);
      }
    }
    checkRoom(job, next, basedOn);
    engine.checkSize(next.branchCount());
    Plan plan = next.plan(now);
    plan.numbers().forEach(sequence -> who.require(Principal.Role.CALLER, sequence));
    engine.checkOwn(plan, now);
    ScheduledJob saved = successor(job, next, who, by, now);
    if (dryRun) {
      saved.nextAt = saved.times().next(saved.clock.after());
    } else {
      if (job != null) {
        job.cancelAlarm();
      }
      jobs.put(next.name, saved);
      deleted.keySet().removeAll(List.of(saved.stored.place(), saved.clock.place()));
      output.record(saved.stored);
      advance(saved, saved.clock, now);
    }
    return saved.view(who);
  }

  private void checkRoom(@Nullable ScheduledJob job, JobDefinition next, @Nullable Long basedOn) {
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
    String full = noRoom.get();
    if (full != null) {
      throw new RefusedException(ErrorCode.OVERLOADED, full);
    }
    long others =
        jobs.values().stream()
            .filter(each -> !each.equals(job))
            .mapToLong(each -> each.definition.content.size())
            .sum();
    if (others + next.content.size() > MAX_TOTAL_BYTES) {
      throw new RefusedException(
          ErrorCode.TOO_LARGE, "all jobs together may have " + MAX_TOTAL_BYTES + " bytes");
    }
  }

  /**
   * An edit that moves the next time counts from now. A name that was deleted goes on from where it
   * was.
   */
  private ScheduledJob successor(
      @Nullable ScheduledJob job, JobDefinition next, Principal who, String by, long now) {
    StoredJob before =
        job != null ? job.stored : lastKnown(StoredJob.PREFIX + next.name, StoredJob.class);
    StoredJob stored =
        new StoredJob(
            next.name,
            before == null ? 1 : before.version() + 1,
            now,
            by,
            who.name(),
            next.content);
    if (job != null) {
      long after = job.clock.after();
      boolean keepsItsTime = job.definition.timetable.next(after) == next.timetable.next(after);
      return new ScheduledJob(stored, next, keepsItsTime ? job.clock : job.skippingToNow(now));
    }
    JobClock old = lastKnown(JobClock.PREFIX + next.name, JobClock.class);
    ScheduledJob made =
        new ScheduledJob(
            stored, next, old != null ? old.inherited(now) : JobClock.first(next.name, now));
    made.clock = made.corrected(now);
    return made;
  }

  private <T extends Fact> @Nullable T lastKnown(String place, Class<T> type) {
    return deleted.containsKey(place) ? type.cast(deleted.get(place)) : durable.fact(place, type);
  }

  /** Starts no more runs of it. Those under way go on. */
  public JobViews.Job delete(String name, Principal who, String by, long now) {
    ScheduledJob job = operated(name, who);
    StoredJob tombstone = new StoredJob(name, job.stored.version(), now, by, null, null);
    output.record(tombstone);
    deleted.put(tombstone.place(), tombstone);
    deleted.put(job.clock.place(), job.clock);
    jobs.remove(name);
    job.cancelAlarm();
    job.nextAt = Timetable.NEVER;
    return job.view(who);
  }

  /** The times that pass in a pause have no runs. Those that were waiting before it keep theirs. */
  public JobViews.Job pause(String name, boolean pause, Principal who, long now) {
    ScheduledJob job = operated(name, who);
    if (job.clock.paused() && !pause) {
      advance(job, job.clock.resumed(now), now);
    } else if (pause && !job.clock.paused()) {
      advance(job, job.pausing(now), now);
    }
    return job.view(who);
  }

  /** Starts the run of a due time, unless it exists, and returns its xid. */
  public String startRun(String name, @Nullable Long dueAt, Principal who, long now) {
    ScheduledJob job = operated(name, who);
    long time = requireNonNullElse(dueAt, now);
    String xid = JobNames.xid(name, time);
    if (time > now + MAX_AHEAD_MS) {
      throw RefusedException.invalid("a run cannot be started before its due time");
    } else if (engine.find(xid) == null) {
      if (isBusy(job)) {
        throw new RefusedException(
            ErrorCode.CONFLICT, unfinished(job) + ", and the job allows no more beside it");
      }
      begin(job, time, now);
    }
    return xid;
  }

  public List<JobViews.Job> list(Principal who) {
    return jobs.values().stream()
        .filter(job -> job.definition.isCoveredBy(who, Principal.Role.VIEWER))
        .map(job -> job.view(who))
        .toList();
  }

  public JobViews.Job show(String name, Principal who) {
    ScheduledJob job = existing(name);
    job.definition.require(who, Principal.Role.VIEWER);
    return job.view(who);
  }

  public JobViews.Run run(String xid, Principal who) {
    TransactionState run = engine.find(xid);
    if (run == null) {
      throw new RefusedException(
          ErrorCode.NOT_FOUND,
          "there is no run " + Text.quote(xid) + ", or it finished longer ago than the retention");
    }
    who.require(who.sees(run), "see", run);
    return JobViews.whole(run, engine.activity(xid));
  }

  @Override
  public Map<String, String> invalid() {
    Map<String, String> invalid = new LinkedHashMap<>();
    jobs.forEach(
        (name, job) -> {
          if (job.definition.flaw != null) {
            invalid.put("job " + name, job.definition.flaw);
          }
        });
    return invalid;
  }

  @Override
  public void tick(long now) {
    startsLeft = STARTS_A_TICK;
    timers.runDue(now);
  }

  @Override
  public void durable(Fact fact, long now) {
    if (fact instanceof StoredJob tombstone && deleted.remove(tombstone.place(), tombstone)) {
      deleted.remove(JobClock.PREFIX + tombstone.name());
    }
  }

  @Override
  public void finished(TransactionState transaction, long now) {
    String xid = transaction.xid();
    if (JobNames.isRun(xid)) {
      String name = JobNames.job(xid);
      requireNonNull(running.get(name)).remove(xid);
      running.remove(name, Set.of());
      ScheduledJob job = jobs.get(name);
      if (job != null) {
        schedule(job, now);
      }
    }
  }

  private void advance(ScheduledJob job, JobClock clock, long now) {
    job.clock = clock;
    output.record(clock);
    schedule(job, now);
  }

  private void schedule(ScheduledJob job, long now) {
    job.cancelAlarm();
    job.holdUp = job.definition.holdUp();
    job.nextAt = job.clock.paused() ? Timetable.NEVER : job.times().next(job.clock.after());
    if (job.nextAt != Timetable.NEVER) {
      job.alarm = timers.at(Math.max(job.nextAt, now), then -> fire(job, then));
    } else if (job.holdUp == null && !job.clock.paused() && job.definition.hasCron) {
      job.holdUp = "its cron line has no further time";
    }
  }

  private void fire(ScheduledJob job, long now) {
    Timetable times = job.times();
    long after = job.clock.after();
    if (isBusy(job) && job.definition.overlap != JobDefinition.Overlap.SKIP) {
      job.holdUp = unfinished(job); // Its end sets the alarm again.
      return;
    } else if (startsLeft <= 0) {
      job.alarm = timers.at(now + 1, then -> fire(job, then));
      return;
    }
    startsLeft -= times.next(job.nextAt) <= now ? STARTS_A_TICK : 1;
    long from = times.catchUpFrom(after, now, isBusy(job) ? 0 : job.definition.keptMissed);
    if (from > after) {
      advance(job, job.clock.skipping(from), now);
      return;
    }
    try {
      if (engine.find(JobNames.xid(job.stored.name(), job.nextAt)) == null) {
        begin(job, job.nextAt, now);
      }
      advance(job, job.clock.ran(job.nextAt), now);
    } catch (RefusedException e) {
      job.holdUp = e.detail();
      job.alarm = timers.at(now + RETRY_MS, then -> fire(job, then));
    }
  }

  private void begin(ScheduledJob job, long dueAt, long now) {
    Plan plan = job.definition.plan(dueAt);
    engine.beginOwn(plan, job.stored.owner(), now);
    started(plan.xid());
  }

  private void started(String xid) {
    running.computeIfAbsent(JobNames.job(xid), name -> new LinkedHashSet<>()).add(xid);
  }

  private boolean isBusy(ScheduledJob job) {
    return running.getOrDefault(job.stored.name(), Set.of()).size()
        >= (job.definition.overlap == JobDefinition.Overlap.ALLOW ? MAX_OVERLAP : 1);
  }

  private String unfinished(ScheduledJob job) {
    return "the run "
        + requireNonNull(running.get(job.stored.name())).iterator().next()
        + " has not finished";
  }

  private ScheduledJob existing(String name) {
    ScheduledJob job = jobs.get(name);
    if (job == null) {
      throw new RefusedException(ErrorCode.NOT_FOUND, "there is no job " + Text.quote(name));
    }
    return job;
  }

  private ScheduledJob operated(String name, Principal who) {
    ScheduledJob job = existing(name);
    job.definition.require(who, Principal.Role.OPERATOR);
    return job;
  }
}
