package io.entente.coordinator.internal.storage.replication;

import io.entente.coordinator.internal.api.query.ClusterControl;
import io.entente.coordinator.internal.storage.replication.log.ClusterSettings;
import io.entente.coordinator.internal.storage.replication.log.RaftCommand;
import io.entente.coordinator.internal.storage.replication.log.ReplicaState;
import io.entente.coordinator.internal.storage.replication.ratis.FollowerAppender;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What operators see of a group, and the changes that they make on its leader. */
final class ClusterAdministration {
  private static final int MAX_NODES = 15;

  private final ClusterSettings settings;
  private final RaftMembership group;
  private final Leadership leadership;

  ClusterAdministration(ClusterSettings settings, RaftMembership group, Leadership leadership) {
    this.settings = settings;
    this.group = group;
    this.leadership = leadership;
  }

  List<ClusterControl.Node> nodes(@Nullable String leader) {
    NavigableMap<String, String> voters = group.voters();
    NavigableMap<String, ReplicaState.Addresses> all = new TreeMap<>(roster());
    voters.forEach((id, raft) -> all.putIfAbsent(id, new ReplicaState.Addresses(raft, null, null)));
    Map<String, Long> lags = leader == null ? Map.of() : group.lags();
    Set<String> responsive = settings.node().equals(leader) ? group.responsive() : all.keySet();
    List<ClusterControl.Node> nodes = new ArrayList<>();
    all.forEach(
        (id, at) -> {
          String role;
          if (id.equals(leader)) {
            role = "leader";
          } else if (!voters.containsKey(id)) {
            role = "joining";
          } else {
            role = responsive.contains(id) ? "follower" : "unreachable";
          }
          FollowerAppender appender = group.followers.of(id);
          nodes.add(
              new ClusterControl.Node(
                  id,
                  role,
                  lags.get(id),
                  at.raft(),
                  at.rpc(),
                  at.http(),
                  appender == null ? null : appender.transfer()));
        });
    return nodes;
  }

  void add(String id, String address) {
    ClusterSettings.checkId(id);
    settings.checkExposure(address);
    Map<String, ReplicaState.Addresses> roster = roster();
    roster.forEach(
        (other, at) -> {
          if (other.equals(id) != at.raft().equals(address)) {
            throw conflict("node " + other + " is at " + at.raft() + " already; remove it first");
          }
        });
    if (roster.size() >= MAX_NODES && !roster.containsKey(id)) {
      throw conflict("a cluster has at most " + MAX_NODES + " nodes");
    }
    group.change(new RaftCommand.Admit(id, address));
    group.updateAddresses();
  }

  synchronized void remove(String id) {
    NavigableMap<String, String> rest = group.voters();
    boolean votes = rest.remove(id) != null;
    if (!votes && !roster().containsKey(id)) {
      throw unknown(id);
    }
    Set<String> responsive = group.responsive();
    long alive =
        rest.keySet().stream()
            .filter(each -> each.equals(settings.node()) || responsive.contains(each))
            .count();
    if (alive <= rest.size() / 2) {
      throw conflict("without " + id + ", no majority of the other nodes would be running");
    }
    if (id.equals(leadership.leader())) {
      throw conflict("node " + id + " leads; transfer the lead first");
    }
    group.change(new RaftCommand.Dismiss(id)); // First, or the node would join again by itself.
    group.setVoters(rest);
  }

  /** Takes out the voters that have left the roster, if their removal was cut short. */
  synchronized void finishRemovals() {
    NavigableMap<String, String> voters = group.voters();
    if (settings.node().equals(leadership.leader())
        && voters.keySet().retainAll(roster().keySet())) {
      if (voters.containsKey(settings.node())) {
        group.setVoters(voters);
      } else {
        handOver();
      }
    }
  }

  void transfer(String id) {
    if (!group.voters().containsKey(id)) {
      throw roster().containsKey(id) ? conflict("node " + id + " is still joining") : unknown(id);
    } else if (!id.equals(settings.node()) && !group.responsive().contains(id)) {
      throw conflict("node " + id + " is unreachable");
    }
    group.transfer(id);
  }

  /** Passes the lead to the follower that is least behind, if there is one. */
  void handOver() {
    group.successors().stream().findFirst().ifPresent(group::transfer);
  }

  private Map<String, ReplicaState.Addresses> roster() {
    ReplicaState state = group.replica.state();
    return state == null ? Map.of() : state.roster();
  }

  private RefusedException unknown(String id) {
    return new RefusedException(
        ErrorCode.NOT_FOUND,
        "no node has the id " + Text.quote(id) + "; the nodes are " + Text.list(roster().keySet()));
  }

  private static RefusedException conflict(String detail) {
    return new RefusedException(ErrorCode.CONFLICT, detail);
  }
}
