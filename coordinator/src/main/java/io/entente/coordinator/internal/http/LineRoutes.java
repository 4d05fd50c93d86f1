package io.entente.coordinator.internal.http;

import io.entente.coordinator.internal.engine.Principal;
import io.entente.coordinator.internal.engine.Transaction;
import io.entente.coordinator.internal.journal.LineStore;
import io.entente.coordinator.internal.query.LineSearch;
import io.entente.coordinator.internal.query.Period;
import io.entente.coordinator.internal.query.Queries;
import io.entente.coordinator.internal.query.Search;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** The route that searches the lines which services have logged inside transactions. */
public final class LineRoutes {
  private final LineStore store;
  private final Queries log;
  private final Replies replies;
  private final Executor workers;

  public LineRoutes(LineStore store, Queries log, Replies replies, Executor workers) {
    this.store = store;
    this.log = log;
    this.replies = replies;
    this.workers = workers;
  }

  public List<Route> routes() {
    return List.of(
        Route.get(
                "/v1/logs",
                request -> CompletableFuture.supplyAsync(() -> search(request), workers),
                Principal.Role.VIEWER)
            .taking(List.of("xid", "service", "level", "since", "until", "limit", "after")));
  }

  private Reply search(Exchange request) {
    QueryParameters given = request.query();
    String xid = given.one("xid");
    Period period = Period.parse(given.one("since"), given.one("until"), Instant.now());
    if (!request.who().covers(Principal.Role.VIEWER, "*")) {
      period = visiblePart(period, xid, request.who());
    }
    return replies.ok(
        new LineSearch(
                xid,
                given.one("service"),
                LineSearch.parseLevel(given.one("level")),
                period,
                given.number("limit", Search.DEFAULT_LIMIT),
                given.one("after"))
            .run(store));
  }

  /** Older lines may be those of another transaction that had the xid. */
  private Period visiblePart(Period period, @Nullable String xid, Principal who) {
    Transaction transaction = xid == null ? null : log.as(who).find(xid).orElse(null);
    if (transaction == null) {
      who.require(Principal.Role.VIEWER, "*");
      return period;
    }
    long earliest = transaction.createdAt() - Duration.ofMinutes(1).toMillis();
    return new Period(Math.max(period.sinceMs(), earliest), period.untilMs());
  }
}
