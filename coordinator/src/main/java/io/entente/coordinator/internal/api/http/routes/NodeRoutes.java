package io.entente.coordinator.internal.api.http.routes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.entente.coordinator.internal.api.http.HttpReply;
import io.entente.coordinator.internal.api.http.Operation;
import io.entente.coordinator.internal.api.http.ReplyWriter;
import io.entente.coordinator.internal.api.http.Route;
import io.entente.coordinator.internal.transaction.state.Principal;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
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

  /** The node is healthy. */
  private record Health(String status) {}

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
            .takingAnyQuery()
            .describedAs(
                Operation.of("metrics", "Gives this node's metrics. For viewers.", "text/plain")),
        Route.get("/health/live", request -> health("live"))
            .takingAnyQuery()
            .describedAs(
                Operation.of("live", "Answers 200 while the process is running.", Health.class)),
        Route.get(
                "/health/ready",
                request -> {
                  readiness.run();
                  return health("ready");
                })
            .takingAnyQuery()
            .describedAs(
                Operation.of(
                    "ready",
                    "Answers 503 while the node cannot take new transactions.",
                    Health.class)),
        Route.get(
                "/openapi.yaml",
                request -> CompletableFuture.supplyAsync(NodeRoutes::description, workers))
            .takingAnyQuery()
            .describedAs(
                Operation.of(
                    "describe", "Gives the description of this API.", "application/yaml")));
  }

  private HttpReply metrics(Principal who) {
    return HttpReply.Whole.of(
        200, "text/plain; version=0.0.4; charset=utf-8", metrics.apply(who).getBytes(UTF_8));
  }

  private CompletableFuture<HttpReply> health(String status) {
    return CompletableFuture.completedFuture(replies.ok(new Health(status)));
  }

  private static HttpReply description() {
    try (InputStream in = requireNonNull(NodeRoutes.class.getResourceAsStream("openapi.yaml"))) {
      return HttpReply.Whole.of(200, "application/yaml", in.readAllBytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
