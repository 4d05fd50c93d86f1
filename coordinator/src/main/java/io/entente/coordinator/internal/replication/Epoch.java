package io.entente.coordinator.internal.replication;

import static java.util.Objects.requireNonNull;

import io.entente.coordinator.internal.journal.Changes;
import io.entente.coordinator.internal.journal.Sink;
import io.entente.coordinator.internal.journal.Store;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.RefusedException;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;

/** The time for which one engine may write to the cluster, and its way to do so. */
public final class Epoch implements Sink {
  private final Group group;
  private final Store store;
  private final long raftTerm;
  private final long id;
  private long written;
  private volatile boolean ended;
  private volatile CompletableFuture<byte[]> waiting = new CompletableFuture<>();

  /** Returns once the store has all that any earlier engine has written, or ever will. */
  Epoch(Group group) {
    this.group = group;
    raftTerm = group.info().getCurrentTerm();
    id =
        group
            .change(Command.Open.after(requireNonNull(group.replica.state())))
            .succession()
            .epoch();
    store = group.replica.store();
  }

  public Store store() {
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
  public synchronized void write(Changes changes) {
    byte[] bytes = changes.bytes();
    written++;
    try {
      for (int offset = 0; offset < bytes.length; offset += RaftOptions.PART_BYTES) {
        int length = Math.min(RaftOptions.PART_BYTES, bytes.length - offset);
        append(
            new Command.Part(
                id, written, offset, bytes.length, ByteBuffer.wrap(bytes, offset, length).slice()));
      }
    } catch (RuntimeException e) {
      ended = true;
      throw e;
    }
  }

  private void append(Command.Part part) {
    if (!ended) {
      waiting = group.append(part);
    }
    if (ended || Group.await(waiting).length == 0) {
      throw new RefusedException(ErrorCode.UNAVAILABLE, "this node no longer leads");
    }
  }

  /** Fails the write that is waiting, and every later one. */
  public void end() {
    ended = true;
    waiting.cancel(false);
  }
}
