package io.entente.coordinator.internal.api.http.routes;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.entente.coordinator.internal.api.http.ApiRequest;
import io.entente.coordinator.internal.api.http.HttpReply;
import io.entente.coordinator.internal.api.http.LoopGateway;
import io.entente.coordinator.internal.api.http.Operation;
import io.entente.coordinator.internal.api.http.Parameter;
import io.entente.coordinator.internal.api.http.ReplyWriter;
import io.entente.coordinator.internal.api.http.Route;
import io.entente.coordinator.internal.api.query.JournalQueries;
import io.entente.coordinator.internal.api.query.TransactionSearch;
import io.entente.coordinator.internal.api.query.Views;
import io.entente.coordinator.internal.document.ApiField;
import io.entente.coordinator.internal.document.ApiSchema;
import io.entente.coordinator.internal.document.DocumentCodec;
import io.entente.coordinator.internal.document.FieldChecks;
import io.entente.coordinator.internal.transaction.state.OperatorAct;
import io.entente.coordinator.internal.transaction.state.Principal;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.message.Request;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** The routes by which operators act on transactions, singly or by filter. */
public final class ActRoutes {
  /** The start of the paths of the acts on all the transactions that meet some conditions. */
  public static final String BY_CONDITIONS = "/v1/acts/";

  private static final String ONE = "/v1/transactions/{xid}";
  public static final int MAX_NOTE = 500;

  private final DocumentCodec documents = new DocumentCodec();

  private final LoopGateway gateway;
  private final JournalQueries log;
  private final ReplyWriter replies;
  private final Executor workers;

  /**
   * The body of an operator's act. Every field is optional.
   *
   * @param outcome for resolve
   * @param branch for park, resolve, keep and restore by conditions
   * @param seal for keep and restore, that of the conflict that was seen. 409 if the branch now has
   *     another
   * @param parkedToo by conditions, also acts on the branches that an operator has parked
   */
  @ApiSchema("Act")
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record ActDocument(
      @ApiField(max = 100) @Nullable String by,
      @ApiField(max = MAX_NOTE) @Nullable String note,
      @ApiField(choices = {"done", "rejected"}) @Nullable String outcome,
      @Nullable String branch,
      @Nullable String seal,
      @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean parkedToo,
      boolean dryRun) {}

  /**
   * The transaction after an act.
   *
   * @param effect what the act did or would do
   * @param unanswered whether a call to its branch may yet take effect
   */
  @ApiSchema("ActedTransaction")
  record One(
      @JsonUnwrapped Views.TransactionView transaction,
      String effect,
      boolean unanswered,
      boolean dryRun) {}

  /** What an act by filter did to one transaction, or why it was refused. */
  public record ActResult(String xid, boolean refused, String effect, boolean unanswered) {}

  /** One page of an act by filter. While {@code next} is set, more may match. */
  public record Many(List<ActResult> transactions, boolean dryRun, @Nullable String next) {}

  public ActRoutes(LoopGateway gateway, JournalQueries log, ReplyWriter replies, Executor workers) {
    this.gateway = gateway;
    this.log = log;
    this.replies = replies;
    this.workers = workers;
  }

  /** Commit and rollback of one transaction are callers' routes too, and not among these. */
  public List<Route> routes() {
    return List.of(
        single(
            ONE + "/retry",
            OperatorAct.Type.RETRY,
            "Calls the waiting and parked branches now. For operators."),
        single(
            ONE + "/branches/{name}/park",
            OperatorAct.Type.PARK,
            "Stops a branch's retries. For operators."),
        single(
            ONE + "/branches/{name}/resolve",
            OperatorAct.Type.RESOLVE,
            "Records that a person did a parked branch's work. It needs a note. For"
                + " operators."),
        single(
            ONE + "/branches/{name}/keep",
            OperatorAct.Type.KEEP,
            "Finishes a parked undo, but keeps the rows that were changed from outside. It"
                + " needs a note. For operators."),
        single(
            ONE + "/branches/{name}/restore",
            OperatorAct.Type.RESTORE,
            "Finishes a parked undo, and overwrites the rows that were changed from outside."
                + " It needs a note. For operators."),
        Route.post("/v1/acts/{act}", this::many, Principal.Role.OPERATOR)
            .taking(JournalRoutes.conditions())
            .describedAs(
                Operation.of(
                        "actOnMany",
                        "Acts on one page of the open transactions that meet the conditions. It"
                            + " refuses held ones unless held is among those. For operators.",
                        Many.class)
                    .reading(ActDocument.class)
                    .where(Parameter.of("act", OperatorAct.Type.class, "What to do to each."))));
  }

  private Route single(String template, OperatorAct.Type type, String summary) {
    return Route.post(
            template,
            request ->
                one(type, request, documents.read(request.body().array(), ActDocument.class), 0),
            Principal.Role.OPERATOR)
        .describedAs(Operation.of(type.toString(), summary, One.class).reading(ActDocument.class));
  }

  CompletableFuture<HttpReply> one(
      OperatorAct.Type type, ApiRequest request, ActDocument document, long waitMs) {
    if (document.branch() != null) {
      throw RefusedException.invalid("\"branch\" is for acts by filter; here the route names it");
    }
    String xid = request.xid();
    String branch = request.variables().size() > 1 ? request.variables().get(1) : null;
    return gateway
        .act(act(type, xid, branch, null, document, request))
        .thenCompose(
            result ->
                gateway
                    .poll(slice -> new Request.Await(xid, 0, slice), waitMs, request)
                    .thenCompose(
                        state ->
                            request.whenThereIsRoom(
                                () -> describe(type, request, document, result))));
  }

  private HttpReply describe(
      OperatorAct.Type type, ApiRequest request, ActDocument document, OperatorAct.Result result) {
    Views.TransactionView transaction =
        log.as(Principal.ANYONE, request.memory()::reserveRecords).current(request.xid());
    boolean decides =
        (type == OperatorAct.Type.ROLLBACK || type == OperatorAct.Type.COMMIT)
            && !document.dryRun();
    if (decides) {
      requireDecision(transaction, type);
    }
    return replies.json(
        decides && !transaction.status().isFinished() ? 202 : 200,
        new One(transaction, result.detail(), result.unanswered(), document.dryRun()));
  }

  /** Refuses if the transaction has been decided, and not as was asked. */
  static void requireDecision(Views.TransactionView transaction, OperatorAct.Type asked) {
    if (transaction.status().isDecided()
        && transaction.status().isCommit() != (asked == OperatorAct.Type.COMMIT)) {
      throw new RefusedException(
          ErrorCode.DECIDED,
          "transaction "
              + Text.quote(transaction.xid())
              + " is "
              + transaction.status()
              + (transaction.reason() == null ? "" : ": " + transaction.reason()));
    }
  }

  private CompletableFuture<HttpReply> many(ApiRequest request) {
    String name =
        FieldChecks.choice(
            "act",
            request.variables().get(0),
            Arrays.stream(OperatorAct.Type.values())
                .map(OperatorAct.Type::toString)
                .toArray(String[]::new));
    OperatorAct.Type type = OperatorAct.Type.valueOf(name.toUpperCase(Locale.ROOT));
    TransactionSearch search = JournalRoutes.search(request.query());
    ActDocument document = documents.read(request.body().array(), ActDocument.class);
    if (!search.hasCondition()) {
      throw RefusedException.invalid(
          "give an xid or a condition; \"open\" takes every open transaction");
    } else if (document.branch() != null && !type.takesBranch()) {
      throw RefusedException.invalid(type + " applies to whole transactions, and takes no branch");
    } else if (document.seal() != null) {
      throw RefusedException.invalid(
          "a seal belongs to one branch, so name the transaction and the branch");
    }
    // A bad document is refused even if nothing matches.
    act(type, "", null, search, document, request);
    return CompletableFuture.supplyAsync(() -> request.view(log).list(search.onlyOpen()), workers)
        .thenCompose(
            page ->
                gateway
                    .act(
                        page.transactions().stream()
                            .map(
                                each ->
                                    act(
                                        type,
                                        each.xid(),
                                        document.branch(),
                                        search,
                                        document,
                                        request))
                            .toList())
                    .thenApply(results -> results.stream().map(ActRoutes::effect).toList())
                    .thenApply(all -> replies.ok(new Many(all, document.dryRun(), page.next()))));
  }

  private static ActResult effect(OperatorAct.Result result) {
    return new ActResult(
        result.xid(), result.refusal() != null, result.detail(), result.unanswered());
  }

  /** Takes the search that has found the transaction, or null if the operator has named it. */
  public static OperatorAct act(
      OperatorAct.Type type,
      String xid,
      @Nullable String branch,
      @Nullable TransactionSearch filter,
      ActDocument document,
      ApiRequest request) {
    if (document.outcome() != null && type != OperatorAct.Type.RESOLVE) {
      throw RefusedException.invalid("only resolve takes an outcome");
    } else if (document.seal() != null
        && type != OperatorAct.Type.KEEP
        && type != OperatorAct.Type.RESTORE) {
      throw RefusedException.invalid("only keep and restore take a seal");
    }
    OperatorAct.Outcome outcome =
        document.outcome() == null
            ? null
            : OperatorAct.Outcome.valueOf(
                FieldChecks.choice("outcome", document.outcome(), "done", "rejected")
                    .toUpperCase(Locale.ROOT));
    return new OperatorAct(
        type,
        xid,
        branch,
        filter == null ? null : filter.resource(),
        outcome,
        request.who(),
        request.author(document.by()),
        FieldChecks.text("note", document.note(), MAX_NOTE),
        new OperatorAct.Guards(
            filter != null && !document.parkedToo(),
            filter != null && !filter.held(),
            document.seal()),
        document.dryRun());
  }
}
