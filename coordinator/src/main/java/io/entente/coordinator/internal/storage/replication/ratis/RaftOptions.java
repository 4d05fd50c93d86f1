package io.entente.coordinator.internal.storage.replication.ratis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.entente.coordinator.internal.storage.replication.log.ClusterSettings;
import io.entente.coordinator.internal.tls.TlsFiles;
import java.nio.file.Path;
import java.util.List;
import org.apache.ratis.RaftConfigKeys;
import org.apache.ratis.client.RaftClientConfigKeys;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.grpc.GrpcTlsConfig;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.util.SizeInBytes;
import org.apache.ratis.util.TimeDuration;

/** How Ratis is set up, for the server and for the clients that nodes are of one another. */
public final class RaftOptions {
  /** A batch goes in parts of this size, so that a small buffer holds any entry. */
  public static final int PART_BYTES = 1 << 20;

  /** The most that one message takes to a follower. */
  private static final int APPEND_BYTES = PART_BYTES + (64 << 10);

  private static final int SNAPSHOT_CHUNK_BYTES = 256 << 10;

  public final FollowerAppenders followers = new FollowerAppenders();
  public final RaftProperties properties = new RaftProperties();
  public final Parameters parameters = new Parameters();

  public RaftOptions(ClusterSettings settings, Path storage) {
    RaftServerConfigKeys.setStorageDir(properties, List.of(storage.toFile()));
    GrpcConfigKeys.Server.setHost(properties, settings.listen().getAddress().getHostAddress());
    GrpcConfigKeys.Server.setPort(properties, settings.listen().getPort());
    RaftClientConfigKeys.Rpc.setRequestTimeout(properties, millis(3000));
    setTimes(settings.electionMs());
    setLog(settings.maxLogBytes());
    setBuffers();
    RaftConfigKeys.Rpc.setType(properties, new RaftTransport());
    parameters.put(FollowerAppenders.KEY, followers, FollowerAppenders.class);
    TlsFiles tls = settings.tls();
    if (tls != null) {
      GrpcConfigKeys.TLS.setConf(
          parameters, new GrpcTlsConfig(tls.keyManager(), tls.trustManager(), true));
    }
  }

  private void setTimes(long electionMs) {
    RaftServerConfigKeys.Rpc.setTimeoutMin(properties, millis(electionMs));
    RaftServerConfigKeys.Rpc.setTimeoutMax(properties, millis(2 * electionMs));
    // A leader that lost its majority may be the only node that can be elected when that returns.
    RaftServerConfigKeys.LeaderElection.setLeaderStepDownWaitTime(
        properties, millis(3 * electionMs));
    // By default Ratis shuts down after a pause of a minute.
    RaftServerConfigKeys.setCloseThreshold(properties, millis(Integer.MAX_VALUE));
    RaftServerConfigKeys.setStagingTimeout(properties, millis(Math.max(10_000, 6 * electionMs)));
    // A follower that returns must hear from its leader at once, and not after a long backoff.
    RaftServerConfigKeys.Log.Appender.setRetryPolicy(properties, "1ms,5, 100ms,2000000000");
    RaftServerConfigKeys.Log.Appender.setWaitTimeMin(properties, TimeDuration.ZERO);
  }

  private void setLog(long maxBytes) {
    long segmentBytes = Math.min(4 << 20, maxBytes / 4);
    RaftServerConfigKeys.Log.setLogMetadataEnabled(properties, false); // It would double the syncs.
    RaftServerConfigKeys.Log.setSegmentSizeMax(properties, SizeInBytes.valueOf(segmentBytes));
    RaftServerConfigKeys.Log.setPreallocatedSize(properties, SizeInBytes.valueOf(segmentBytes / 2));
    RaftServerConfigKeys.Log.setSegmentCacheNumMax(properties, 2);
    // A node that is down must not keep the log from being trimmed.
    RaftServerConfigKeys.Log.setPurgeUptoSnapshotIndex(properties, true);
    RaftServerConfigKeys.Log.setPurgePreservationLogNum(properties, keptEntries(maxBytes));
    RaftServerConfigKeys.Log.setPurgeGap(properties, 1);
    RaftServerConfigKeys.RetryCache.setExpiryTime(properties, millis(1000));
  }

  /** Ratis's defaults add up to more than a small heap, once a follower is slow. */
  private void setBuffers() {
    RaftServerConfigKeys.Log.Appender.setBufferByteLimit(
        properties, SizeInBytes.valueOf(APPEND_BYTES));
    RaftServerConfigKeys.Log.Appender.setSnapshotChunkSizeMax(
        properties, SizeInBytes.valueOf(SNAPSHOT_CHUNK_BYTES));
    RaftServerConfigKeys.Log.setWriteBufferSize(properties, SizeInBytes.valueOf(2 * PART_BYTES));
    RaftServerConfigKeys.Log.setQueueByteLimit(properties, SizeInBytes.valueOf(8 * PART_BYTES));
    RaftServerConfigKeys.Log.setSegmentCacheSizeMax(
        properties, SizeInBytes.valueOf(16 * PART_BYTES));
    GrpcConfigKeys.Server.setLeaderOutstandingAppendsMax(properties, 4);
    // A leader of release 1.0 sends up to 4 MB at once.
    GrpcConfigKeys.setMessageSizeMax(properties, SizeInBytes.valueOf(8 * PART_BYTES));
  }

  /**
   * The entries that stay in the log behind a snapshot, for a follower that is only a little
   * behind. They take at most half of the log's limit.
   */
  public static long keptEntries(long maxLogBytes) {
    return maxLogBytes / (2 * PART_BYTES);
  }

  public static RaftPeer peer(String id, String address) {
    return RaftPeer.newBuilder().setId(id).setAddress(address).build();
  }

  public static TimeDuration millis(long millis) {
    return TimeDuration.valueOf(millis, MILLISECONDS);
  }
}
