package io.entente.coordinator.internal.api.http.routes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.entente.coordinator.internal.api.http.HttpReply;
import io.entente.coordinator.internal.api.http.ReplyWriter;
import io.entente.coordinator.internal.api.http.Route;
import io.entente.coordinator.internal.transaction.state.Principal;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;

/**
 * The routes about this process, which need no engine: health, metrics and the API's description.
 */
public final class NodeRoutes {
  private final ReplyWriter replies;
  private final Executor workers;
  private final Function<Principal, String> metrics;
  private final Runnable readiness;

  /** Takes a {@code readiness} check that refuses when new transactions would be refused. */
  public NodeRoutes(
      ReplyWriter replies,
      Executor workers,
      Function<Principal, String> metrics,
      Runnable readiness) {
    this.replies = replies;
    this.workers = workers;
    this.metrics = metrics;
    this.readiness = readiness;
  }

  public List<Route> routes() {
    return List.of(
        Route.get(
                "/metrics",
                request -> CompletableFuture.supplyAsync(() -> metrics(request.who()), workers),
                Principal.Role.VIEWER)
            .taking(null),
        Route.get("/health/live", request -> health("live")).taking(null),
        Route.get(
                "/health/ready",
                request -> {
                  readiness.run();
                  return health("ready");
                })
            .taking(null),
        Route.get(
                "/openapi.yaml",
                request -> CompletableFuture.supplyAsync(NodeRoutes::description, workers))
            .taking(null));
  }

  private HttpReply metrics(Principal who) {
    return HttpReply.Whole.of(
        200, "text/plain; version=0.0.4; charset=utf-8", metrics.apply(who).getBytes(UTF_8));
  }

  private CompletableFuture<HttpReply> health(String status) {
    return CompletableFuture.completedFuture(replies.ok(Map.of("status", status)));
  }

  private static HttpReply description() {
    try (InputStream in = requireNonNull(NodeRoutes.class.getResourceAsStream("openapi.yaml"))) {
      return HttpReply.Whole.of(200, "application/yaml", in.readAllBytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
