package io.entente.coordinator.internal.storage.replication.log;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What replicas agree on beside the journal, after one Raft entry. Component names are the stored
 * format.
 *
 * @param roster the nodes that may join, by id
 * @param nonce the epoch's, unless release 1.0 has applied its start
 */
public record ReplicaState(
    UUID cluster,
    long term,
    long index,
    BatchOrder succession,
    NavigableMap<String, Addresses> roster,
    @Nullable Long nonce) {
  /** The Raft log starts after a snapshot of the founder's store, with this term and index. */
  public static final long SEED = 1;

  /** Where a node is. The last two are null until it has said. */
  public record Addresses(String raft, @Nullable String rpc, @Nullable String http) {}

  static ReplicaState seed(UUID cluster, Map<String, String> nodes) {
    NavigableMap<String, Addresses> roster = new TreeMap<>();
    nodes.forEach((id, raft) -> roster.put(id, new Addresses(raft, null, null)));
    return new ReplicaState(cluster, SEED, SEED, new BatchOrder(0, 0), roster, null);
  }

  /** Whether it has all that a leader had in that state. */
  public boolean hasReached(ReplicaState goal) {
    return succession.epoch() == goal.succession.epoch()
        && term == goal.term
        && index >= goal.index;
  }

  public Lineage lineage() {
    return new Lineage(succession.epoch(), nonce, index);
  }

  /** The state after a command that has been accepted, or after the last part of a batch. */
  ReplicaState after(RaftCommand command, long atTerm, long atIndex) {
    if (command instanceof RaftCommand.Part) {
      return new ReplicaState(cluster, atTerm, atIndex, succession.next(), roster, nonce);
    } else if (command instanceof RaftCommand.Open open) {
      return new ReplicaState(
          cluster, atTerm, atIndex, new BatchOrder(atIndex, 0), roster, open.nonce());
    }
    NavigableMap<String, Addresses> next = new TreeMap<>(roster);
    if (command instanceof RaftCommand.Hello hello) {
      next.computeIfPresent(
          hello.node(), (id, old) -> new Addresses(old.raft, hello.rpc(), hello.http()));
    } else if (command instanceof RaftCommand.Admit admit) {
      next.putIfAbsent(admit.node(), new Addresses(admit.raft(), null, null));
    } else if (command instanceof RaftCommand.Dismiss dismiss) {
      next.remove(dismiss.node());
    }
    return next.equals(roster)
        ? this
        : new ReplicaState(cluster, atTerm, atIndex, succession, next, nonce);
  }
}
