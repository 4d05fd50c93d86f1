package io.entente.coordinator.internal.features.jobs;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.entente.coordinator.internal.document.ApiField;
import io.entente.coordinator.internal.document.ApiSchema;
import io.entente.coordinator.internal.transaction.engine.Call;
import io.entente.coordinator.internal.transaction.state.BranchState;
import io.entente.coordinator.internal.transaction.state.TransactionState;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.plan.BranchPlan;
import io.entente.protocol.internal.plan.JobNames;
import io.entente.protocol.internal.plan.Status;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Jobs and runs as the HTTP API gives them. Component names are its field names. */
public final class JobViews {
  private JobViews() {}

  /**
   * A job.
   *
   * @param nextAt its next due time, which is in the past while something holds it up
   * @param skippedAt the latest due time that a policy has left without a run
   * @param holdUp why a time that is due has not started its run
   * @param definition what to put back to change it; its URLs keep their secrets only for who may
   */
  @ApiSchema("Job")
  public record Job(
      String name,
      long version,
      Instant savedAt,
      String savedBy,
      boolean paused,
      @Nullable Instant nextAt,
      @Nullable Instant skippedAt,
      @Nullable String holdUp,
      @ApiField(as = EditedJob.class) Json definition,
      @Nullable Run lastRun) {
    public Job with(@Nullable Run latest) {
      return new Job(
          name, version, savedAt, savedBy, paused, nextAt, skippedAt, holdUp, definition, latest);
    }
  }

  /** The jobs, by name. */
  public record All(List<Job> jobs) {}

  /** How a run stands. */
  public enum RunState {
    @JsonProperty("running")
    RUNNING,
    /** A task has used up its attempts, and waits for an operator. Other tasks may go on. */
    @JsonProperty("failed")
    FAILED,
    @JsonProperty("done")
    DONE,
    @JsonProperty("rolled-back")
    ROLLED_BACK;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  /**
   * A run, which is the transaction with this xid. In a list it has no tasks.
   *
   * @param state a failed run waits for an operator
   */
  @ApiSchema("Run")
  public record Run(
      String xid,
      String job,
      Instant dueAt,
      RunState state,
      Status status,
      Map<String, String> labels,
      Instant createdAt,
      @Nullable Instant finishedAt,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable List<Task> tasks) {}

  /** Runs, the latest due time first. */
  public record Runs(List<Run> runs, @Nullable String next) {}

  /** How a task stands. Of its parts' states, the first in this order is its own. */
  public enum TaskState {
    @JsonProperty("failed")
    FAILED,
    @JsonProperty("running")
    RUNNING,
    /** Its turn has come, and it waits for an instance or for its next attempt. */
    @JsonProperty("queued")
    QUEUED,
    @JsonProperty("waiting")
    WAITING,
    @JsonProperty("undone")
    UNDONE,
    @JsonProperty("skipped")
    SKIPPED,
    /** An operator has given it up, or has done its work by hand. */
    @JsonProperty("resolved")
    RESOLVED,
    @JsonProperty("done")
    DONE;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /**
   * A task of a run.
   *
   * @param parts 1 unless it is split
   * @param progress from 0 to 1
   * @param instances those that are working on it now
   * @param error the latest failure of a part that is not done
   */
  public record Task(
      String name,
      String resource,
      List<String> after,
      TaskState state,
      int parts,
      int partsDone,
      @ApiField(min = 0, max = 1) double progress,
      List<String> instances,
      @Nullable String error) {}

  /** A run without its tasks. */
  public static Run summary(TransactionState run) {
    return view(run, null);
  }

  static Run whole(TransactionState run, Map<String, Call.Activity> activity) {
    Map<String, List<BranchState>> byTask = new LinkedHashMap<>();
    run.branches()
        .forEach(
            each ->
                byTask
                    .computeIfAbsent(JobNames.task(each.name()), name -> new ArrayList<>())
                    .add(each));
    List<Task> tasks = new ArrayList<>();
    byTask.forEach((name, branches) -> tasks.add(task(name, branches, activity)));
    return view(run, tasks);
  }

  private static Run view(TransactionState run, @Nullable List<Task> tasks) {
    RunState state =
        switch (run.status()) {
          case COMMITTED -> RunState.DONE;
          case ROLLED_BACK -> RunState.ROLLED_BACK;
          default ->
              run.isHeld() || run.branches().stream().anyMatch(BranchState::isParked)
                  ? RunState.FAILED
                  : RunState.RUNNING;
        };
    return new Run(
        run.xid(),
        JobNames.job(run.xid()),
        JobNames.dueAt(run.xid()),
        state,
        run.status(),
        run.plan().labels(),
        Instant.ofEpochMilli(run.createdAt()),
        run.status().isFinished() ? Instant.ofEpochMilli(run.finishedAt()) : null,
        tasks);
  }

  /** A split task's first branch finds its keys, and is no part. */
  private static Task task(
      String name, List<BranchState> branches, Map<String, Call.Activity> activity) {
    List<BranchState> parts = branches.subList(branches.size() > 1 ? 1 : 0, branches.size());
    int done = (int) parts.stream().filter(each -> state(each, activity) == TaskState.DONE).count();
    double underWay =
        parts.stream()
            .map(each -> activity.get(each.name()))
            .filter(Objects::nonNull)
            .mapToDouble(Call.Activity::progress)
            .sum();
    BranchPlan first = branches.get(0).plan();
    return new Task(
        name,
        first.resource(),
        first.after().stream().map(JobNames::task).distinct().toList(),
        branches.stream()
            .map(each -> state(each, activity))
            .min(Comparator.naturalOrder())
            .orElseThrow(),
        parts.size(),
        done,
        (done + underWay) / parts.size(),
        branches.stream()
            .map(each -> activity.get(each.name()))
            .filter(Objects::nonNull)
            .map(Call.Activity::instance)
            .distinct()
            .sorted()
            .toList(),
        branches.stream()
            .filter(each -> each.lastError() != null && state(each, activity) != TaskState.DONE)
            .min(Comparator.comparing(each -> state(each, activity)))
            .map(each -> (each.name().equals(name) ? "" : each.name() + ": ") + each.lastError())
            .orElse(null));
  }

  private static TaskState state(BranchState branch, Map<String, Call.Activity> activity) {
    if (branch.isParked()) {
      return TaskState.FAILED;
    } else if (branch.owed() != null) {
      return activity.containsKey(branch.name()) ? TaskState.RUNNING : TaskState.QUEUED;
    }
    return switch (branch.status()) {
      case DONE, CONFIRMED -> branch.isResolved() ? TaskState.RESOLVED : TaskState.DONE;
      case CANCELLED, COMPENSATED -> TaskState.UNDONE;
      case SKIPPED -> TaskState.SKIPPED;
      default -> TaskState.WAITING;
    };
  }
}
