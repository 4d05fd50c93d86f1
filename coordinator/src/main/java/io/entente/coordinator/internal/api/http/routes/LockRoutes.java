package io.entente.coordinator.internal.api.http.routes;

import io.entente.coordinator.internal.api.http.ApiRequest;
import io.entente.coordinator.internal.api.http.HttpReply;
import io.entente.coordinator.internal.api.http.LoopGateway;
import io.entente.coordinator.internal.api.http.Operation;
import io.entente.coordinator.internal.api.http.Parameter;
import io.entente.coordinator.internal.api.http.ReplyWriter;
import io.entente.coordinator.internal.api.http.Route;
import io.entente.coordinator.internal.api.query.TransactionSearch;
import io.entente.coordinator.internal.transaction.engine.GlobalLocks;
import io.entente.coordinator.internal.transaction.state.Principal;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The route that shows who holds rows, and who waits for them. */
public final class LockRoutes {
  private final LoopGateway gateway;
  private final ReplyWriter replies;

  public LockRoutes(LoopGateway gateway, ReplyWriter replies) {
    this.gateway = gateway;
    this.replies = replies;
  }

  public List<Route> routes() {
    return List.of(
        Route.get("/v1/locks", this::list, Principal.Role.VIEWER)
            .taking(Parameter.LIMIT)
            .describedAs(
                Operation.of(
                    "locks",
                    "Lists the locked rows, first those that transactions wait for. For"
                        + " viewers of every resource.",
                    GlobalLocks.Listing.class)));
  }

  /** A store's rows belong to no one resource. */
  private CompletableFuture<HttpReply> list(ApiRequest request) {
    request.who().require(Principal.Role.VIEWER, "*");
    int limit = request.query().number("limit", TransactionSearch.DEFAULT_LIMIT);
    TransactionSearch.checkLimit(limit);
    return gateway.locks(limit).thenApply(replies::ok);
  }
}
