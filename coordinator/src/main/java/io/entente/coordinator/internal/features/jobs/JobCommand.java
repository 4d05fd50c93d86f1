package io.entente.coordinator.internal.features.jobs;

import io.entente.coordinator.internal.api.cli.ApiClient;
import io.entente.coordinator.internal.api.cli.ChangeOptions;
import io.entente.coordinator.internal.api.cli.DocumentFile;
import io.entente.coordinator.internal.api.cli.EditOptions;
import io.entente.coordinator.internal.api.cli.LimitOption;
import io.entente.coordinator.internal.api.cli.PagedItems;
import io.entente.coordinator.internal.api.cli.ServerOptions;
import io.entente.coordinator.internal.api.cli.Subcommand;
import io.entente.coordinator.internal.api.cli.Terminal;
import io.entente.coordinator.internal.document.FieldChecks;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import java.nio.file.Path;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code entente job}. */
@Command(name = "job", description = "Defines, starts and watches batch jobs.")
public final class JobCommand extends Subcommand {
  private static final long LOOK_MS = 250;

  private final JobText text;

  public JobCommand(Map<String, String> environment, Terminal terminal) {
    super(environment, terminal);
    text = new JobText(terminal);
  }

  /** Which job. */
  static class Named {
    @Parameters(index = "0", paramLabel = "NAME", description = "The job.")
    String name = "";

    String path() {
      return JobCommand.path(name);
    }
  }

  /** Which of its runs. */
  static final class Due extends Named {
    @Parameters(
        index = "1",
        arity = "0..1",
        paramLabel = "DUE",
        description = "The run's due time, in ISO 8601. Default: the latest run.")
    @Nullable String due;
  }

  private static String path(String name) {
    return "/v1/jobs/" + ApiClient.segment("job", name);
  }

  private void print(ServerOptions options, JobViews.Job job) {
    terminal.show(options, job, one -> text.jobs(List.of(one)));
  }

  @Command(
      name = "list",
      description = "Lists the jobs, with their next times and their latest runs.")
  void list(@Mixin ServerOptions options) {
    terminal.show(
        options, remote(options).get("/v1/jobs", JobViews.All.class), all -> text.jobs(all.jobs()));
  }

  @Command(name = "get", description = "Prints a job, as a file to edit and apply.")
  void get(@Mixin ServerOptions options, @Mixin Named job) {
    terminal.show(
        options,
        remote(options).get(job.path(), JobViews.Job.class),
        found -> {
          terminal.line("version: " + found.version());
          DocumentFile.yaml(found.definition()).lines().forEach(terminal::line);
        });
  }

  @Command(
      name = "apply",
      description = "Makes or replaces a job. A file whose version is not the latest is refused.")
  void apply(
      @Mixin ChangeOptions options,
      @Mixin Named job,
      @Parameters(index = "1", paramLabel = "FILE", description = DocumentFile.FORMS) Path file,
      @Option(names = "--dry-run", description = EditOptions.DRY_RUN) boolean dryRun) {
    Map<String, Object> body =
        new LinkedHashMap<>(DocumentFile.read(file, "a job is an object, with a plan"));
    body.putIfAbsent("by", options.by);
    if (dryRun) {
      body.put("dryRun", true);
    }
    print(options, remote(options).put(job.path(), body, JobViews.Job.class));
  }

  @Command(name = "pause", description = "Pauses a job's schedule. Runs under way go on.")
  void pause(@Mixin ServerOptions options, @Mixin Named job) {
    print(options, remote(options).post(job.path() + "/pause", Map.of(), JobViews.Job.class));
  }

  @Command(name = "resume", description = "Resumes a job's schedule from now on.")
  void resume(@Mixin ServerOptions options, @Mixin Named job) {
    print(options, remote(options).post(job.path() + "/resume", Map.of(), JobViews.Job.class));
  }

  @Command(name = "delete", description = "Deletes a job. Runs under way go on.")
  void delete(@Mixin ChangeOptions options, @Mixin Named job) {
    terminal.show(
        options,
        remote(options).post(job.path() + "/delete", Map.of("by", options.by), JobViews.Job.class),
        gone -> terminal.line("Deleted " + gone.name() + "."));
  }

  @Command(name = "start", description = "Starts a run, unless its due time already has one.")
  int start(
      @Mixin ServerOptions options,
      @Mixin Named job,
      @Parameters(
              index = "1",
              arity = "0..1",
              paramLabel = "DUE",
              description = "The run's due time, in ISO 8601. Default: now")
          @Nullable String due,
      @Option(
              names = "--watch",
              description = "Follows it until it ends or fails, and exits 3 unless it is done.")
          boolean watch) {
    ApiClient remote = remote(options);
    Map<String, String> body = due == null ? Map.of() : Map.of("dueAt", due);
    JobViews.Run run = remote.post(job.path() + "/runs", body, JobViews.Run.class);
    terminal.show(options, run, text::run);
    return watch ? follow(options, remote, run) : 0;
  }

  @Command(name = "runs", description = "Lists a job's runs, the latest first.")
  void runs(@Mixin ServerOptions options, @Mixin Named job, @Mixin LimitOption limit) {
    ApiClient remote = remote(options);
    PagedItems<JobViews.Run> found =
        PagedItems.gather(
            limit.most,
            JobRoutes.MAX_PAGE,
            (after, most) -> {
              JobViews.Runs page =
                  remote.get(
                      ApiClient.page(job.path() + "/runs", after, most), JobViews.Runs.class);
              return new PagedItems<>(page.runs(), page.next());
            });
    terminal.show(options, new JobViews.Runs(found.items(), found.next()), text::runs);
  }

  @Command(name = "show", description = "Shows a run's tasks, their progress and their errors.")
  void show(@Mixin ServerOptions options, @Mixin Due which) {
    terminal.show(options, find(remote(options), which), text::run);
  }

  @Command(
      name = "watch",
      description = "Follows a run until it ends or fails, and exits 3 unless it is done.")
  int watch(@Mixin ServerOptions options, @Mixin Due which) {
    ApiClient remote = remote(options);
    JobViews.Run run = find(remote, which);
    terminal.show(options, run, text::run);
    return follow(options, remote, run);
  }

  @Command(
      name = "rerun",
      description = "Tries the failed tasks of a run again. Finished tasks are not repeated.")
  void rerun(@Mixin ChangeOptions options, @Mixin Due which) {
    ApiClient remote = remote(options);
    JobViews.Run run = find(remote, which);
    if (run.status().isFinished()) {
      throw new RefusedException(
          ErrorCode.CONFLICT,
          run.xid()
              + " is "
              + run.state()
              + "; \"entente job start\" begins a run for another due time");
    }
    remote.post(ApiClient.transaction(run.xid()) + "/retry", Map.of("by", options.by), Json.class);
    terminal.show(options, remote.get(pathOf(run), JobViews.Run.class), text::run);
  }

  private static String pathOf(JobViews.Run run) {
    return path(run.job()) + "/runs/" + run.dueAt();
  }

  private static JobViews.Run find(ApiClient remote, Due which) {
    if (which.due != null) {
      Instant due = Instant.ofEpochMilli(FieldChecks.time("DUE", which.due));
      return remote.get(which.path() + "/runs/" + due, JobViews.Run.class);
    }
    JobViews.Run latest = remote.get(which.path(), JobViews.Job.class).lastRun();
    if (latest == null) {
      throw new RefusedException(
          ErrorCode.NOT_FOUND, "job " + Text.quote(which.name) + " has no run in history");
    }
    return remote.get(pathOf(latest), JobViews.Run.class);
  }

  private int follow(ServerOptions options, ApiClient remote, JobViews.Run first) {
    JobViews.Run run = first;
    while (run.state() == JobViews.RunState.RUNNING) {
      terminal.flush();
      JobViews.Run before = run;
      run = remote.get(pathOf(run) + "?wait=" + LOOK_MS + "ms", JobViews.Run.class);
      if (!run.equals(before)) {
        terminal.show(options, run, next -> text.changes(before, next));
      }
    }
    return run.state() == JobViews.RunState.DONE ? 0 : 3;
  }
}
