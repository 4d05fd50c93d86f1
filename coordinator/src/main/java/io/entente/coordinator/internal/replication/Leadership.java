package io.entente.coordinator.internal.replication;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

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
  private final Group group;
  private final Command.Hello hello;
  private final Member.Owner owner;
  private final long startNanos = System.nanoTime();
  private volatile @Nullable Epoch epoch;
  private volatile Member.@Nullable Leader followed;

  Leadership(ClusterSettings settings, Group group, Command.Hello hello, Member.Owner owner) {
    this.settings = settings;
    this.group = group;
    this.hello = hello;
    this.owner = owner;
  }

  /** The node that serves, if any. Any thread may ask. */
  @Nullable String leader() {
    Member.Leader other = followed;
    Epoch own = epoch;
    return own != null && !own.isOver() ? settings.node() : other == null ? null : other.id();
  }

  void review() {
    Epoch running = epoch;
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
    Epoch running = epoch;
    if (running != null) {
      epoch = null;
      owner.deposed(running);
      LOG.info("no longer leading");
    }
  }

  private void lead() {
    Epoch opened;
    try {
      group.change(hello);
      opened = new Epoch(group);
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

  /** A founder serves nothing alone, so two that missed each other cannot both take work. */
  private boolean isFormed() {
    ReplicaState state = requireNonNull(group.replica.state());
    int voters = group.voters().size();
    int listed = state.roster().size();
    boolean patient = System.nanoTime() - startNanos < MILLISECONDS.toNanos(Formation.GRACE_MS);
    return state.succession().epoch() > 0
        || (group.isSettled() && (patient ? voters >= listed : voters > listed / 2));
  }

  private Member.@Nullable Leader otherLeader() {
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
        : new Member.Leader(id, addresses.rpc(), URI.create(addresses.http()));
  }

  private void follow(Member.@Nullable Leader leader) {
    if (!Objects.equals(leader, followed)) {
      followed = leader;
      owner.follow(leader);
      LOG.info(leader == null ? "no leader is known" : "following " + leader.id());
    }
  }
}
