package io.entente.coordinator.internal.storage.replication;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.entente.coordinator.internal.storage.journal.JournalException;
import io.entente.coordinator.internal.storage.journal.MemberDirectory;
import io.entente.coordinator.internal.storage.replication.log.ClusterSettings;
import io.entente.coordinator.internal.storage.replication.log.RaftCommand;
import io.entente.coordinator.internal.storage.replication.log.ReplicaState;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds out which cluster a node belongs to.
 *
 * <p>One node founds a cluster with itself as the only voter, and every other joins it. It does so
 * only when every listed node is there and empty, or when an operator says so. A node with an empty
 * directory may have voted and acknowledged entries before it lost its disk, so it leaves the
 * voters before it takes any part, and returns once the leader has brought it up to date.
 */
final class ClusterFormation {
  private static final Logger LOG = LoggerFactory.getLogger(ClusterFormation.class);

  /**
   * Another node may have begun to found a cluster, and does not show that until its store is open.
   */
  private static final long STEADY_MS = 1000;

  private static final long TURN_MS = 3 * STEADY_MS;
  private static final long QUIET_MS = 2000;

  private final ClusterSettings settings;
  private final MemberDirectory directory;
  private final PeerClient peers;
  private final RaftCommand.Hello hello;
  private Map<String, PeerClient.PeerReply> lastSeen = Map.of();
  private final Object saying = new Object();
  private long saidSince;
  private boolean logged;
  private long seenSince = System.nanoTime();
  private volatile @Nullable String word = "this node is looking for the other listed nodes";

  ClusterFormation(
      ClusterSettings settings,
      MemberDirectory directory,
      PeerClient peers,
      RaftCommand.Hello hello) {
    this.settings = settings;
    this.directory = directory;
    this.peers = peers;
    this.hello = hello;
  }

  /** Why this node is not in a cluster that serves, or null if it is. Any thread may ask. */
  @Nullable String obstacle() {
    return word;
  }

  /** The mark of a directory that has data, or null if it is empty. A refusal changes nothing. */
  MemberDirectory.@Nullable Mark recognize() {
    MemberDirectory.Mark mark = directory.mark();
    if (mark == null) {
      return directory.isSingleNodes() ? seed() : null;
    }
    if (!mark.node().equals(settings.node())) {
      throw new JournalException(
          directory
              + " belongs to node "
              + Text.quote(mark.node())
              + ", and not to "
              + Text.quote(settings.node()));
    }
    if (directory.hasDiverged()) {
      throw new JournalException(
          directory
              + " has a log that has diverged from its cluster's; keep it in case it has"
              + " transactions that the others have lost, and start the node on an empty one");
    }
    Map<String, PeerClient.PeerReply> seen = peers.survey();
    refuseIfOutnumbered(mark.cluster(), seen);
    List<String> others = List.copyOf(settings.others().values());
    boolean recognized = seen.containsValue(new PeerClient.PeerReply(mark.cluster()));
    if (!recognized && !mark.peers().isEmpty() && Collections.disjoint(mark.peers(), others)) {
      throw new JournalException(
          directory
              + " belongs to another cluster, whose other nodes are at "
              + Text.list(mark.peers()));
    }
    return recognized && !others.equals(mark.peers()) ? mark(mark.cluster(), mark.founder()) : mark;
  }

  private MemberDirectory.Mark seed() {
    peers
        .survey()
        .forEach(
            (id, peerReply) -> {
              if (peerReply.cluster() != null) {
                throw new JournalException(
                    directory
                        + " holds a single node's history, but node "
                        + id
                        + " is in a cluster already; such a directory can only start first, before"
                        + " the others, so join on an empty one");
              }
            });
    return mark(UUID.randomUUID(), true);
  }

  /** One node of another cluster proves nothing, since it may be the one that is out of place. */
  void refuseIfOutnumbered(UUID own, Map<String, PeerClient.PeerReply> seen) {
    for (PeerClient.PeerReply each : seen.values()) {
      if (each.cluster() != null
          && !each.cluster().equals(own)
          && Collections.frequency(seen.values(), each) >= settings.majority()) {
        throw new JournalException(
            directory
                + " belongs to another cluster ("
                + own
                + ") than most of the listed nodes ("
                + each.cluster()
                + "); find out which of the two has your transactions before you delete either");
      }
    }
  }

  /** One attempt to find a cluster for an empty directory. Returns null if it must be repeated. */
  MemberDirectory.@Nullable Mark settle() {
    NavigableMap<String, PeerClient.PeerReply> seen = peers.survey();
    if (!seen.equals(lastSeen)) {
      lastSeen = seen;
      seenSince = System.nanoTime();
    }
    boolean steady = System.nanoTime() - seenSince > MILLISECONDS.toNanos(STEADY_MS);
    List<UUID> clusters =
        seen.values().stream()
            .map(PeerClient.PeerReply::cluster)
            .filter(Objects::nonNull)
            .distinct()
            .toList();
    if (clusters.size() == 1) {
      return join(
          clusters.get(0),
          seen.entrySet().stream()
              .filter(each -> each.getValue().cluster() != null)
              .map(Map.Entry::getKey)
              .toList());
    } else if (clusters.size() > 1) {
      say("the listed nodes are in different clusters; stop the one that is out of place");
    } else if (seen.size() + 1 < settings.nodes().size()) {
      say(waitingFor(settings.others().keySet(), seen.keySet(), "answer"));
    } else if (steady && seen.headMap(settings.node()).isEmpty()) {
      return mark(UUID.randomUUID(), true);
    } else {
      word = "every listed node is there and empty, so they are founding a cluster";
    }
    return null;
  }

  private static String waitingFor(Set<String> all, Set<String> present, String verb) {
    return "waiting for "
        + Text.list(all.stream().filter(id -> !present.contains(id)).toList())
        + " to "
        + verb
        + ", since a cluster is founded only when all its listed nodes are there; if none of the"
        + " missing has ever held data, \"entente cluster init\" goes on without them";
  }

  /** Founds a cluster on an empty directory, although some of the listed nodes do not answer. */
  MemberDirectory.@Nullable Mark found() {
    // A script may ask every node at once, so each gives those with lower ids the time to do it.
    int lower = peers.survey().headMap(settings.node()).size();
    long turn = System.nanoTime() + MILLISECONDS.toNanos(lower * TURN_MS);
    while (System.nanoTime() < turn && !Thread.currentThread().isInterrupted()) {
      LockSupport.parkNanos(turn - System.nanoTime());
    }
    NavigableMap<String, PeerClient.PeerReply> seen = peers.survey();
    if (seen.size() + 1 == settings.nodes().size()
        || seen.values().stream().anyMatch(each -> each.cluster() != null)) {
      return null; // It will found one, or join one, by itself.
    }
    requireMajority(seen.size() + 1);
    LOG.warn("founding a cluster without all its listed nodes, as an operator has asked");
    return mark(UUID.randomUUID(), true);
  }

  /** One attempt to let a cluster that has never served do so with the nodes that have joined. */
  void open(RaftMembership group) {
    ReplicaState state = group.replica.state();
    if (state == null || state.succession().epoch() > 0 || !group.isSettled()) {
      return;
    }
    if (group.voters().size() < settings.majority()) {
      requireMajority(peers.survey().size() + 1);
      return;
    }
    try {
      peers.send(group.cluster(), RaftCommand.Open.after(state));
    } catch (IOException e) {
      LOG.debug("cannot open the first epoch yet", e);
    }
  }

  private void requireMajority(int present) {
    if (present < settings.majority()) {
      throw new RefusedException(
          ErrorCode.CONFLICT,
          "founding needs a majority of "
              + Text.list(settings.nodes().keySet())
              + ", and has only "
              + present
              + "; start more of them");
    }
  }

  /** Says what a cluster that has never served is waiting for, or that this node has moved. */
  void review(RaftMembership group) {
    ReplicaState state = group.replica.state();
    Set<String> voters = group.voters().keySet();
    if (state != null && !state.roster().containsKey(settings.node())) {
      return; // Enrolling says that.
    }
    if (state != null
        && state.succession().epoch() == 0
        && !voters.containsAll(state.roster().keySet())) {
      say(waitingFor(state.roster().keySet(), voters, "join"));
    } else if (group.leader() == null && isKnownElsewhere(group.voters().get(settings.node()))) {
      say(
          "no leader has reached this node at "
              + settings.address()
              + ", and the cluster knows it at "
              + group.voters().get(settings.node())
              + "; to move it, \"entente cluster remove\" and \"add\" it, and start it empty");
    } else {
      word = null;
    }
  }

  private boolean isKnownElsewhere(@Nullable String address) {
    return address != null && !address.equals(settings.address());
  }

  private MemberDirectory.@Nullable Mark join(UUID cluster, List<String> members) {
    try {
      String address = rosterAddress(cluster);
      if (address == null) {
        return null;
      }
      // This node answers there without a cluster, unless another is running under its id.
      if (!new PeerClient.PeerReply(null).equals(peers.look(settings.node(), address))) {
        say(
            "the cluster has "
                + settings.node()
                + " at "
                + address
                + ", which is not this node; use another id, or \"entente cluster remove\" and"
                + " \"add\" it");
        return null;
      }
      peers.withdraw(cluster);
      return mark(cluster, false);
    } catch (IOException e) {
      say(
          "waiting for the cluster to have a leader, in order to join it; if most of its nodes have"
              + " lost their disks, \"entente restore\" the directory of one that has not: "
              + Text.list(members));
      return null;
    }
  }

  /** One attempt to tell the cluster where this node serves, and to be among its voters. */
  boolean enrol(UUID cluster) {
    try {
      String address = rosterAddress(cluster);
      if (address != null) {
        peers.send(cluster, hello);
        peers.enrol(cluster, address);
      }
      return address != null;
    } catch (IOException e) {
      LOG.debug("cannot enrol yet", e);
      return false;
    }
  }

  private @Nullable String rosterAddress(UUID cluster) throws IOException {
    ReplicaState.Addresses known = peers.state(cluster).roster().get(settings.node());
    if (known == null) {
      say(
          "this node is not in the cluster; it will join after: entente cluster add "
              + settings.node()
              + "="
              + settings.address());
    }
    return known == null ? null : known.raft();
  }

  private MemberDirectory.Mark mark(UUID cluster, boolean founder) {
    MemberDirectory.Mark mark =
        new MemberDirectory.Mark(
            cluster, settings.node(), founder, List.copyOf(settings.others().values()));
    directory.mark(mark);
    return mark;
  }

  /** Nodes that start together wait for one another briefly, which is no news. */
  private void say(String now) {
    synchronized (saying) {
      if (!now.equals(word)) {
        word = now;
        saidSince = System.nanoTime();
        logged = false;
      } else if (System.nanoTime() - saidSince > MILLISECONDS.toNanos(QUIET_MS) && !logged) {
        logged = true;
        LOG.warn(now);
      }
    }
  }
}
