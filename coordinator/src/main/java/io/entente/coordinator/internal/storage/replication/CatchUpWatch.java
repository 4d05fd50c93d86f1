package io.entente.coordinator.internal.storage.replication;

import io.entente.coordinator.internal.storage.journal.MemberDirectory;
import io.entente.coordinator.internal.storage.replication.log.ClusterSettings;
import io.entente.coordinator.internal.storage.replication.log.ReplicaState;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Judges whether this member keeps up, by asking the leader for its state. Raft's own messages
 * cannot tell, since a member whose log has diverged goes on answering them. One thread calls it.
 */
final class CatchUpWatch {
  private static final Logger LOG = LoggerFactory.getLogger(CatchUpWatch.class);

  /** A member that was in step stays ready while it is behind by no more than this. */
  private static final long READY_LAG_MS = 5000;

  /** Once the member is in step, it asks at one look in this many. */
  private static final int LOOKS_A_QUESTION = 5;

  private final ClusterSettings settings;
  private final RaftMembership group;
  private final MemberDirectory directory;
  private final PeerClient peers;
  private final LagTracker progress = new LagTracker();

  /** What the leader had at the last question, until this member has reached it. */
  private @Nullable ReplicaState goal;

  private boolean caughtUp;
  private boolean answered;
  private int looks;

  /**
   * Why a member is not ready.
   *
   * @param alert whether it needs an operator
   */
  record Finding(String text, boolean alert) {}

  CatchUpWatch(
      ClusterSettings settings, RaftMembership group, MemberDirectory directory, PeerClient peers) {
    this.settings = settings;
    this.group = group;
    this.directory = directory;
    this.peers = peers;
  }

  /** Null while the member is in step. */
  @Nullable Finding look() {
    String leader = group.leader();
    if (settings.node().equals(leader)) {
      caughtUp = true;
      progress.inStep();
    } else if (leader == null && group.voters().containsKey(settings.node())) {
      progress.inStep(); // There is nothing to keep up with, which has its own alert.
    } else if (leader != null && (!caughtUp || ++looks % LOOKS_A_QUESTION == 0)) {
      compareWith(leader);
    }
    caughtUp &= progress.behindMs() <= READY_LAG_MS;
    return caughtUp ? null : explain();
  }

  private void compareWith(String leader) {
    String address = group.voters().getOrDefault(leader, settings.nodes().get(leader));
    ReplicaState theirs = null;
    try {
      theirs = address == null ? null : peers.stateOf(group.cluster(), leader, address);
    } catch (IOException e) {
      LOG.debug("the leader does not give its state", e);
    }
    answered = theirs != null;
    ReplicaState own = group.replica.state();
    if (own == null || theirs == null) {
      return;
    }
    if (own.lineage().contradicts(theirs.lineage())) {
      group.replica.diverge();
    } else if (group.voters().containsKey(settings.node())
        && (own.hasReached(theirs) || (goal != null && own.hasReached(goal)))) {
      caughtUp = true;
      progress.inStep();
    }
    goal = theirs;
  }

  private Finding explain() {
    ReplicaState own = group.replica.state();
    long incoming = directory.incomingBytes();
    progress.at(incoming + (own == null ? 0 : own.index()));
    if (progress.isStuck(settings.graceMs())) {
      return new Finding(whyStuck(own != null), true);
    } else if (progress.isTooSlow(settings.graceMs())) {
      return new Finding("this node is catching up too slowly; check its disk and its link", true);
    }
    return new Finding(
        incoming > 0
            ? "this node is catching up, and has " + (incoming >> 20) + " MiB of a snapshot"
            : "this node has not caught up with a leader yet",
        false);
  }

  private String whyStuck(boolean hasLog) {
    if (!answered) {
      return "this node cannot catch up, since it hears from no leader; check the links between the"
          + " Raft addresses";
    }
    return "this node gets nothing from its leader; check that the leader can reach it at "
        + settings.address()
        + " and that its disk has room; "
        + (hasLog
            ? "if so, its log has diverged: " + MemberDirectory.REPLACE
            : "nodes join one at a time");
  }
}
