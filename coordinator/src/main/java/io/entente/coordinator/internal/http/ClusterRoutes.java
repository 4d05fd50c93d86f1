package io.entente.coordinator.internal.http;

import io.entente.coordinator.internal.document.Documents;
import io.entente.coordinator.internal.document.Fields;
import io.entente.coordinator.internal.engine.Principal;
import io.entente.coordinator.internal.query.Cluster;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The routes that show and change a cluster. They run on workers. */
public final class ClusterRoutes {
  private final Cluster cluster;
  private final Replies replies;
  private final Executor workers;
  private final Documents documents = new Documents();

  /** The body that adds a node. */
  public record Address(@Nullable String raft) {}

  public ClusterRoutes(Cluster cluster, Replies replies, Executor workers) {
    this.cluster = cluster;
    this.replies = replies;
    this.workers = workers;
  }

  /** Those that every node answers for itself, with a leader or without. */
  public List<Route> ofEachNode() {
    return List.of(
        Route.get(
            "/v1/cluster",
            request -> CompletableFuture.completedFuture(replies.ok(cluster.status())),
            Principal.Role.VIEWER),
        Route.get(
            "/v1/cluster/hash",
            asking(Principal.Role.VIEWER, request -> cluster.hash()),
            Principal.Role.VIEWER),
        Route.post(
            "/v1/cluster/init",
            asking(Principal.Role.OPERATOR, request -> cluster.init()),
            Principal.Role.OPERATOR));
  }

  public List<Route> ofTheLeader() {
    Principal.Role operator = Principal.Role.OPERATOR;
    String node = "/v1/cluster/nodes/{id}";
    return List.of(
        Route.get(
            "/v1/cluster/leader",
            request -> CompletableFuture.completedFuture(replies.ok(cluster.status())),
            Principal.Role.VIEWER),
        Route.put(node, asking(operator, this::add), operator),
        Route.post(
            node + "/remove", asking(operator, request -> cluster.remove(id(request))), operator),
        Route.post(
            node + "/transfer",
            asking(operator, request -> cluster.transfer(id(request))),
            operator));
  }

  private Cluster.Status add(Exchange request) {
    String raft = documents.read(request.body().array(), Address.class).raft();
    if (raft == null) {
      throw Fields.wrong("raft", "is required");
    }
    return cluster.add(id(request), raft.strip());
  }

  private static String id(Exchange request) {
    return request.variables().get(0);
  }

  private Route.Handler asking(Principal.Role role, Function<Exchange, Object> question) {
    return request -> {
      request.who().require(role, "*");
      return CompletableFuture.supplyAsync(() -> replies.ok(question.apply(request)), workers);
    };
  }
}
