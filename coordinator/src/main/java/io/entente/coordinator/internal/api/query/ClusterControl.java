package io.entente.coordinator.internal.api.query;

import io.entente.coordinator.internal.document.ApiField;
import io.entente.coordinator.internal.document.ApiSchema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A cluster as operators see and change it. Its methods may block. */
public interface ClusterControl {
  /**
   * What one node knows. Component names, here and below, are the fields of the HTTP API.
   *
   * @param node the one that answers
   * @param cluster the id by which members know one another, which a single node does not have
   * @param coordinator the id by which barrier stores know the log
   * @param problem why the node that answers has not joined or caught up
   */
  @ApiSchema("Cluster")
  record Status(
      String node,
      @Nullable String leader,
      List<Node> nodes,
      @Nullable String cluster,
      @Nullable String coordinator,
      @Nullable String problem) {}

  /**
   * One node.
   *
   * @param role only the leader can tell that a node is unreachable
   * @param lag the Raft entries by which it is behind, if that is known
   * @param snapshot the one that the leader is sending it, as only the leader can tell
   */
  record Node(
      String id,
      @ApiField(choices = {"leader", "follower", "joining", "unreachable"}) String role,
      @Nullable Long lag,
      @Nullable String raft,
      @Nullable String rpc,
      @Nullable String http,
      @Nullable Transfer snapshot) {}

  /** How far a snapshot has come. */
  record Transfer(long sentBytes, long totalBytes) {}

  /** The hash of a node's store after the Raft entry with this index. */
  record StateHash(long index, String sha256) {}

  Status status();

  StateHash hash();

  /** Founds the cluster with a majority of its listed nodes, and waits for its first leader. */
  Status init();

  /** Lets a node join, which it does by itself once it runs. */
  Status add(String id, String raftAddress);

  Status remove(String id);

  Status transfer(String id);
}
