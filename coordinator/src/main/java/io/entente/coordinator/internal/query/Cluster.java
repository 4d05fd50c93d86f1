package io.entente.coordinator.internal.query;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A cluster as operators see and change it. Its methods may block. */
public interface Cluster {
  /**
   * What one node knows. Component names, here and below, are the fields of the HTTP API.
   *
   * @param node the one that answers
   */
  record Status(String node, @Nullable String leader, List<Node> nodes) {}

  /**
   * One node.
   *
   * @param role leader, follower, joining or, as only the leader can tell, unreachable
   * @param lag the Raft entries by which it is behind, if that is known
   */
  record Node(
      String id,
      String role,
      @Nullable Long lag,
      @Nullable String raft,
      @Nullable String rpc,
      @Nullable String http) {}

  /** The hash of a node's store after the Raft entry with this index. */
  record StateHash(long index, String sha256) {}

  Status status();

  StateHash hash();

  /** Lets a node join, which it does by itself once it runs. */
  Status add(String id, String raftAddress);

  Status remove(String id);

  Status transfer(String id);
}
