package io.entente.coordinator.internal.cli;

import static java.util.Objects.requireNonNull;

import io.entente.coordinator.internal.http.ClusterRoutes;
import io.entente.coordinator.internal.query.Cluster;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code entente cluster}. */
@Command(
    name = "cluster",
    description = "Shows and changes a cluster.",
    synopsisSubcommandLabel = "COMMAND")
final class ClusterCommand {
  private final Map<String, String> environment;
  private final Terminal terminal;

  ClusterCommand(Map<String, String> environment, Terminal terminal) {
    this.environment = environment;
    this.terminal = terminal;
  }

  @Command(
      name = "status",
      description = "Lists the nodes, with each one's role and lag. Exits 1 with no leader.")
  void status(@Mixin ServerOptions options) {
    Remote remote = new Remote(options, environment);
    Cluster.Status status = status(remote);
    print(options, remote, status);
    if (status.leader() == null) {
      throw new RefusedException(
          ErrorCode.UNAVAILABLE, "node " + status.node() + " knows no leader");
    }
  }

  @Command(
      name = "add",
      description = "Lets a node join, which it does once it runs with an empty directory.")
  void add(
      @Mixin ServerOptions options,
      @Parameters(paramLabel = "ID=HOST:PORT", description = "Its id and its Raft address.")
          String node) {
    String[] parts = node.strip().split("\\s*=\\s*", 2);
    if (parts.length < 2) {
      throw RefusedException.invalid(
          Text.quote(node) + " is not ID=HOST:PORT, like d=10.0.0.4:7442");
    }
    Remote remote = new Remote(options, environment);
    print(
        options,
        remote,
        remote.ask(
            "PUT",
            path(parts[0]),
            new ClusterRoutes.Address(parts[1]),
            Cluster.Status.class,
            Remote.READ_MS));
  }

  @Command(
      name = "remove",
      description = "Takes a node out, unless the others would have no majority running.")
  void remove(@Mixin ServerOptions options, @Parameters(paramLabel = "ID") String id) {
    Remote remote = new Remote(options, environment);
    Cluster.Status before = status(remote);
    if (id.equals(before.leader()) && before.nodes().size() > 1) {
      post(remote, successor(before), "/transfer");
    }
    print(options, remote, post(remote, id, "/remove"));
  }

  @Command(name = "transfer", description = "Makes another node the leader.")
  void transfer(
      @Mixin ServerOptions options,
      @Parameters(
              paramLabel = "ID",
              arity = "0..1",
              description = "Default: the follower that is least behind.")
          @Nullable String id) {
    Remote remote = new Remote(options, environment);
    post(remote, id == null ? successor(status(remote)) : id, "/transfer");
    print(options, remote, leadersStatus(remote));
  }

  /** Only the leader can tell which nodes are unreachable. */
  private static Cluster.Status status(Remote remote) {
    Cluster.Status own = remote.ask("/v1/cluster", null, Cluster.Status.class, Remote.READ_MS);
    return own.leader() == null || own.leader().equals(own.node()) ? own : leadersStatus(remote);
  }

  private static Cluster.Status leadersStatus(Remote remote) {
    return remote.ask("/v1/cluster/leader", null, Cluster.Status.class, Remote.READ_MS);
  }

  private static String successor(Cluster.Status status) {
    return status.nodes().stream()
        .filter(node -> node.role().equals("follower") && node.lag() != null)
        .min(Comparator.comparing(node -> requireNonNull(node.lag())))
        .orElseThrow(
            () -> new RefusedException(ErrorCode.CONFLICT, "no follower is there to take over"))
        .id();
  }

  private static Cluster.Status post(Remote remote, String id, String verb) {
    return remote.ask(path(id) + verb, Map.of(), Cluster.Status.class, Remote.READ_MS);
  }

  private static String path(String id) {
    return "/v1/cluster/nodes/" + Remote.segment("node", id);
  }

  private void print(ServerOptions options, Remote remote, Cluster.Status status) {
    if (options.json) {
      terminal.json(remote.mapper, status);
      return;
    }
    List<List<Terminal.Cell>> rows = new ArrayList<>();
    rows.add(Terminal.row("NODE", "ROLE", "LAG", "RAFT", "SDKS", "HTTP"));
    status
        .nodes()
        .forEach(
            node ->
                rows.add(
                    Terminal.row(
                        node.id(), node.role(), node.lag(), node.raft(), node.rpc(), node.http())));
    terminal.table(rows);
  }
}
