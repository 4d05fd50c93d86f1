package io.entente.simulation;

import io.entente.coordinator.internal.document.Documents;
import io.entente.coordinator.internal.engine.Entry;
import io.entente.coordinator.internal.engine.Event;
import io.entente.coordinator.internal.engine.Fact;
import io.entente.coordinator.internal.engine.Principal;
import io.entente.coordinator.internal.jobs.Definition;
import io.entente.coordinator.internal.jobs.JobViews;
import io.entente.coordinator.internal.jobs.Jobs;
import io.entente.coordinator.internal.journal.Batch;
import io.entente.protocol.internal.JobNames;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.Kind;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;

/**
 * An operator's job, and the check that each of its due times has one run or a record that it was
 * skipped.
 */
final class Scheduler {
  private static final long EVERY_MS = 700;

  /** Far more than a seed lasts, and far less than a step of the clock. */
  private static final long FAR_MS = 600_000;

  private final World world;
  private final Set<Long> ran = new HashSet<>();
  private long latestDue;
  private long after;
  private long lastDue;
  private long skipped;
  private boolean running;

  Scheduler(World world) {
    this.world = world;
  }

  /**
   * Keeps saving the job, which changes nothing after the first time, and pauses it in the calm.
   */
  void start(Node node, Database database) {
    String task = "'resource': '" + Service.resource(database, Kind.ACTION) + "'";
    Definition job =
        Definition.read(
            "job",
            new Documents(),
            Json.of(
                "{'every': '%dms', 'missed': 'latest', 'plan': {'branches': [{'name': 'a', 'callTimeout': '800ms', %s}, {'name': 'b', 'after': ['a'], 'callTimeout': '800ms', %2$s}]}}"
                    .formatted(EVERY_MS, task)
                    .replace('\'', '"')));
    world.every(
        1000,
        () ->
            node.tell(
                loop ->
                    loop.order(
                        (jobs, now) ->
                            world.isCalm()
                                ? jobs.pause("job", true, Principal.ANYONE, now)
                                : jobs.save(job, null, false, Principal.ANYONE, "operator", now),
                        result -> {})));
    world.every(
        1000, () -> node.tell(loop -> loop.order(Scheduler::silence, Scheduler::requireAwake)));
  }

  private static long silence(Jobs jobs, long now) {
    return jobs.list(Principal.ANYONE).stream()
        .map(JobViews.Job::nextAt)
        .filter(Objects::nonNull)
        .mapToLong(next -> next.toEpochMilli() - now)
        .max()
        .orElse(0);
  }

  private static void requireAwake(Supplier<Long> silenceMs) {
    if (silenceMs.get() > FAR_MS) {
      throw new Violation("", "the job stays silent after the clock has gone back");
    }
  }

  void durable(Batch batch) {
    for (Fact fact : batch.facts().values()) {
      if (fact instanceof Fact.JobClock clock) {
        if (clock.after() < after) {
          lastDue = 0;
          skipped = 0;
          world.count(Rare.JOB_REWOUND);
        }
        after = clock.after();
      }
      if (fact instanceof Fact.JobClock clock && clock.skipped() > skipped) {
        skipped = clock.skipped();
        world.count(Rare.DUE_TIME_SKIPPED);
      }
    }
    for (Entry entry : batch.entries()) {
      if (JobNames.isRun(entry.xid()) && entry.event() instanceof Event.Began) {
        began(entry.xid());
      } else if (JobNames.isRun(entry.xid()) && entry.event() instanceof Event.Finished) {
        running = false;
      }
    }
  }

  private void began(String xid) {
    long due = JobNames.dueAt(xid).toEpochMilli();
    if (due <= lastDue || !ran.add(due)) {
      throw new Violation(xid, "a due time has a second run");
    } else if (lastDue > 0
        && lastDue == latestDue
        && due != Math.max(lastDue, skipped) + EVERY_MS) {
      throw new Violation(xid, "the due time before it has had no run, and was not skipped");
    } else if (running) {
      throw new Violation(xid, "it overlaps the run before it");
    }
    lastDue = due;
    latestDue = Math.max(latestDue, due);
    running = true;
    world.count(Rare.JOB_RAN);
  }
}
