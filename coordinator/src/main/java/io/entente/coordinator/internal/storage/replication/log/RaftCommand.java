package io.entente.coordinator.internal.storage.replication.log;

import java.nio.ByteBuffer;
import java.security.SecureRandom;
import org.jspecify.annotations.Nullable;

/** One entry of the Raft log. Component names are the stored format. */
public sealed interface RaftCommand {
  /**
   * Starts a new engine's epoch, whose number is this entry's index, and so ends the one before.
   *
   * @param nonce tells this epoch from one that a diverged log has at the same index
   * @param last the leader's before this entry
   */
  record Open(@Nullable Long nonce, @Nullable Lineage last) implements RaftCommand {
    public static Open after(ReplicaState state) {
      return new Open(new SecureRandom().nextLong(), state.lineage());
    }
  }

  /** The bytes from {@code offset} on of an engine's batch, which has {@code total} of them. */
  record Part(long epoch, long number, int offset, int total, ByteBuffer bytes)
      implements RaftCommand {}

  /**
   * Tells where a node serves SDKs and HTTP. It is ignored for a node that is not on the roster.
   */
  record Hello(String node, String rpc, String http) implements RaftCommand {}

  /** Puts a node on the roster. */
  record Admit(String node, String raft) implements RaftCommand {}

  /** Takes a node off the roster. */
  record Dismiss(String node) implements RaftCommand {}
}
