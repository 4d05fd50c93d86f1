package io.entente.coordinator.internal.replication;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.entente.coordinator.internal.tls.TlsFiles;
import java.nio.file.Path;
import java.util.List;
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
final class RaftOptions {
  /**
   * A batch goes in parts of this size, which keeps each entry well below Ratis's limit of 4 MB.
   */
  static final int PART_BYTES = 1 << 20;

  final RaftProperties properties = new RaftProperties();
  final Parameters parameters = new Parameters();

  /**
   * The entries that stay in the log behind a snapshot, for a follower that is only a little
   * behind.
   */
  final long keptEntries;

  RaftOptions(ClusterSettings settings, Path storage) {
    keptEntries = settings.maxLogBytes() >> 17;
    RaftServerConfigKeys.setStorageDir(properties, List.of(storage.toFile()));
    GrpcConfigKeys.Server.setHost(properties, settings.listen().getAddress().getHostAddress());
    GrpcConfigKeys.Server.setPort(properties, settings.listen().getPort());
    RaftClientConfigKeys.Rpc.setRequestTimeout(properties, millis(3000));
    setTimes(settings.electionMs());
    setLog(settings.maxLogBytes());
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
    long segmentBytes = Math.min(8 << 20, maxBytes / 4);
    RaftServerConfigKeys.Log.setLogMetadataEnabled(properties, false); // It would double the syncs.
    RaftServerConfigKeys.Log.setSegmentSizeMax(properties, SizeInBytes.valueOf(segmentBytes));
    RaftServerConfigKeys.Log.setPreallocatedSize(properties, SizeInBytes.valueOf(segmentBytes / 2));
    RaftServerConfigKeys.Log.setSegmentCacheNumMax(properties, 2);
    // A node that is down must not keep the log from being trimmed.
    RaftServerConfigKeys.Log.setPurgeUptoSnapshotIndex(properties, true);
    RaftServerConfigKeys.Log.setPurgePreservationLogNum(properties, keptEntries);
    RaftServerConfigKeys.Log.setPurgeGap(properties, 1);
    RaftServerConfigKeys.Log.Appender.setSnapshotChunkSizeMax(
        properties, SizeInBytes.valueOf(PART_BYTES));
    RaftServerConfigKeys.RetryCache.setExpiryTime(properties, millis(1000));
  }

  static RaftPeer peer(String id, String address) {
    return RaftPeer.newBuilder().setId(id).setAddress(address).build();
  }

  static TimeDuration millis(long millis) {
    return TimeDuration.valueOf(millis, MILLISECONDS);
  }
}
