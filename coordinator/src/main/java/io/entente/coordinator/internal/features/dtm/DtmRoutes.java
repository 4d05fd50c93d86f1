package io.entente.coordinator.internal.features.dtm;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.entente.coordinator.internal.api.http.ApiRequest;
import io.entente.coordinator.internal.api.http.HttpReply;
import io.entente.coordinator.internal.api.http.LoopGateway;
import io.entente.coordinator.internal.api.http.Problem;
import io.entente.coordinator.internal.api.http.ReplyWriter;
import io.entente.coordinator.internal.api.http.Route;
import io.entente.coordinator.internal.api.http.routes.ActRoutes;
import io.entente.coordinator.internal.api.query.JournalQueries;
import io.entente.coordinator.internal.document.DocumentCodec;
import io.entente.coordinator.internal.document.FieldChecks;
import io.entente.coordinator.internal.transaction.state.OperatorAct;
import io.entente.coordinator.internal.transaction.state.Principal;
import io.entente.coordinator.internal.transaction.state.TransactionState;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.BoundedParser;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Request;
import io.entente.protocol.internal.message.Response;
import io.entente.protocol.internal.plan.BranchPlan;
import io.entente.protocol.internal.plan.Mode;
import io.entente.protocol.internal.plan.Plan;
import io.netty.handler.codec.http.HttpMethod;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.regex.Pattern;

/** DTM's routes, each turned into requests to the engine. */
public final class DtmRoutes {
  private static final String BASE = "/api/dtmsvr/";
  private static final long WAIT_MS = 10_000;
  private static final Map<String, String> SUCCESS = Map.of("dtm_result", "SUCCESS");
  private static final Pattern FAILURE = Pattern.compile("(?<!\"dtm_result\":\")FAILURE");
  private static final Pattern ONGOING = Pattern.compile("(?<!\"dtm_result\":\")ONGOING");

  private final ObjectMapper mapper;
  private final LoopGateway gateway;
  private final DtmQueries queries;

  /** A document that says that the work goes on. */
  private record Ongoing(@JsonProperty("dtm_result") String result, String message) {}

  /** Takes a mapper that passes over unknown fields. */
  public DtmRoutes(LoopGateway gateway, JournalQueries log, Executor workers, ObjectMapper mapper) {
    this.mapper = mapper;
    this.gateway = gateway;
    queries = new DtmQueries(log, workers);
  }

  public List<Route> routes() {
    Principal.Role caller = Principal.Role.CALLER;
    Principal.Role viewer = Principal.Role.VIEWER;
    List<Route> routes =
        new ArrayList<>(
            List.of(
                Route.get(
                    "/api/ping",
                    answering(request -> CompletableFuture.completedFuture(Map.of("msg", "pong")))),
                Route.get(
                    BASE + "newGid",
                    answering(
                        request ->
                            CompletableFuture.completedFuture(
                                Map.of(
                                    "dtm_result", "SUCCESS", "gid", UUID.randomUUID().toString()))),
                    caller),
                Route.post(BASE + "prepare", answering(this::prepare), caller),
                Route.post(BASE + "submit", answering(this::submit), caller),
                Route.post(BASE + "abort", answering(this::abort), caller),
                Route.post(BASE + "registerBranch", answering(this::register), caller),
                Route.post(BASE + "registerTccBranch", answering(this::register), caller),
                Route.get(BASE + "query", answering(queries::one), caller, viewer),
                Route.get(BASE + "all", answering(queries::all), viewer),
                Route.post(
                    BASE + "forceStop",
                    answering(request -> act(OperatorAct.Type.PARK, "forceStop", request)),
                    Principal.Role.OPERATOR),
                Route.post(
                    BASE + "resetNextCronTime",
                    answering(request -> act(OperatorAct.Type.RETRY, "resetNextCronTime", request)),
                    Principal.Role.OPERATOR)));
    Route.Handler unsupported =
        answering(
            request -> {
              throw new RefusedException(
                  ErrorCode.UNSUPPORTED,
                  "Entente supports DTM's saga, tcc and msg, and not this route: it has no XA,"
                      + " workflow or topics");
            });
    routes.add(Route.get(BASE + "{other}", unsupported, Principal.Role.values()));
    routes.add(Route.post(BASE + "{other}", unsupported, Principal.Role.values()));
    routes.add(
        new Route(
            HttpMethod.DELETE,
            BASE + "topic/{name}",
            List.of(Principal.Role.values()),
            null,
            unsupported,
            null));
    return routes.stream().map(route -> route.takingAnyQuery()).toList();
  }

  private CompletableFuture<?> prepare(ApiRequest request) {
    DtmRequest order = order(request);
    if (order.mode() == Mode.SAGA) {
      throw FieldChecks.wrong("trans_type", "is saga, which is submitted and never prepared");
    }
    return gateway
        .ask(new Request.Submit(plan(order, true, request), null, 0), request.who())
        .thenApply(
            response -> require(!((Response.State) response).status().isDecided(), response));
  }

  private CompletableFuture<?> submit(ApiRequest request) {
    DtmRequest order = order(request);
    long waitMs = order.waitResult() ? WAIT_MS : 0;
    // The Go and Node clients leave a delay out of the prepare.
    long delayMs = order.mode() == Mode.MESSAGE ? order.delayMs(custom(order)) : 0;
    return find(order, true)
        .thenCompose(
            known -> {
              boolean prepared = order.mode() == Mode.TCC || known.filter(Plan::open).isPresent();
              return gateway.await(
                  slice ->
                      prepared
                          ? new Request.CommitDone(order.xid(), 0, null, slice, delayMs)
                          : new Request.Submit(plan(order, false, request), null, slice),
                  waitMs,
                  request);
            })
        .thenApply(
            response -> {
              Response.State state = (Response.State) response;
              Object success = require(state.reason() == null, state);
              return waitMs == 0 || state.status().isFinished()
                  ? success
                  : new Ongoing("ONGOING", "it is " + state.status() + ", and goes on");
            });
  }

  /** A message's sender aborts only once it knows that its local transaction never will commit. */
  private CompletableFuture<?> abort(ApiRequest request) {
    DtmRequest order = order(request);
    String reason =
        order.rollbackReason() == null || order.rollbackReason().isEmpty()
            ? "aborted by its client"
            : order.rollbackReason();
    Request rollback =
        order.mode() == Mode.MESSAGE
            ? new Request.Report(order.xid(), 0, BranchPlan.SENDER, Answer.rejected(reason))
            : new Request.Rollback(order.xid(), 0, reason, false, 0);
    return find(order, true)
        .thenCompose(known -> gateway.ask(rollback, request.who()))
        .thenApply(
            response ->
                require(
                    response instanceof Response.State state && state.reason() != null, response));
  }

  private CompletableFuture<?> register(ApiRequest request) {
    DtmRequest order = order(request);
    if (order.mode() != Mode.TCC) {
      throw FieldChecks.wrong("trans_type", "must be tcc");
    }
    BranchPlan branch = order.toBranch();
    return find(order, false)
        .thenCompose(
            known -> {
              if (known.isEmpty()) {
                throw new RefusedException(
                    ErrorCode.CONFLICT,
                    "gid " + Text.quote(order.xid()) + " has not been prepared");
              }
              return gateway.ask(
                  new Request.AddBranch(order.xid(), 0, null, branch, null, 0), request.who());
            })
        .thenApply(
            response ->
                require(
                    response instanceof Response.BranchState state && state.result() == null,
                    response));
  }

  private CompletableFuture<?> act(OperatorAct.Type type, String route, ApiRequest request) {
    ActRoutes.ActDocument order =
        new ActRoutes.ActDocument(null, "DTM's " + route, null, null, null, false, false);
    return gateway
        .act(ActRoutes.act(type, order(request).xid(), null, null, order, request))
        .thenApply(result -> SUCCESS);
  }

  /**
   * The plan under the gid, if any. Only a refusal waits for the disk, since a request that follows
   * is answered after all that was recorded before it.
   */
  private CompletableFuture<Optional<Plan>> find(DtmRequest order, boolean mayBeNew) {
    Mode mode = order.mode();
    return gateway
        .peek(order.xid(), TransactionState::plan)
        .thenCompose(
            known ->
                known.map(plan -> isOfKind(plan, mode)).orElse(mayBeNew)
                    ? CompletableFuture.completedFuture(known)
                    : findDurable(order));
  }

  /** DTM's words must not settle a transaction of another kind. */
  private static boolean isOfKind(Plan plan, Mode mode) {
    return plan.mode() == mode && DtmDialect.NAME.equals(plan.dialect());
  }

  private CompletableFuture<Optional<Plan>> findDurable(DtmRequest order) {
    Mode mode = order.mode();
    return gateway
        .inspect(order.xid(), TransactionState::plan)
        .thenApply(
            known -> {
              if (known.filter(plan -> !isOfKind(plan, mode)).isPresent()) {
                throw new RefusedException(
                    ErrorCode.CONFLICT,
                    "gid "
                        + Text.quote(order.xid())
                        + " is in use, and not by a DTM "
                        + DtmDialect.type(mode));
              }
              return known;
            });
  }

  private static Object require(boolean holds, Response response) {
    if (holds) {
      return SUCCESS;
    }
    throw new RefusedException(
        ErrorCode.DECIDED,
        response instanceof Response.State state && state.reason() != null
            ? "it has rolled back: " + state.reason()
            : "it has committed");
  }

  private Plan plan(DtmRequest order, boolean open, ApiRequest request) {
    return order.toPlan(open, custom(order), request.trace());
  }

  private DtmRequest.Custom custom(DtmRequest order) {
    String custom =
        order.customData() == null || order.customData().isBlank() ? "{}" : order.customData();
    return FieldChecks.convert(
        "custom_data", () -> read(custom.getBytes(UTF_8), DtmRequest.Custom.class));
  }

  private DtmRequest order(ApiRequest request) {
    return read(request.body().array(), DtmRequest.class);
  }

  /** Through a tree, since the Java client sends one key twice. */
  private <T> T read(byte[] json, Class<T> type) {
    try (JsonParser parser = new BoundedParser(mapper.createParser(json))) {
      JsonNode tree = requireNonNullElse(mapper.<JsonNode>readTree(parser), mapper.missingNode());
      if (!tree.isObject()) {
        throw RefusedException.invalid("a JSON object is expected");
      }
      return mapper.treeToValue(tree, type);
    } catch (IOException e) {
      throw DocumentCodec.refusal(e);
    }
  }

  private Route.Handler answering(Function<ApiRequest, CompletableFuture<?>> handler) {
    return request ->
        CompletableFuture.completedFuture(request)
            .thenCompose(
                given ->
                    handler
                        .apply(given)
                        .thenApply(
                            document -> reply(document instanceof Ongoing ? 425 : 200, document)))
            .exceptionallyCompose(
                error ->
                    ReplyWriter.unwrap(error) instanceof RefusedException refused
                        ? CompletableFuture.completedFuture(refusal(Problem.of(refused)))
                        : CompletableFuture.failedFuture(error));
  }

  /**
   * Clients take FAILURE as final, so it is said only of a request that another try would not mend.
   */
  private HttpReply refusal(Problem problem) {
    return reply(
        problem.status(),
        problem.status() < 429
            ? Map.of("dtm_result", "FAILURE", "message", problem.detail())
            : Map.of("message", problem.detail()));
  }

  /** Clients search the whole body for these two words, so in users' text they are escaped. */
  private HttpReply reply(int status, Object document) {
    String json = mapper.valueToTree(document).toString();
    json = FAILURE.matcher(json).replaceAll("FAILUR\\\\u0045");
    json = ONGOING.matcher(json).replaceAll("ONGOIN\\\\u0047");
    return HttpReply.Whole.of(status, "application/json", json.getBytes(UTF_8));
  }
}
