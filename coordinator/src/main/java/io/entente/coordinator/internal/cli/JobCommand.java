package io.entente.coordinator.internal.cli;

import io.entente.coordinator.internal.document.Fields;
import io.entente.coordinator.internal.jobs.JobViews;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code entente job}. */
@Command(
    name = "job",
    description = "Defines, starts and watches batch jobs.",
    synopsisSubcommandLabel = "COMMAND")
final class JobCommand {
  private static final long LOOK_MS = 250;

  private final Map<String, String> environment;
  private final Terminal terminal;
  private final JobText text;

  JobCommand(Map<String, String> environment, Terminal terminal) {
    this.environment = environment;
    this.terminal = terminal;
    text = new JobText(terminal);
  }

  private static String path(String name) {
    return "/v1/jobs/" + Remote.segment("job", name);
  }

  private <T> T show(
      ServerOptions options,
      String method,
      String path,
      @Nullable Object body,
      Class<T> type,
      Consumer<T> print) {
    Remote remote = new Remote(options, environment);
    T answer = remote.ask(method, path, body, type, Remote.READ_MS);
    print(options, remote, answer, print);
    return answer;
  }

  private <T> void print(ServerOptions options, Remote remote, T answer, Consumer<T> print) {
    if (options.json) {
      terminal.json(remote.mapper, answer);
    } else {
      print.accept(answer);
    }
  }

  private void change(ServerOptions options, String method, String path, Object body) {
    show(options, method, path, body, JobViews.Job.class, job -> text.jobs(List.of(job)));
  }

  @Command(
      name = "list",
      description = "Lists the jobs, with their next times and their latest runs.")
  void list(@Mixin ServerOptions options) {
    show(options, "GET", "/v1/jobs", null, JobViews.All.class, all -> text.jobs(all.jobs()));
  }

  @Command(name = "get", description = "Prints a job, as a file to edit and apply.")
  void get(
      @Mixin ServerOptions options, @Parameters(index = "0", paramLabel = "NAME") String name) {
    show(
        options,
        "GET",
        path(name),
        null,
        JobViews.Job.class,
        job -> {
          terminal.line("version: " + job.version());
          DocumentFile.yaml(job.definition()).lines().forEach(terminal::line);
        });
  }

  @Command(
      name = "apply",
      description = "Makes or replaces a job. A file whose version is not the latest is refused.")
  void apply(
      @Mixin ServerOptions options,
      @Parameters(index = "0", paramLabel = "NAME") String name,
      @Parameters(
              index = "1",
              paramLabel = "FILE",
              description = "JSON or YAML; - is standard input.")
          String file,
      @Option(
              names = "--dry-run",
              description = "Checks it and shows its next time, but changes nothing.")
          boolean dryRun) {
    Map<String, Object> body =
        new LinkedHashMap<>(DocumentFile.read(file, "a job is an object, with a plan"));
    body.putIfAbsent("by", System.getProperty("user.name", ""));
    if (dryRun) {
      body.put("dryRun", true);
    }
    change(options, "PUT", path(name), body);
  }

  @Command(
      name = "pause",
      description = "Starts no run for the times from now on. Runs under way go on.")
  void pause(
      @Mixin ServerOptions options, @Parameters(index = "0", paramLabel = "NAME") String name) {
    change(options, "POST", path(name) + "/pause", Map.of());
  }

  @Command(name = "resume", description = "Goes on with the next time after now.")
  void resume(
      @Mixin ServerOptions options, @Parameters(index = "0", paramLabel = "NAME") String name) {
    change(options, "POST", path(name) + "/resume", Map.of());
  }

  @Command(name = "delete", description = "Deletes a job. Runs under way go on.")
  void delete(
      @Mixin ServerOptions options, @Parameters(index = "0", paramLabel = "NAME") String name) {
    Map<String, String> body = Map.of("by", System.getProperty("user.name", ""));
    show(
        options,
        "POST",
        path(name) + "/delete",
        body,
        JobViews.Job.class,
        job -> terminal.line("Deleted " + name + "."));
  }

  @Command(
      name = "start",
      description = "Starts a run. With --watch it exits 3 unless that is done.")
  int start(
      @Mixin ServerOptions options,
      @Parameters(index = "0", paramLabel = "NAME") String name,
      @Option(
              names = "--due",
              paramLabel = "TIME",
              description =
                  "The time that it stands for, in ISO 8601. One time has one run. Default: now")
          @Nullable String due,
      @Option(names = "--watch", description = "Follows it until it ends or fails.")
          boolean watch) {
    Map<String, String> body = due == null ? Map.of() : Map.of("dueAt", due);
    JobViews.Run run =
        show(options, "POST", path(name) + "/runs", body, JobViews.Run.class, text::run);
    return watch ? follow(options, run) : 0;
  }

  @Command(name = "runs", description = "Lists a job's runs, the latest first.")
  void runs(
      @Mixin ServerOptions options,
      @Parameters(index = "0", paramLabel = "NAME") String name,
      @Option(
              names = "--limit",
              paramLabel = "N",
              defaultValue = "20",
              description = "Up to 100. Default: 20")
          int limit) {
    show(
        options,
        "GET",
        path(name) + "/runs?limit=" + limit,
        null,
        JobViews.Runs.class,
        page -> text.runs(page.runs()));
  }

  @Command(name = "show", description = "Shows a run's tasks, their progress and their errors.")
  void show(
      @Mixin ServerOptions options,
      @Parameters(index = "0", paramLabel = "NAME") String name,
      @Parameters(
              index = "1",
              arity = "0..1",
              paramLabel = "DUE",
              description = "The run's due time. Default: the latest run.")
          @Nullable String due) {
    show(options, "GET", runPath(options, name, due), null, JobViews.Run.class, text::run);
  }

  @Command(
      name = "watch",
      description = "Follows a run until it ends or fails, and exits 3 unless it is done.")
  int watch(
      @Mixin ServerOptions options,
      @Parameters(index = "0", paramLabel = "NAME") String name,
      @Parameters(
              index = "1",
              arity = "0..1",
              paramLabel = "DUE",
              description = "The run's due time. Default: the latest run.")
          @Nullable String due) {
    return follow(
        options,
        show(options, "GET", runPath(options, name, due), null, JobViews.Run.class, text::run));
  }

  @Command(
      name = "rerun",
      description = "Runs a run's failed tasks again. Those that are done are not repeated.")
  void rerun(
      @Mixin ServerOptions options,
      @Parameters(index = "0", paramLabel = "NAME") String name,
      @Parameters(
              index = "1",
              arity = "0..1",
              paramLabel = "DUE",
              description = "The run's due time. Default: the latest run.")
          @Nullable String due) {
    Remote remote = new Remote(options, environment);
    String path = runPath(options, name, due);
    JobViews.Run run = remote.ask(path, null, JobViews.Run.class, Remote.READ_MS);
    if (run.status().isFinished()) {
      throw new RefusedException(
          ErrorCode.CONFLICT,
          run.xid()
              + " is "
              + run.state()
              + "; \"entente job start\" begins a run for another due time");
    }
    remote.ask(
        Remote.transaction(run.xid()) + "/retry",
        Map.of("by", System.getProperty("user.name", "")),
        Json.class,
        Remote.READ_MS);
    show(options, "GET", path, null, JobViews.Run.class, text::run);
  }

  private String runPath(ServerOptions options, String name, @Nullable String due) {
    if (due != null) {
      return path(name) + "/runs/" + Instant.ofEpochMilli(Fields.time("DUE", due));
    }
    JobViews.Run latest =
        new Remote(options, environment)
            .ask(path(name), null, JobViews.Job.class, Remote.READ_MS)
            .lastRun();
    if (latest == null) {
      throw new RefusedException(
          ErrorCode.NOT_FOUND, "job " + Text.quote(name) + " has no run in history");
    }
    return path(name) + "/runs/" + latest.dueAt();
  }

  private int follow(ServerOptions options, JobViews.Run first) {
    Remote remote = new Remote(options, environment);
    JobViews.Run run = first;
    while (run.state() == JobViews.RunState.RUNNING) {
      terminal.flush();
      JobViews.Run before = run;
      run =
          remote.ask(
              path(run.job()) + "/runs/" + run.dueAt() + "?wait=" + LOOK_MS + "ms",
              null,
              JobViews.Run.class,
              Remote.READ_MS);
      if (!run.equals(before)) {
        print(options, remote, run, next -> text.changes(before, next));
      }
    }
    return run.state() == JobViews.RunState.DONE ? 0 : 3;
  }
}
