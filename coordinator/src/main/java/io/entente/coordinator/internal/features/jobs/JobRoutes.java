package io.entente.coordinator.internal.features.jobs;

import static java.util.Objects.requireNonNullElse;

import io.entente.coordinator.internal.api.http.ApiRequest;
import io.entente.coordinator.internal.api.http.HttpReply;
import io.entente.coordinator.internal.api.http.LoopGateway;
import io.entente.coordinator.internal.api.http.Operation;
import io.entente.coordinator.internal.api.http.Parameter;
import io.entente.coordinator.internal.api.http.ReplyWriter;
import io.entente.coordinator.internal.api.http.Route;
import io.entente.coordinator.internal.document.ApiField;
import io.entente.coordinator.internal.document.DocumentCodec;
import io.entente.coordinator.internal.document.EmptyDocument;
import io.entente.coordinator.internal.document.FieldChecks;
import io.entente.coordinator.internal.document.RawFields;
import io.entente.coordinator.internal.loop.LoopStateMachine;
import io.entente.coordinator.internal.storage.journal.JournalReader;
import io.entente.coordinator.internal.transaction.state.Principal;
import io.entente.protocol.internal.message.Request;
import io.entente.protocol.internal.plan.JobNames;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The routes of jobs and their runs. */
public final class JobRoutes {
  private static final String ONE = "/v1/jobs/{name}";
  private static final int USUAL_PAGE = 20;
  public static final int MAX_PAGE = 100;

  /** Sorts after every time. */
  private static final String LAST = "~";

  private final DocumentCodec documents = new DocumentCodec();
  private final LoopGateway gateway;
  private final JournalReader log;
  private final ReplyWriter replies;
  private final Executor workers;

  /**
   * An order to start a run.
   *
   * @param dueAt by default now
   */
  private record Start(@ApiField(as = Instant.class) @Nullable String dueAt) {}

  private record Deletion(@ApiField(max = 100) @Nullable String by) {}

  public JobRoutes(LoopGateway gateway, JournalReader log, ReplyWriter replies, Executor workers) {
    this.gateway = gateway;
    this.log = log;
    this.replies = replies;
    this.workers = workers;
  }

  public List<Route> routes() {
    return Stream.concat(ofJobs().stream(), ofRuns().stream()).toList();
  }

  private List<Route> ofJobs() {
    Principal.Role viewer = Principal.Role.VIEWER;
    Principal.Role operator = Principal.Role.OPERATOR;
    return List.of(
        Route.get("/v1/jobs", this::list, viewer)
            .describedAs(Operation.of("jobs", "Lists the jobs. For viewers.", JobViews.All.class)),
        Route.get(
                ONE,
                request -> job(request, (jobs, now) -> jobs.show(name(request), request.who())),
                viewer)
            .describedAs(
                Operation.of(
                    "job", "Gives a job, with its latest run. For viewers.", JobViews.Job.class)),
        Route.put(ONE, this::save, operator)
            .describedAs(
                Operation.of(
                        "putJob",
                        "Makes or replaces a job; 409 if the body's version is not the latest."
                            + " For operators that are callers of its tasks too.",
                        JobViews.Job.class)
                    .reading(EditedJob.class)),
        Route.post(ONE + "/pause", request -> pause(request, true), operator)
            .describedAs(
                Operation.of(
                        "pauseJob", "Pauses a job's schedule. For operators.", JobViews.Job.class)
                    .reading(EmptyDocument.class)),
        Route.post(ONE + "/resume", request -> pause(request, false), operator)
            .describedAs(
                Operation.of(
                        "resumeJob",
                        "Resumes a job's schedule from now on. For operators.",
                        JobViews.Job.class)
                    .reading(EmptyDocument.class)),
        Route.post(ONE + "/delete", this::delete, operator)
            .describedAs(
                Operation.of(
                        "deleteJob",
                        "Deletes a job. Its runs go on. For operators.",
                        JobViews.Job.class)
                    .reading(Deletion.class)));
  }

  private List<Route> ofRuns() {
    Principal.Role viewer = Principal.Role.VIEWER;
    Principal.Role operator = Principal.Role.OPERATOR;
    return List.of(
        Route.post(ONE + "/runs", this::start, operator)
            .taking(Parameter.WAIT)
            .describedAs(
                Operation.of(
                        "startRun",
                        "Starts the run of a time, or finds it; 409 if that would overlap"
                            + " another. With dueAt it is safe to send again. For operators.",
                        JobViews.Run.class)
                    .reading(Start.class)
                    .orAccepted()),
        Route.get(ONE + "/runs", this::runs, viewer)
            .taking(Parameter.AFTER, Parameter.limit(USUAL_PAGE, MAX_PAGE))
            .describedAs(
                Operation.of(
                    "runs",
                    "Lists a job's runs without their tasks, the latest due time first. For"
                        + " viewers.",
                    JobViews.Runs.class)),
        Route.get(ONE + "/runs/{dueAt}", this::run, viewer)
            .taking(Parameter.WAIT)
            .describedAs(
                Operation.of(
                        "run",
                        "Gives a run with its tasks. To run its failed tasks again, retry its"
                            + " transaction. For viewers.",
                        JobViews.Run.class)
                    .where(Parameter.of("dueAt", Instant.class, "The time that the run is for."))));
  }

  private static String name(ApiRequest request) {
    return JobDefinition.checkName(request.variables().get(0));
  }

  private CompletableFuture<HttpReply> job(
      ApiRequest request, LoopStateMachine.Command<JobMachine, JobViews.Job> order) {
    return gateway
        .command(JobMachine.class, order)
        .thenApplyAsync(job -> replies.ok(withLastRun(job, request)), workers);
  }

  private CompletableFuture<HttpReply> list(ApiRequest request) {
    return gateway
        .command(JobMachine.class, (jobs, now) -> jobs.list(request.who()))
        .thenApplyAsync(
            all ->
                replies.ok(
                    new JobViews.All(all.stream().map(job -> withLastRun(job, request)).toList())),
            workers);
  }

  private JobViews.Job withLastRun(JobViews.Job job, ApiRequest request) {
    return job.with(
        page(job.name(), LAST, 1, request.who()).runs().stream().findAny().orElse(null));
  }

  /** A wrong cron line may take the library a while, so a worker reads the job. */
  private CompletableFuture<HttpReply> save(ApiRequest request) {
    return CompletableFuture.completedFuture(request).thenComposeAsync(this::saveOnWorker, workers);
  }

  private CompletableFuture<HttpReply> saveOnWorker(ApiRequest request) {
    RawFields content = documents.read(request.body().array(), RawFields.class);
    EditedJob.Options options =
        content.takeOut(documents, EditedJob.Options.class, "version", "by", "dryRun");
    JobDefinition definition =
        JobDefinition.read(name(request), documents, documents.write(content));
    String by = request.author(options.by());
    return job(
        request,
        (jobs, now) ->
            jobs.save(
                definition,
                options.version(),
                Boolean.TRUE.equals(options.dryRun()),
                request.who(),
                by,
                now));
  }

  private CompletableFuture<HttpReply> pause(ApiRequest request, boolean pause) {
    documents.read(request.body().array(), EmptyDocument.class);
    return job(request, (jobs, now) -> jobs.pause(name(request), pause, request.who(), now));
  }

  private CompletableFuture<HttpReply> delete(ApiRequest request) {
    String by = request.author(documents.read(request.body().array(), Deletion.class).by);
    return job(request, (jobs, now) -> jobs.delete(name(request), request.who(), by, now));
  }

  private CompletableFuture<HttpReply> start(ApiRequest request) {
    String given = documents.read(request.body().array(), Start.class).dueAt;
    Long dueAt = given == null ? null : FieldChecks.time("dueAt", given);
    long waitMs = waitMs(request);
    return gateway
        .command(
            JobMachine.class,
            (jobs, now) -> jobs.startRun(name(request), dueAt, request.who(), now))
        .thenCompose(xid -> awaited(xid, waitMs, request))
        .thenApply(run -> replies.json(run.status().isFinished() ? 200 : 202, run));
  }

  private CompletableFuture<HttpReply> run(ApiRequest request) {
    String xid = JobNames.xid(name(request), FieldChecks.time("dueAt", request.variables().get(1)));
    return awaited(xid, waitMs(request), request).thenApply(replies::ok);
  }

  private static long waitMs(ApiRequest request) {
    return FieldChecks.millisOrZero("wait", request.query().one("wait"));
  }

  private CompletableFuture<JobViews.Run> awaited(String xid, long waitMs, ApiRequest request) {
    CompletableFuture<?> waited =
        waitMs == 0
            ? CompletableFuture.completedFuture(xid)
            : gateway.poll(slice -> new Request.Await(xid, 0, slice), waitMs, request);
    return waited.thenCompose(
        over -> gateway.command(JobMachine.class, (jobs, now) -> jobs.run(xid, request.who())));
  }

  private CompletableFuture<HttpReply> runs(ApiRequest request) {
    int limit =
        FieldChecks.count("limit", request.query().number("limit", USUAL_PAGE), 1, MAX_PAGE, 0);
    String after = requireNonNullElse(request.query().one("after"), LAST);
    return gateway
        .command(JobMachine.class, (jobs, now) -> jobs.show(name(request), request.who()))
        .thenApplyAsync(job -> replies.ok(page(job.name(), after, limit, request.who())), workers);
  }

  /** The index of xids has a job's runs side by side, so this scans no other transaction. */
  private JobViews.Runs page(String job, String after, int limit, Principal who) {
    String prefix = JobNames.prefix(job);
    List<String> xids = log.xidsDown(prefix, prefix + after, limit + 1);
    return new JobViews.Runs(
        xids.stream()
            .limit(limit)
            .map(log::find)
            .filter(Objects::nonNull)
            .filter(who::sees)
            .map(JobViews::summary)
            .toList(),
        xids.size() > limit ? xids.get(limit - 1).substring(prefix.length()) : null);
  }
}
