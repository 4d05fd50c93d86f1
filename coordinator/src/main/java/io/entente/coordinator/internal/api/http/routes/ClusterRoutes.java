package io.entente.coordinator.internal.api.http.routes;

import io.entente.coordinator.internal.api.http.ApiRequest;
import io.entente.coordinator.internal.api.http.ReplyWriter;
import io.entente.coordinator.internal.api.http.Route;
import io.entente.coordinator.internal.api.query.ClusterControl;
import io.entente.coordinator.internal.document.DocumentCodec;
import io.entente.coordinator.internal.document.FieldChecks;
import io.entente.coordinator.internal.transaction.state.Principal;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The routes that show and change a cluster. They run on workers. */
public final class ClusterRoutes {
  private final ClusterControl cluster;
  private final ReplyWriter replies;
  private final Executor workers;
  private final DocumentCodec documents = new DocumentCodec();

  /** The body that adds a node. */
  public record Address(@Nullable String raft) {}

  public ClusterRoutes(ClusterControl cluster, ReplyWriter replies, Executor workers) {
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

  private ClusterControl.Status add(ApiRequest request) {
    String raft = documents.read(request.body().array(), Address.class).raft();
    if (raft == null) {
      throw FieldChecks.wrong("raft", "is required");
    }
    return cluster.add(id(request), raft.strip());
  }

  private static String id(ApiRequest request) {
    return request.variables().get(0);
  }

  private Route.Handler asking(Principal.Role role, Function<ApiRequest, Object> question) {
    return request -> {
      request.who().require(role, "*");
      return CompletableFuture.supplyAsync(() -> replies.ok(question.apply(request)), workers);
    };
  }
}
