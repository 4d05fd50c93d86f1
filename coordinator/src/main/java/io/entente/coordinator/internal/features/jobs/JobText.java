package io.entente.coordinator.internal.features.jobs;

import static java.util.Objects.requireNonNullElse;

import io.entente.coordinator.internal.api.cli.PagedItems;
import io.entente.coordinator.internal.api.cli.Terminal;
import io.entente.protocol.internal.Text;
import java.util.ArrayList;
import java.util.List;

/** Jobs and runs for a terminal. */
final class JobText {
  private final Terminal terminal;

  JobText(Terminal terminal) {
    this.terminal = terminal;
  }

  void jobs(List<JobViews.Job> jobs) {
    List<List<Terminal.Cell>> rows = new ArrayList<>();
    rows.add(Terminal.row("JOB", "VERSION", "NEXT", "LATEST RUN", "STATE", "NOTE"));
    for (JobViews.Job job : jobs) {
      JobViews.Run run = job.lastRun();
      rows.add(
          Terminal.row(
              job.name(),
              job.version(),
              job.paused() ? "paused" : job.nextAt(),
              run == null ? null : run.dueAt().toString(),
              run == null ? null : run.state(),
              job.holdUp() == null && job.skippedAt() != null
                  ? "last skipped " + job.skippedAt()
                  : job.holdUp()));
    }
    terminal.table(rows);
  }

  /** A due time is in UTC, as the other commands take it. */
  void runs(JobViews.Runs page) {
    terminal.table(
        Terminal.row("DUE", "STATE", "STARTED", "FINISHED"),
        page.runs(),
        run ->
            Terminal.row(run.dueAt().toString(), run.state(), run.createdAt(), run.finishedAt()));
    if (page.next() != null) {
      terminal.line(PagedItems.MORE);
    }
  }

  void run(JobViews.Run run) {
    terminal.line(run.xid(), run.state());
    terminal.table(
        Terminal.row("TASK", "STATE", "PROGRESS", "INSTANCES", "ERROR"), tasks(run), JobText::row);
  }

  /** A line for each task that has moved, and one for the run's end. */
  void changes(JobViews.Run before, JobViews.Run run) {
    tasks(run).stream()
        .filter(task -> !tasks(before).contains(task))
        .forEach(task -> terminal.line(row(task).toArray()));
    if (run.state() != before.state()) {
      terminal.line(run.xid(), run.state());
    }
  }

  private static List<JobViews.Task> tasks(JobViews.Run run) {
    return requireNonNullElse(run.tasks(), List.of());
  }

  private static List<Terminal.Cell> row(JobViews.Task task) {
    return Terminal.row(
        task.name(),
        task.state(),
        (int) (100 * task.progress())
            + "%"
            + (task.parts() > 1 ? " (" + task.partsDone() + " of " + task.parts() + " parts)" : ""),
        task.instances().isEmpty() ? null : Text.list(task.instances()),
        task.error());
  }
}
