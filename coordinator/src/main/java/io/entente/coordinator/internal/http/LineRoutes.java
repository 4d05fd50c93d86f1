package io.entente.coordinator.internal.http;

import io.entente.coordinator.internal.engine.Principal;
import io.entente.coordinator.internal.journal.LineStore;
import io.entente.coordinator.internal.query.LineSearch;
import io.entente.coordinator.internal.query.Period;
import io.entente.coordinator.internal.query.Search;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** The route that searches the lines which services have logged inside transactions. */
public final class LineRoutes {
  private final LineStore store;
  private final Replies replies;
  private final Executor workers;

  public LineRoutes(LineStore store, Replies replies, Executor workers) {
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
            .taking(List.of("xid", "application", "level", "since", "until", "limit", "after")));
  }

  /** Any service may log under any xid, so seeing a transaction is no right to its lines. */
  private Reply search(Exchange request) {
    request.who().require(Principal.Role.VIEWER, "*");
    QueryParameters given = request.query();

    Period period = Period.parse(given.one("since"), given.one("until"), Instant.now());

    return replies.ok(
        new LineSearch(
                given.one("xid"),
                given.one("application"),
                LineSearch.parseLevel(given.one("level")),
                period,
                given.number("limit", Search.DEFAULT_LIMIT),
                given.one("after"))
            .run(store));
  }
}
