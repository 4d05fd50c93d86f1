package io.entente.coordinator.internal.http;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.entente.coordinator.internal.document.Documents;
import io.entente.coordinator.internal.document.Fields;
import io.entente.coordinator.internal.engine.Act;
import io.entente.coordinator.internal.engine.Branch;
import io.entente.coordinator.internal.engine.Principal;
import io.entente.coordinator.internal.engine.Transaction;
import io.entente.coordinator.internal.query.Queries;
import io.entente.coordinator.internal.query.Search;
import io.entente.coordinator.internal.query.Views;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.message.Request;
import java.io.IOException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The routes by which operators act on transactions, singly or by filter. */
public final class Acts {
  private static final String ONE = "/v1/transactions/{xid}";
  static final int MAX_NOTE = 500;
  private static final String HELD =
      "it came from a backup undecided; read its barrier rows, and then act on its xid or with the condition \"held\"";

  private final Documents documents = new Documents();
  private final ObjectMapper mapper = new ObjectMapper();
  private final Gateway gateway;
  private final Queries log;
  private final Replies replies;
  private final Executor workers;

  /** The body of each of these routes. Every field is optional. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Order(
      @Nullable String by,
      @Nullable String note,
      @Nullable String outcome,
      @Nullable String branch,
      @Nullable String seal,
      @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean parkedToo,
      boolean dryRun) {}

  /** The transaction after an act, with what the act did or would do. */
  record One(
      @JsonUnwrapped Views.TransactionView transaction,
      String effect,
      boolean unanswered,
      boolean dryRun) {}

  /** What an act by filter did to one transaction, or why it was refused. */
  public record Effect(String xid, boolean refused, String effect, boolean unanswered) {}

  /** One page of an act by filter. While {@code next} is set, more may match. */
  public record Many(List<Effect> transactions, boolean dryRun, @Nullable String next) {}

  public Acts(Gateway gateway, Queries log, Replies replies, Executor workers) {
    this.gateway = gateway;
    this.log = log;
    this.replies = replies;
    this.workers = workers;
  }

  /** Commit and rollback of one transaction are callers' routes too, and not among these. */
  public List<Route> routes() {
    return List.of(
        single(ONE + "/retry", Act.Type.RETRY),
        single(ONE + "/branches/{name}/park", Act.Type.PARK),
        single(ONE + "/branches/{name}/resolve", Act.Type.RESOLVE),
        single(ONE + "/branches/{name}/keep", Act.Type.KEEP),
        single(ONE + "/branches/{name}/restore", Act.Type.RESTORE),
        Route.post("/v1/acts/{act}", this::many, Principal.Role.OPERATOR)
            .taking(LogRoutes.CONDITIONS));
  }

  private Route single(String template, Act.Type type) {
    return Route.post(
        template,
        request -> one(type, request, documents.read(request.body().array(), Order.class), 0),
        Principal.Role.OPERATOR);
  }

  CompletableFuture<Reply> one(Act.Type type, Exchange request, Order order, long waitMs) {
    if (order.branch() != null) {
      throw RefusedException.invalid("\"branch\" is for acts by filter; here the route names it");
    }
    String xid = request.xid();
    String branch = request.variables().size() > 1 ? request.variables().get(1) : null;
    return carryOut(act(type, xid, branch, null, order, request), order.seal())
        .thenCompose(
            result ->
                gateway
                    .poll(slice -> new Request.Await(xid, 0, slice), waitMs, request)
                    .thenCompose(
                        state ->
                            request.whenThereIsRoom(() -> describe(type, request, order, result))));
  }

  private Reply describe(Act.Type type, Exchange request, Order order, Act.Result result) {
    Views.TransactionView transaction =
        log.as(Principal.ANYONE, request.memory()::reserveRecords).current(request.xid());
    boolean decides = (type == Act.Type.ROLLBACK || type == Act.Type.COMMIT) && !order.dryRun();
    if (decides) {
      requireDecision(transaction, type);
    }
    return replies.json(
        decides && !transaction.status().isFinished() ? 202 : 200,
        new One(transaction, result.detail(), result.unanswered(), order.dryRun()));
  }

  private CompletableFuture<Act.Result> carryOut(Act act, @Nullable String seal) {
    return seal == null
        ? gateway.act(act)
        : gateway.actUnless(
            act,
            transaction -> isResealed(transaction, act, seal),
            "the rows in the way are no longer those that were shown; look at them again");
  }

  /** False where the engine has a refusal of its own. It must not throw, since the loop runs it. */
  private boolean isResealed(Transaction transaction, Act act, String seal) {
    Branch branch = transaction.branch(String.valueOf(act.branch()));
    Json conflict = branch == null ? null : branch.conflict();
    try {
      return conflict != null
          && act.who().covers(Principal.Role.OPERATOR, transaction)
          && !mapper.readTree(conflict.bytes()).path("seal").asText().equals(seal);
    } catch (IOException e) {
      return true;
    }
  }

  /** Refuses if the transaction has been decided, and not as was asked. */
  static void requireDecision(Views.TransactionView transaction, Act.Type asked) {
    if (transaction.status().isDecided()
        && transaction.status().isCommit() != (asked == Act.Type.COMMIT)) {
      throw new RefusedException(
          ErrorCode.DECIDED,
          "transaction "
              + Text.quote(transaction.xid())
              + " is "
              + transaction.status()
              + (transaction.reason() == null ? "" : ": " + transaction.reason()));
    }
  }

  private CompletableFuture<Reply> many(Exchange request) {
    String name =
        Fields.choice(
            "act",
            request.variables().get(0),
            Arrays.stream(Act.Type.values()).map(Act.Type::toString).toArray(String[]::new));
    Act.Type type = Act.Type.valueOf(name.toUpperCase(Locale.ROOT));
    Search search = LogRoutes.search(request.query());
    Order order = documents.read(request.body().array(), Order.class);
    if (!search.hasCondition()) {
      throw RefusedException.invalid(
          "give an xid or a condition; \"open\" takes every open transaction");
    } else if (order.branch() != null && !type.takesBranch()) {
      throw RefusedException.invalid(type + " applies to whole transactions, and takes no branch");
    } else if (order.seal() != null) {
      throw RefusedException.invalid("a seal is one branch's, so it needs an xid");
    }
    act(type, "", null, search, order, request); // A bad order is refused even if nothing matches.
    return CompletableFuture.supplyAsync(() -> request.view(log).list(search.onlyOpen()), workers)
        .thenCompose(
            page ->
                actOnPage(
                        page.transactions(),
                        search.held(),
                        xid -> act(type, xid, order.branch(), search, order, request))
                    .thenApply(all -> replies.ok(new Many(all, order.dryRun(), page.next()))));
  }

  /**
   * A held transaction may have been decided either way, so no wider condition sweeps it up. None
   * becomes held while a server runs, so the page is recent enough to tell.
   */
  private CompletableFuture<List<Effect>> actOnPage(
      List<Views.TransactionView> page, boolean heldToo, Function<String, Act> act) {
    Map<String, Effect> effects = new LinkedHashMap<>();
    page.forEach(each -> effects.put(each.xid(), new Effect(each.xid(), true, HELD, false)));
    return gateway
        .act(
            page.stream()
                .filter(each -> heldToo || !each.held())
                .map(each -> act.apply(each.xid()))
                .toList())
        .thenApply(
            results -> {
              results.forEach(result -> effects.put(result.xid(), effect(result)));
              return List.copyOf(effects.values());
            });
  }

  private static Effect effect(Act.Result result) {
    return new Effect(result.xid(), result.refusal() != null, result.detail(), result.unanswered());
  }

  /** Takes the search that has found the transaction, or null if the operator has named it. */
  public static Act act(
      Act.Type type,
      String xid,
      @Nullable String branch,
      @Nullable Search filter,
      Order order,
      Exchange request) {
    if (order.outcome() != null && type != Act.Type.RESOLVE) {
      throw RefusedException.invalid("only resolve takes an outcome");
    } else if (order.seal() != null && type != Act.Type.KEEP && type != Act.Type.RESTORE) {
      throw RefusedException.invalid("only keep and restore take a seal");
    }
    Act.Outcome outcome =
        order.outcome() == null
            ? null
            : Act.Outcome.valueOf(
                Fields.choice("outcome", order.outcome(), "done", "rejected")
                    .toUpperCase(Locale.ROOT));
    return new Act(
        type,
        xid,
        branch,
        filter == null ? null : filter.resource(),
        outcome,
        request.who(),
        request.author(order.by()),
        Fields.text("note", order.note(), MAX_NOTE),
        filter != null && !order.parkedToo(),
        order.dryRun());
  }
}
