package io.entente.coordinator.internal.api.http.routes;

import static java.util.Objects.requireNonNullElse;

import io.entente.coordinator.internal.api.http.ApiRequest;
import io.entente.coordinator.internal.api.http.HttpReply;
import io.entente.coordinator.internal.api.http.LoopGateway;
import io.entente.coordinator.internal.api.http.Operation;
import io.entente.coordinator.internal.api.http.Parameter;
import io.entente.coordinator.internal.api.http.ReplyWriter;
import io.entente.coordinator.internal.api.http.Route;
import io.entente.coordinator.internal.api.query.JournalQueries;
import io.entente.coordinator.internal.api.query.ViewBuilder;
import io.entente.coordinator.internal.api.query.Views;
import io.entente.coordinator.internal.document.ApiField;
import io.entente.coordinator.internal.document.ApiSchema;
import io.entente.coordinator.internal.document.BranchDocument;
import io.entente.coordinator.internal.document.DocumentCodec;
import io.entente.coordinator.internal.document.EmptyDocument;
import io.entente.coordinator.internal.document.FieldChecks;
import io.entente.coordinator.internal.document.PlanDocument;
import io.entente.coordinator.internal.loop.WatchedHistories;
import io.entente.coordinator.internal.transaction.state.OperatorAct;
import io.entente.coordinator.internal.transaction.state.Principal;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Request;
import io.entente.protocol.internal.message.Response;
import io.entente.protocol.internal.plan.BranchPlan;
import io.entente.protocol.internal.plan.Limits;
import io.entente.protocol.internal.plan.Mode;
import io.entente.protocol.internal.plan.Plan;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The routes by which callers run transactions. */
public final class TransactionRoutes {
  private static final String ONE = "/v1/transactions/{xid}";
  static final Parameter BEGAN =
      Parameter.of(
          "began",
          Long.class,
          "The transaction's, so that a late request cannot reach another with its xid.");
  static final long USUAL_WAIT_MS = 10_000;

  private final DocumentCodec documents = new DocumentCodec();
  private final LoopGateway gateway;
  private final JournalQueries log;
  private final ActRoutes acts;
  private final ReplyWriter replies;
  private final Limits limits;

  private record Outcome(
      @ApiField(
              required = true,
              choices = {"done", "rejected", "failed"})
          @Nullable String outcome,
      @Nullable Json result,
      @Nullable String reason) {}

  /**
   * The body of commit and rollback. With by, dryRun or a rollback's note it is an operator's act,
   * and otherwise a caller's request.
   *
   * @param done for commit, caller-run branches to report as done
   * @param reason for rollback
   */
  @ApiSchema("Decision")
  private record Decision(
      @Nullable List<@Nullable String> done,
      @Nullable String reason,
      @ApiField(max = 100) @Nullable String by,
      @ApiField(max = ActRoutes.MAX_NOTE) @Nullable String note,
      boolean dryRun) {
    boolean isOrder(OperatorAct.Type type) {
      return by != null || dryRun || (note != null && type == OperatorAct.Type.ROLLBACK);
    }

    void check(OperatorAct.Type type, boolean ordered) {
      if (type == OperatorAct.Type.COMMIT && reason != null) {
        throw FieldChecks.wrong("reason", "is for a rollback");
      } else if (done != null && (ordered || type != OperatorAct.Type.COMMIT)) {
        throw FieldChecks.wrong("done", "is for a caller's commit");
      }
    }
  }

  public TransactionRoutes(
      LoopGateway gateway, JournalQueries log, ActRoutes acts, ReplyWriter replies, Limits limits) {
    this.gateway = gateway;
    this.log = log;
    this.acts = acts;
    this.replies = replies;
    this.limits = limits;
  }

  public List<Route> routes() {
    return Stream.concat(running().stream(), deciding().stream()).toList();
  }

  private List<Route> deciding() {
    Principal.Role caller = Principal.Role.CALLER;
    return List.of(
        Route.post(
                ONE + "/commit",
                request -> decide(request, OperatorAct.Type.COMMIT),
                caller,
                Principal.Role.OPERATOR)
            .taking(Parameter.WAIT, BEGAN)
            .describedAs(
                Operation.of(
                        "commit",
                        "Commits an open transaction once its branches are done. 409 if it rolls"
                            + " back.",
                        Views.TransactionView.class,
                        ActRoutes.One.class)
                    .reading(Decision.class)
                    .orAccepted()),
        Route.post(
                ONE + "/rollback",
                request -> decide(request, OperatorAct.Type.ROLLBACK),
                caller,
                Principal.Role.OPERATOR)
            .taking(Parameter.WAIT, BEGAN)
            .describedAs(
                Operation.of(
                        "rollback",
                        "Rolls an undecided transaction back, or asks a message's sender. 409 if"
                            + " it commits.",
                        Views.TransactionView.class,
                        ActRoutes.One.class)
                    .reading(Decision.class)
                    .orAccepted()));
  }

  private List<Route> running() {
    Principal.Role caller = Principal.Role.CALLER;
    return List.of(
        Route.post("/v1/transactions", this::submit, caller)
            .taking(Parameter.WAIT)
            .describedAs(
                Operation.of(
                        "submit",
                        "Begins a transaction, or finds the one that the same plan began. For"
                            + " callers.",
                        Views.TransactionView.class)
                    .reading(PlanDocument.class)
                    .orAccepted()),
        Route.get(ONE, this::show, caller, Principal.Role.VIEWER)
            .taking(Parameter.WAIT)
            .describedAs(
                Operation.of(
                    "show",
                    "Gives a transaction, after waiting for its end if asked to. For viewers,"
                        + " and its callers.",
                    Views.TransactionView.class)),
        Route.post(ONE + "/branches", this::addBranch, caller)
            .taking(Parameter.WAIT, BEGAN)
            .describedAs(
                Operation.of(
                        "addBranch",
                        "Adds a branch to an open transaction, and makes its forward call. For"
                            + " callers.",
                        Views.BranchReport.class)
                    .reading(BranchDocument.class)
                    .orAccepted()),
        Route.post(ONE + "/branches/{name}/outcome", this::report, caller)
            .taking(BEGAN)
            .describedAs(
                Operation.of(
                        "report",
                        "Says how a caller-run forward call ended, or the local transaction of a"
                            + " message's @sender. For callers.",
                        Views.BranchReport.class)
                    .reading(Outcome.class)),
        Route.post("/v1/restore/settle", this::settleRestore, Principal.Role.OPERATOR)
            .describedAs(
                Operation.of(
                        "settleRestore",
                        "Says that what a restored backup missed has been settled. Barriers purge"
                            + " again, and new sequences are no longer held. For operators.",
                        Response.Ok.class)
                    .reading(EmptyDocument.class)),
        Route.get("/v1/watermark", this::watermark, Principal.Role.values())
            .describedAs(
                Operation.of(
                    "watermark",
                    "Tells a participant which barrier rows it may purge. For any token.",
                    Response.Watermark.class)));
  }

  static long began(ApiRequest request) {
    String given = request.query().one("began");
    return given == null ? 0 : FieldChecks.convert("began", () -> Long.parseLong(given));
  }

  static long waitMs(ApiRequest request, long otherwise) {
    String given = request.query().one("wait");
    return given == null ? otherwise : FieldChecks.millisOrZero("wait", given);
  }

  /**
   * An open plan cannot finish before its initiator has the answer, so by default it is not waited
   * for. Nor is a signal, or a long sleep.
   */
  private CompletableFuture<HttpReply> submit(ApiRequest request) {
    Plan plan = documents.read(request.body().array(), PlanDocument.class).toPlan(request.trace());
    String xid = plan.xid();
    boolean endsAtWait = request.query().one("wait") == null;
    return gateway
        .submit(
            slice -> new Request.Submit(plan, null, slice, endsAtWait),
            waitMs(request, plan.open() && plan.body() == null ? 0 : USUAL_WAIT_MS),
            request)
        .thenCompose(
            history ->
                request.whenThereIsRoom(
                    () ->
                        progress(
                            history.isPresent()
                                ? view(history.get(), request)
                                : request.view(log).current(xid))));
  }

  private Views.TransactionView view(WatchedHistories.History history, ApiRequest request) {
    request.memory().reserveRecords(history.bytes());
    return request.view(log).of(history.entries());
  }

  private HttpReply progress(Views.TransactionView transaction) {
    return replies.json(transaction.status().isFinished() ? 200 : 202, transaction);
  }

  private CompletableFuture<HttpReply> show(ApiRequest request) {
    return gateway
        .poll(slice -> new Request.Await(request.xid(), 0, slice), waitMs(request, 0), request)
        .thenCompose(
            state ->
                request.whenThereIsRoom(
                    () -> replies.ok(request.view(log).current(request.xid()))));
  }

  private CompletableFuture<HttpReply> addBranch(ApiRequest request) {
    BranchDocument document = documents.read(request.body().array(), BranchDocument.class);
    long waitMs =
        waitMs(request, document.signal() || document.sleep() != null ? 0 : USUAL_WAIT_MS);
    String xid = request.xid();
    return gateway
        .inspect(xid, transaction -> transaction.plan().mode())
        .thenCompose(
            found -> {
              Mode mode = found.orElse(Mode.TCC);
              BranchPlan plan = document.toPlan("", mode);
              boolean unordered = document.after() == null;
              return gateway.poll(
                  slice ->
                      new Request.AddBranch(
                          xid, began(request), null, plan, null, slice, null, unordered, 0),
                  mode == Mode.MESSAGE ? 0 : waitMs,
                  request);
            })
        .thenCompose(state -> branch(xid, String.valueOf(document.name())))
        .thenApply(branch -> replies.json(branch.isUnderWay() ? 202 : 200, branch));
  }

  private CompletableFuture<Views.BranchReport> branch(String xid, String name) {
    return gateway
        .inspect(xid, transaction -> ViewBuilder.report(transaction, name))
        .thenApply(
            found ->
                found.orElseThrow(
                    () ->
                        new RefusedException(
                            ErrorCode.DECIDED,
                            "transaction "
                                + Text.quote(xid)
                                + " has rolled back, so branch "
                                + Text.quote(name)
                                + " cannot join it")));
  }

  private CompletableFuture<HttpReply> report(ApiRequest request) {
    Outcome body = documents.read(request.body().array(), Outcome.class);
    String outcome = FieldChecks.choice("outcome", body.outcome, "done", "rejected", "failed");
    if (body.result != null) {
      limits.check("result", body.result);
    }
    String reason =
        requireNonNullElse(body.reason, Objects.toString(body.result, "its caller said so"));
    Answer answer =
        outcome.equals("done")
            ? Answer.done(body.result)
            : outcome.equals("rejected") ? Answer.rejected(reason) : Answer.failed(reason);
    String name = request.variables().get(1);
    return gateway
        .ask(new Request.Report(request.xid(), began(request), name, answer), request.who())
        .thenCompose(state -> branch(request.xid(), name))
        .thenApply(
            branch -> {
              if (branch.outcome().equals("done") != outcome.equals("done")) {
                throw new RefusedException(
                    ErrorCode.DECIDED,
                    "the outcome of branch "
                        + Text.quote(name)
                        + " stands as "
                        + branch.outcome()
                        + ", and its transaction is "
                        + branch.transactionStatus());
              }
              return replies.ok(branch);
            });
  }

  /** What its initiator cannot ask of a plan that was submitted whole, an operator still may. */
  private CompletableFuture<HttpReply> decide(ApiRequest request, OperatorAct.Type type) {
    Decision body = documents.read(request.body().array(), Decision.class);
    Principal who = request.who();
    boolean ordered = body.isOrder(type) || !who.has(Principal.Role.CALLER);
    body.check(type, ordered);
    if (ordered && began(request) != 0) {
      throw FieldChecks.wrong("began", "is for a caller, and not for an operator's act");
    }
    ActRoutes.ActDocument order =
        new ActRoutes.ActDocument(
            body.by,
            body.note == null ? body.reason : body.note,
            null,
            null,
            null,
            false,
            body.dryRun);
    if (ordered) {
      return acts.one(type, request, order, body.dryRun ? 0 : waitMs(request, 0));
    }
    long waitMs = waitMs(request, USUAL_WAIT_MS);
    List<String> done = FieldChecks.list("done", body.done);
    LongFunction<Request> asked =
        slice ->
            type == OperatorAct.Type.COMMIT
                ? new Request.CommitDone(request.xid(), began(request), done, slice)
                : new Request.Rollback(
                    request.xid(),
                    began(request),
                    requireNonNullElse(body.reason, "asked for over HTTP"),
                    false,
                    slice);
    return gateway
        .poll(asked, waitMs, request)
        .thenCompose(
            state ->
                request.whenThereIsRoom(
                    () -> concluded(request.view(log).current(request.xid()), type)))
        .exceptionallyCompose(
            error ->
                ReplyWriter.unwrap(error) instanceof RefusedException refused
                        && refused.code() == ErrorCode.CONFLICT
                        && who.has(Principal.Role.OPERATOR)
                    ? acts.one(type, request, order, waitMs)
                    : CompletableFuture.failedFuture(error));
  }

  private HttpReply concluded(Views.TransactionView transaction, OperatorAct.Type type) {
    ActRoutes.requireDecision(transaction, type);
    return progress(transaction);
  }

  private CompletableFuture<HttpReply> watermark(ApiRequest request) {
    return gateway.ask(new Request.GetWatermark(), request.who()).thenApply(replies::ok);
  }

  private CompletableFuture<HttpReply> settleRestore(ApiRequest request) {
    return gateway.ask(new Request.SettleRestore(), request.who()).thenApply(replies::ok);
  }
}
