package io.entente.coordinator.internal.storage.replication;

import static java.util.Objects.requireNonNull;

import io.entente.coordinator.internal.storage.journal.RocksStore;
import io.entente.coordinator.internal.storage.journal.StoreWrite;
import io.entente.coordinator.internal.storage.journal.WriteSink;
import io.entente.coordinator.internal.storage.replication.log.RaftCommand;
import io.entente.coordinator.internal.storage.replication.log.ReplicaState;
import io.entente.coordinator.internal.storage.replication.ratis.RaftOptions;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.RefusedException;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;

/** The time for which one engine may write to the cluster, and its way to do so. */
public final class LeaderEpoch implements WriteSink {
  private final RaftMembership group;
  private final RocksStore store;
  private final long raftTerm;
  private final long id;
  private long written;
  private volatile boolean ended;
  private volatile CompletableFuture<byte[]> waiting = new CompletableFuture<>();

  /** Returns once the store has all that any earlier engine has written, or ever will. */
  LeaderEpoch(RaftMembership group) {
    this.group = group;
    raftTerm = group.info().getCurrentTerm();
    id =
        group
            .change(RaftCommand.Open.after(requireNonNull(group.replica.state())))
            .succession()
            .epoch();
    store = group.replica.store();
  }

  public RocksStore store() {
    return store;
  }

  /**
   * Once it is, the store may hold another engine's writes, and this one's failures mean nothing.
   */
  public boolean isOver() {
    ReplicaState state = group.replica.state();
    return ended
        || state == null
        || state.succession().epoch() != id
        || !group.info().isLeader()
        || group.info().getCurrentTerm() != raftTerm;
  }

  @Override
  public synchronized void write(StoreWrite changes) {
    byte[] bytes = changes.bytes();
    written++;
    try {
      for (int offset = 0; offset < bytes.length; offset += RaftOptions.PART_BYTES) {
        int length = Math.min(RaftOptions.PART_BYTES, bytes.length - offset);
        append(
            new RaftCommand.Part(
                id, written, offset, bytes.length, ByteBuffer.wrap(bytes, offset, length).slice()));
      }
    } catch (RuntimeException e) {
      ended = true;
      throw e;
    }
  }

  private void append(RaftCommand.Part part) {
    if (!ended) {
      waiting = group.append(part);
    }
    if (ended || RaftMembership.await(waiting).length == 0) {
      throw new RefusedException(ErrorCode.UNAVAILABLE, "this node no longer leads");
    }
  }

  /** Fails the write that is waiting, and every later one. */
  public void end() {
    ended = true;
    waiting.cancel(false);
  }
}
