package io.entente.simulation;

import io.entente.coordinator.internal.document.DocumentCodec;
import io.entente.coordinator.internal.features.jobs.JobDefinition;
import io.entente.coordinator.internal.features.jobs.JobMachine;
import io.entente.coordinator.internal.features.jobs.JobViews;
import io.entente.coordinator.internal.storage.journal.RecordBatch;
import io.entente.coordinator.internal.transaction.state.Event;
import io.entente.coordinator.internal.transaction.state.Fact;
import io.entente.coordinator.internal.transaction.state.JournalEntry;
import io.entente.coordinator.internal.transaction.state.Principal;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.plan.JobNames;
import io.entente.protocol.internal.plan.ResourceKind;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;

/**
 * An operator's job, and the check that each of its due times has one run or a record that it was
 * skipped.
 */
final class JobWorkload {
  private static final long EVERY_MS = 700;

  /** Far more than a seed lasts, and far less than a step of the clock. */
  private static final long FAR_MS = 600_000;

  private final SimulatedWorld world;
  private final Set<Long> ran = new HashSet<>();
  private long latestDue;
  private long after;
  private long lastDue;
  private long skipped;
  private boolean running;

  JobWorkload(SimulatedWorld world) {
    this.world = world;
  }

  /**
   * Keeps saving the job, which changes nothing after the first time, and pauses it in the calm.
   */
  void start(SimulatedNode node, SimulatedDatabase database) {
    String task = "'resource': '" + SimulatedService.resource(database, ResourceKind.ACTION) + "'";
    JobDefinition job =
        JobDefinition.read(
            "job",
            new DocumentCodec(),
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
        1000, () -> node.tell(loop -> loop.order(JobWorkload::silence, JobWorkload::requireAwake)));
  }

  private static long silence(JobMachine jobs, long now) {
    return jobs.list(Principal.ANYONE).stream()
        .map(JobViews.Job::nextAt)
        .filter(Objects::nonNull)
        .mapToLong(next -> next.toEpochMilli() - now)
        .max()
        .orElse(0);
  }

  private static void requireAwake(Supplier<Long> silenceMs) {
    if (silenceMs.get() > FAR_MS) {
      throw new InvariantViolation("", "the job stays silent after the clock has gone back");
    }
  }

  void durable(RecordBatch batch) {
    for (Fact fact : batch.facts().values()) {
      if (fact instanceof Fact.JobClock clock) {
        if (clock.after() < after) {
          lastDue = 0;
          skipped = 0;
          world.count(RareEvent.JOB_REWOUND);
        }
        after = clock.after();
      }
      if (fact instanceof Fact.JobClock clock && clock.skipped() > skipped) {
        skipped = clock.skipped();
        world.count(RareEvent.DUE_TIME_SKIPPED);
      }
    }
    for (JournalEntry entry : batch.entries()) {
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
      throw new InvariantViolation(xid, "a due time has a second run");
    } else if (lastDue > 0
        && lastDue == latestDue
        && due != Math.max(lastDue, skipped) + EVERY_MS) {
      throw new InvariantViolation(
          xid, "the due time before it has had no run, and was not skipped");
    } else if (running) {
      throw new InvariantViolation(xid, "it overlaps the run before it");
    }
    lastDue = due;
    latestDue = Math.max(latestDue, due);
    running = true;
    world.count(RareEvent.JOB_RAN);
  }
}
