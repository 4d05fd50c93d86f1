package io.entente.coordinator.internal.api.cli.commands;

import static java.util.Objects.requireNonNull;

import io.entente.coordinator.internal.api.cli.ApiClient;
import io.entente.coordinator.internal.api.cli.ServerOptions;
import io.entente.coordinator.internal.api.cli.Subcommand;
import io.entente.coordinator.internal.api.cli.Terminal;
import io.entente.coordinator.internal.api.http.routes.ClusterRoutes;
import io.entente.coordinator.internal.api.query.ClusterControl;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import java.util.Comparator;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code entente cluster}. */
@Command(name = "cluster", description = "Shows and changes a cluster.")
public final class ClusterCommand extends Subcommand {

  public ClusterCommand(Map<String, String> environment, Terminal terminal) {
    super(environment, terminal);
  }

  @Command(
      name = "status",
      description = "Lists the nodes, with each one's role and lag. Exits 1 with no leader.")
  void status(@Mixin ServerOptions options) {
    ApiClient remote = remote(options);
    ClusterControl.Status status = status(remote);
    print(options, status);
    if (status.leader() == null) {
      throw new RefusedException(
          ErrorCode.UNAVAILABLE,
          "node "
              + status.node()
              + " knows no leader"
              + (status.problem() == null ? "" : ": " + status.problem()));
    }
  }

  @Command(
      name = "init",
      description =
          "Founds a cluster with a majority of its listed nodes, without waiting for the rest.")
  void init(
      @Mixin ServerOptions options,
      @Option(names = "--yes", description = "Confirms that no missing node holds data.")
          boolean yes) {
    if (!yes) {
      throw RefusedException.invalid(
          "if a missing node holds a history, the new cluster will not have it: its open"
              + " transactions will never finish, and its xids may run a second time; add --yes if"
              + " no missing node has ever held data");
    }
    print(options, remote(options).post("/v1/cluster/init", Map.of(), ClusterControl.Status.class));
  }

  @Command(name = "add", description = "Adds a node. Start that node with an empty data directory.")
  void add(
      @Mixin ServerOptions options,
      @Parameters(paramLabel = "ID=HOST:PORT", description = "Its id and its Raft address.")
          String node) {
    String[] parts = node.strip().split("\\s*=\\s*", 2);
    if (parts.length < 2) {
      throw RefusedException.invalid(
          Text.quote(node) + " is not ID=HOST:PORT, like d=10.0.0.4:7442");
    }
    ClusterRoutes.Address address = new ClusterRoutes.Address(parts[1]);
    print(options, remote(options).put(path(parts[0]), address, ClusterControl.Status.class));
  }

  @Command(
      name = "remove",
      description = "Takes a node out, unless the others would have no majority running.")
  void remove(
      @Mixin ServerOptions options,
      @Parameters(paramLabel = "ID", description = "The node.") String id) {
    ApiClient remote = remote(options);
    ClusterControl.Status before = status(remote);
    if (id.equals(before.leader()) && before.nodes().size() > 1) {
      post(remote, successor(before), "/transfer");
    }
    print(options, post(remote, id, "/remove"));
  }

  @Command(name = "transfer", description = "Makes another node the leader.")
  void transfer(
      @Mixin ServerOptions options,
      @Parameters(
              paramLabel = "ID",
              arity = "0..1",
              description = "The node. Default: the follower that is least behind.")
          @Nullable String id) {
    ApiClient remote = remote(options);
    post(remote, id == null ? successor(status(remote)) : id, "/transfer");
    print(options, leadersStatus(remote));
  }

  /** Only the leader can tell which nodes are unreachable. */
  private static ClusterControl.Status status(ApiClient remote) {
    ClusterControl.Status own = remote.get("/v1/cluster", ClusterControl.Status.class);
    while (own.leader() == null && remote.moveOn()) {
      try {
        own = remote.get("/v1/cluster", ClusterControl.Status.class);
      } catch (RefusedException e) {
        break; // What the first has said is worth more.
      }
    }
    return own.leader() == null || own.leader().equals(own.node()) ? own : leadersStatus(remote);
  }

  private static ClusterControl.Status leadersStatus(ApiClient remote) {
    return remote.get("/v1/cluster/leader", ClusterControl.Status.class);
  }

  private static String successor(ClusterControl.Status status) {
    return status.nodes().stream()
        .filter(node -> node.role().equals("follower") && node.lag() != null)
        .min(Comparator.comparing(node -> requireNonNull(node.lag())))
        .orElseThrow(
            () -> new RefusedException(ErrorCode.CONFLICT, "no follower is there to take over"))
        .id();
  }

  private static ClusterControl.Status post(ApiClient remote, String id, String verb) {
    return remote.post(path(id) + verb, Map.of(), ClusterControl.Status.class);
  }

  private static String path(String id) {
    return "/v1/cluster/nodes/" + ApiClient.segment("node", id);
  }

  private void print(ServerOptions options, ClusterControl.Status status) {
    terminal.show(options, status, this::print);
  }

  private void print(ClusterControl.Status status) {
    terminal.table(
        Terminal.row("NODE", "ROLE", "LAG", "RAFT", "RPC", "HTTP"),
        status.nodes(),
        node ->
            Terminal.row(node.id(), node.role(), node.lag(), node.raft(), node.rpc(), node.http()));
    for (ClusterControl.Node node : status.nodes()) {
      ClusterControl.Transfer snapshot = node.snapshot();
      if (snapshot != null) {
        terminal.line(
            "Node %s has %d%% of a snapshot: %d of %d MiB."
                .formatted(
                    node.id(),
                    100 * snapshot.sentBytes() / snapshot.totalBytes(),
                    snapshot.sentBytes() >> 20,
                    snapshot.totalBytes() >> 20));
      }
    }
    if (status.cluster() != null) {
      terminal.line("Cluster id: " + status.cluster());
    }
    if (status.coordinator() != null) {
      terminal.line("Coordinator id: " + status.coordinator());
    }
  }
}
