package io.entente.coordinator.internal.features.logs;

import io.entente.coordinator.internal.api.http.ApiRequest;
import io.entente.coordinator.internal.api.http.HttpReply;
import io.entente.coordinator.internal.api.http.Operation;
import io.entente.coordinator.internal.api.http.Parameter;
import io.entente.coordinator.internal.api.http.QueryParameters;
import io.entente.coordinator.internal.api.http.ReplyWriter;
import io.entente.coordinator.internal.api.http.Route;
import io.entente.coordinator.internal.api.query.TimeRange;
import io.entente.coordinator.internal.api.query.TransactionSearch;
import io.entente.coordinator.internal.transaction.state.Principal;
import io.entente.protocol.internal.message.LogLine;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** The route that searches the lines which services have logged inside transactions. */
public final class LineRoutes {
  private final LineStore store;
  private final ReplyWriter replies;
  private final Executor workers;

  public LineRoutes(LineStore store, ReplyWriter replies, Executor workers) {
    this.store = store;
    this.replies = replies;
    this.workers = workers;
  }

  public List<Route> routes() {
    return List.of(
        Route.get(
                "/v1/lines",
                request -> CompletableFuture.supplyAsync(() -> search(request), workers),
                Principal.Role.VIEWER)
            .taking(
                Parameter.of("xid", String.class, "Only those of this transaction."),
                Parameter.of("application", String.class, "Only those of this application."),
                Parameter.of("level", LogLine.Level.class, "The least severe one to give."),
                Parameter.SINCE,
                Parameter.UNTIL,
                Parameter.LIMIT,
                Parameter.AFTER)
            .describedAs(
                Operation.of(
                    "lines",
                    "Searches the lines that services have logged inside transactions. For"
                        + " viewers of every resource.",
                    LineSearch.Page.class)));
  }

  /** Any service may log under any xid, so seeing a transaction is no right to its lines. */
  private HttpReply search(ApiRequest request) {
    request.who().require(Principal.Role.VIEWER, "*");
    QueryParameters given = request.query();

    TimeRange period = TimeRange.parse(given.one("since"), given.one("until"), Instant.now());

    return replies.ok(
        new LineSearch(
                given.one("xid"),
                given.one("application"),
                LineSearch.parseLevel(given.one("level")),
                period,
                given.number("limit", TransactionSearch.DEFAULT_LIMIT),
                given.one("after"))
            .run(store));
  }
}
