package io.entente.coordinator.internal.replication;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.entente.coordinator.internal.journal.JournalException;
import io.entente.coordinator.internal.journal.MemberDirectory;
import io.entente.protocol.internal.Text;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds out which cluster a node belongs to.
 *
 * <p>One node founds a cluster with itself as the only voter, and every other joins it. A node with
 * an empty directory may have voted and acknowledged entries before it lost its disk, so it leaves
 * the voters before it takes any part, and returns once the leader has brought it up to date.
 */
final class Formation {
  private static final Logger LOG = LoggerFactory.getLogger(Formation.class);

  /** How long a majority waits for the rest, one of which may bring a history. */
  static final long GRACE_MS = 5000;

  /**
   * Another node may have begun to found a cluster, and does not show that until its store is open.
   */
  private static final long STEADY_MS = 1000;

  private final ClusterSettings settings;
  private final MemberDirectory directory;
  private final Peers peers;
  private final Command.Hello hello;
  private final long startNanos = System.nanoTime();
  private Map<String, Peers.Sighting> lastSeen = Map.of();
  private long seenSince = startNanos;
  private String lastWord = "";

  Formation(ClusterSettings settings, MemberDirectory directory, Peers peers, Command.Hello hello) {
    this.settings = settings;
    this.directory = directory;
    this.peers = peers;
    this.hello = hello;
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
    Map<String, Peers.Sighting> seen = peers.survey();
    refuseIfOutnumbered(mark.cluster(), seen);
    List<String> others = List.copyOf(settings.others().values());
    boolean recognized = seen.containsValue(new Peers.Sighting(mark.cluster()));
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
            (id, sighting) -> {
              if (sighting.cluster() != null) {
                throw new JournalException(
                    directory
                        + " holds a single node's history, but node "
                        + id
                        + " is in a cluster already; such a directory can only start first, before the others");
              }
            });
    return mark(UUID.randomUUID(), true);
  }

  /** One node of another cluster proves nothing, since it may be the one that is out of place. */
  void refuseIfOutnumbered(UUID own, Map<String, Peers.Sighting> seen) {
    for (Peers.Sighting each : seen.values()) {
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
    NavigableMap<String, Peers.Sighting> seen = peers.survey();
    if (!seen.equals(lastSeen)) {
      lastSeen = seen;
      seenSince = System.nanoTime();
    }
    boolean steady = System.nanoTime() - seenSince > MILLISECONDS.toNanos(STEADY_MS);
    List<UUID> clusters =
        seen.values().stream()
            .map(Peers.Sighting::cluster)
            .filter(Objects::nonNull)
            .distinct()
            .toList();
    if (clusters.size() == 1) {
      return join(clusters.get(0));
    } else if (clusters.size() > 1) {
      say("the listed nodes are in different clusters; stop the one that is out of place");
    } else if (seen.size() + 1 < settings.majority()) {
      say(
          "waiting for a majority of "
              + Text.list(settings.nodes().keySet())
              + " to answer on their Raft addresses");
    } else if (steady
        && seen.headMap(settings.node()).isEmpty()
        && (seen.size() + 1 == settings.nodes().size() || isPastGrace())) {
      return mark(UUID.randomUUID(), true);
    }
    return null;
  }

  private MemberDirectory.@Nullable Mark join(UUID cluster) {
    try {
      String address = rosterAddress(cluster);
      if (address == null) {
        return null;
      }
      // This node answers there without a cluster, unless another is running under its id.
      if (!new Peers.Sighting(null).equals(peers.look(settings.node(), address))) {
        say(
            "the cluster has "
                + settings.node()
                + " at "
                + address
                + ", which is not this node; use another id, or \"entente cluster remove\" and \"add\" it");
        return null;
      }
      peers.withdraw(cluster);
      return mark(cluster, false);
    } catch (IOException e) {
      say("waiting for the cluster to have a leader, in order to join it");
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

  private boolean isPastGrace() {
    return System.nanoTime() - startNanos > MILLISECONDS.toNanos(GRACE_MS);
  }

  private MemberDirectory.Mark mark(UUID cluster, boolean founder) {
    MemberDirectory.Mark mark =
        new MemberDirectory.Mark(
            cluster, settings.node(), founder, List.copyOf(settings.others().values()));
    directory.mark(mark);
    return mark;
  }

  private void say(String word) {
    if (!word.equals(lastWord)) {
      lastWord = word;
      LOG.warn(word);
    }
  }
}
