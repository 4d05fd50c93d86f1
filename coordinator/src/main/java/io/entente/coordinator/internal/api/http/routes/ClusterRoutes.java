package io.entente.coordinator.internal.api.http.routes;

import io.entente.coordinator.internal.api.http.ApiRequest;
import io.entente.coordinator.internal.api.http.Operation;
import io.entente.coordinator.internal.api.http.ReplyWriter;
import io.entente.coordinator.internal.api.http.Route;
import io.entente.coordinator.internal.api.query.ClusterControl;
import io.entente.coordinator.internal.document.ApiField;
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

  /**
   * The body that adds a node.
   *
   * @param raft HOST:PORT
   */
  public record Address(@ApiField(required = true) @Nullable String raft) {}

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
                Principal.Role.VIEWER)
            .describedAs(
                Operation.of(
                    "cluster",
                    "Gives what this node knows of its cluster. A single node is a cluster of one."
                        + " For viewers.",
                    ClusterControl.Status.class)),
        Route.get(
                "/v1/cluster/hash",
                asking(Principal.Role.VIEWER, request -> cluster.hash()),
                Principal.Role.VIEWER)
            .describedAs(
                Operation.of(
                    "stateHash",
                    "Reads this node's whole store. Nodes at the same index have the same"
                        + " hash. For viewers of every resource.",
                    ClusterControl.StateHash.class)),
        Route.post(
                "/v1/cluster/init",
                asking(Principal.Role.OPERATOR, request -> cluster.init()),
                Principal.Role.OPERATOR)
            .describedAs(
                Operation.of(
                    "initCluster",
                    "Founds a cluster with a majority of its listed nodes, and so without any"
                        + " history that the others hold. For operators of every resource.",
                    ClusterControl.Status.class)));
  }

  public List<Route> ofTheLeader() {
    Principal.Role operator = Principal.Role.OPERATOR;
    String node = "/v1/cluster/nodes/{id}";
    return List.of(
        Route.get(
                "/v1/cluster/leader",
                request -> CompletableFuture.completedFuture(replies.ok(cluster.status())),
                Principal.Role.VIEWER)
            .describedAs(
                Operation.of(
                    "clusterFromLeader",
                    "Gives the leader's view of the cluster, which shows unreachable nodes. For viewers.",
                    ClusterControl.Status.class)),
        Route.put(node, asking(operator, this::add), operator)
            .describedAs(
                Operation.of(
                        "addNode",
                        "Lets a node join. For operators of every resource.",
                        ClusterControl.Status.class)
                    .reading(Address.class)),
        Route.post(
                node + "/remove",
                asking(operator, request -> cluster.remove(id(request))),
                operator)
            .describedAs(
                Operation.of(
                    "removeNode",
                    "Takes a node out; 409 for the leader, or if no majority would be"
                        + " running. For operators of every resource.",
                    ClusterControl.Status.class)),
        Route.post(
                node + "/transfer",
                asking(operator, request -> cluster.transfer(id(request))),
                operator)
            .describedAs(
                Operation.of(
                    "transferLead",
                    "Makes the node the leader. For operators of every resource.",
                    ClusterControl.Status.class)));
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
