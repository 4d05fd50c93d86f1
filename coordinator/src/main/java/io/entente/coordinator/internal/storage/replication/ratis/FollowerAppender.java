package io.entente.coordinator.internal.storage.replication.ratis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.entente.coordinator.internal.api.query.ClusterControl;
import io.entente.coordinator.internal.storage.replication.log.Replica;
import io.entente.protocol.internal.Text;
import java.io.IOException;
import java.util.UUID;
import org.apache.ratis.grpc.GrpcTlsConfig;
import org.apache.ratis.grpc.server.GrpcLogAppender;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LeaderState;
import org.apache.ratis.server.raftlog.RaftLogIOException;
import org.apache.ratis.server.storage.FileInfo;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends the leader's log to one follower as Ratis does, and snapshots in its own way. Ratis 3.3
 * gives each chunk of a snapshot a timer that holds the chunk for 24 s, whether or not it has been
 * acknowledged, which at a disk's speed is more than any heap.
 */
public final class FollowerAppender extends GrpcLogAppender {
  private static final Logger TRANSFERS = LoggerFactory.getLogger(FollowerAppender.class);
  private static final int CHUNKS_IN_FLIGHT = 16;
  private static final long LOOK_MS = 100;
  private static final long RETRY_MS = 1000;
  private static final long CHUNK_PATIENCE_MS = 30_000;

  /** A follower syncs the whole snapshot before its last reply, at no less than this speed. */
  private static final long SYNC_BYTES_PER_MS = 10_000;

  private final @Nullable GrpcTlsConfig tls;
  private volatile ClusterControl.@Nullable Transfer transfer;
  private volatile boolean recovering;
  private boolean needsSnapshot;
  private long retryAt = System.nanoTime();
  private String lastFailure = "";

  FollowerAppender(
      RaftServer.Division server,
      LeaderState leader,
      FollowerInfo follower,
      @Nullable GrpcTlsConfig tls) {
    super(server, leader, follower);
    this.tls = tls;
  }

  /** The snapshot that is on its way, if any. */
  public ClusterControl.@Nullable Transfer transfer() {
    return transfer;
  }

  /** Whether the follower has had a snapshot, or a part of one, and has yet to catch up. */
  public boolean isRecovering() {
    return recovering;
  }

  public long silentMs() {
    return getFollower().getLastRpcResponseTime().elapsedTimeMs();
  }

  /** The last entry that the follower is known to share with this leader. */
  public long matchIndex() {
    return getFollower().getMatchIndex();
  }

  /** Sends the snapshot that the follower needs, and so leaves none for Ratis to send. */
  @Override
  public @Nullable SnapshotInfo shouldInstallSnapshot() {
    SnapshotInfo snapshot = super.shouldInstallSnapshot();
    try {
      needsSnapshot = snapshot != null && !(mayTry() && trySending(snapshot));
    } catch (InterruptedException e) {
      needsSnapshot = true;
      Thread.currentThread().interrupt();
    }
    if (snapshot == null && matchIndex() + 1 >= getRaftLog().getLastCommittedIndex()) {
      recovering = false;
    }
    return null;
  }

  @Override
  public @Nullable AppendEntriesRequestProto newAppendEntriesRequest(long callId, boolean heartbeat)
      throws RaftLogIOException {
    return super.newAppendEntriesRequest(callId, heartbeat || needsSnapshot);
  }

  @Override
  public long getWaitTimeMs() {
    return needsSnapshot ? getHeartbeatWaitTimeMs() : super.getWaitTimeMs();
  }

  /** A follower that is down gets heartbeats until it answers one. */
  private boolean mayTry() {
    return silentMs() < RETRY_MS && System.nanoTime() - retryAt >= 0;
  }

  private boolean trySending(SnapshotInfo snapshot) throws InterruptedException {
    long total = snapshot.getFiles().stream().mapToLong(FileInfo::getFileSize).sum();
    try (SnapshotStream stream = new SnapshotStream(getFollower().getPeer().getAddress(), tls)) {
      send(snapshot, total, stream);
      getFollower().setSnapshotIndex(snapshot.getIndex());
      getFollower().setAttemptedToInstallSnapshot();
      TRANSFERS.info("node {} has the snapshot, of {} bytes", getFollowerId(), total);
      lastFailure = "";
      return true;
    } catch (IOException | IllegalStateException e) {
      if (!Text.cause(e).equals(lastFailure)) {
        lastFailure = Text.cause(e);
        TRANSFERS.warn("cannot send node {} a snapshot: {}", getFollowerId(), lastFailure);
      }
    } finally {
      transfer = null;
    }
    recovering = false; // It starts again, so it needs none of the log.
    retryAt = System.nanoTime() + MILLISECONDS.toNanos(RETRY_MS);
    return false;
  }

  private void send(SnapshotInfo snapshot, long total, SnapshotStream stream)
      throws IOException, InterruptedException {
    Replica replica = (Replica) getServer().getStateMachine();
    long sent = 0;
    for (InstallSnapshotRequestProto chunk :
        newInstallSnapshotRequests(UUID.randomUUID().toString(), snapshot)) {
      if (!replica.isLatest(snapshot)) {
        throw new IOException("a newer snapshot has taken its place");
      }
      stream.send(chunk);
      getFollower().updateLastRpcSendTime(false);
      boolean last = chunk.getSnapshotChunk().getDone();
      // The first chunk goes alone, since the follower may not need the rest.
      while (stream.unanswered() > (last || sent == 0 ? 0 : CHUNKS_IN_FLIGHT)) {
        if (!needsMore(awaitReply(stream, last ? total / SYNC_BYTES_PER_MS : 0))) {
          return;
        }
      }
      sent += chunk.getSnapshotChunk().getFileChunks(0).getData().size();
      transfer = new ClusterControl.Transfer(sent, total);
      recovering = true;
    }
  }

  private InstallSnapshotReplyProto awaitReply(SnapshotStream stream, long syncMs)
      throws IOException, InterruptedException {
    for (long waited = 0; waited < CHUNK_PATIENCE_MS + syncMs && isRunning(); waited += LOOK_MS) {
      InstallSnapshotReplyProto reply = stream.reply(LOOK_MS);
      // Ratis gives up on a joining node that is silent, as one is while it syncs.
      if (reply != null
          || (syncMs > 0 && getLeaderState().isFollowerBootstrapping(getFollower()))) {
        getFollower().updateLastRpcResponseTime();
      }
      if (reply != null) {
        return reply;
      }
    }
    throw new IOException(isRunning() ? "it has stopped answering" : "the cluster has changed");
  }

  private boolean needsMore(InstallSnapshotReplyProto reply) throws IOException {
    return switch (reply.getResult()) {
      case SUCCESS -> true;
      case ALREADY_INSTALLED -> false;
      default -> {
        onFollowerTerm(reply.getTerm());
        throw new IOException("it answers " + reply.getResult());
      }
    };
  }
}
