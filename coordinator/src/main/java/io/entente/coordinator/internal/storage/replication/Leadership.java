package io.entente.coordinator.internal.storage.replication;

import static java.util.Objects.requireNonNull;

import io.entente.coordinator.internal.storage.replication.log.ClusterSettings;
import io.entente.coordinator.internal.storage.replication.log.RaftCommand;
import io.entente.coordinator.internal.storage.replication.log.ReplicaState;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import java.net.URI;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs an engine here exactly while this node leads, and otherwise says which node does. One thread
 * calls it.
 */
final class Leadership {
  private static final Logger LOG = LoggerFactory.getLogger(Leadership.class);

  private final ClusterSettings settings;
  private final RaftMembership group;
  private final RaftCommand.Hello hello;
  private final ClusterMember.Owner owner;
  private volatile @Nullable LeaderEpoch epoch;
  private volatile ClusterMember.@Nullable Leader followed;

  Leadership(
      ClusterSettings settings,
      RaftMembership group,
      RaftCommand.Hello hello,
      ClusterMember.Owner owner) {
    this.settings = settings;
    this.group = group;
    this.hello = hello;
    this.owner = owner;
  }

  /** The node that serves, if any. Any thread may ask. */
  @Nullable String leader() {
    ClusterMember.Leader other = followed;
    LeaderEpoch own = epoch;
    return own != null && !own.isOver() ? settings.node() : other == null ? null : other.id();
  }

  void review() {
    LeaderEpoch running = epoch;
    if (running != null && running.isOver()) {
      resign();
    }
    if (epoch == null) {
      follow(otherLeader());
      if (group.info().isLeaderReady() && isFormed()) {
        lead();
      }
    }
  }

  void resign() {
    LeaderEpoch running = epoch;
    if (running != null) {
      epoch = null;
      owner.deposed(running);
      LOG.info("no longer leading");
    }
  }

  private void lead() {
    LeaderEpoch opened;
    try {
      group.change(hello);
      opened = new LeaderEpoch(group);
    } catch (RefusedException e) {
      LOG.debug("cannot lead: {}", e.detail());
      return;
    }
    try {
      owner.lead(opened);
      epoch = opened;
      LOG.info("leading, with {} as the voters", Text.list(group.voters().keySet()));
    } catch (RuntimeException e) {
      if (!opened.isOver()) {
        throw e;
      }
    }
  }

  /**
   * A new cluster serves only once every listed node has joined, since one that is missing may hold
   * an older cluster's history. An operator overrules that by opening the first epoch.
   */
  private boolean isFormed() {
    ReplicaState state = requireNonNull(group.replica.state());
    return state.succession().epoch() > 0
        || (group.isSettled() && group.voters().keySet().containsAll(state.roster().keySet()));
  }

  private ClusterMember.@Nullable Leader otherLeader() {
    String id = group.leader();
    ReplicaState state = group.replica.state();
    if (id == null
        || id.equals(settings.node())
        || state == null
        || state.succession().epoch() == 0) {
      return null;
    }
    ReplicaState.Addresses addresses = state.roster().get(id);
    return addresses == null || addresses.rpc() == null || addresses.http() == null
        ? null
        : new ClusterMember.Leader(id, addresses.rpc(), URI.create(addresses.http()));
  }

  private void follow(ClusterMember.@Nullable Leader leader) {
    if (!Objects.equals(leader, followed)) {
      followed = leader;
      owner.follow(leader);
      LOG.info(leader == null ? "no leader is known" : "following " + leader.id());
    }
  }
}
