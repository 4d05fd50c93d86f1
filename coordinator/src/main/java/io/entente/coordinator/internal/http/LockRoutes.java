package io.entente.coordinator.internal.http;

import io.entente.coordinator.internal.engine.Principal;
import io.entente.coordinator.internal.query.Search;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The route that shows who holds rows, and who waits for them. */
public final class LockRoutes {
  private final Gateway gateway;
  private final Replies replies;

  public LockRoutes(Gateway gateway, Replies replies) {
    this.gateway = gateway;
    this.replies = replies;
  }

  public List<Route> routes() {
    return List.of(
        Route.get("/v1/locks", this::list, Principal.Role.VIEWER).taking(List.of("limit")));
  }

  /** A store's rows belong to no one resource. */
  private CompletableFuture<Reply> list(Exchange request) {
    request.who().require(Principal.Role.VIEWER, "*");
    int limit = request.query().number("limit", Search.DEFAULT_LIMIT);
    Search.checkLimit(limit);
    return gateway.locks(limit).thenApply(replies::ok);
  }
}
