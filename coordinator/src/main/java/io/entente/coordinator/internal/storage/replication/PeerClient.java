package io.entente.coordinator.internal.storage.replication;

import io.entente.coordinator.internal.storage.replication.log.ClusterSettings;
import io.entente.coordinator.internal.storage.replication.log.RaftCommand;
import io.entente.coordinator.internal.storage.replication.log.RaftEntryCodec;
import io.entente.coordinator.internal.storage.replication.log.Replica;
import io.entente.coordinator.internal.storage.replication.log.ReplicaState;
import io.entente.coordinator.internal.storage.replication.ratis.RaftOptions;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.ratis.client.RaftClient;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.SetConfigurationRequest;
import org.apache.ratis.retry.RetryPolicies;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What this node asks of the others at their Raft addresses. Every method blocks for a bounded
 * time.
 */
final class PeerClient implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PeerClient.class);

  private final ClusterSettings settings;
  private final RaftOptions options;
  private final RaftEntryCodec codec;

  /** The connection that {@link #stateOf} keeps, since it asks every second. */
  private volatile @Nullable Line line;

  private record Line(String node, String address, RaftClient client) {}

  /**
   * What a node has said.
   *
   * @param cluster null if it is in none yet
   */
  record PeerReply(@Nullable UUID cluster) {}

  private interface Question<T> {
    T ask(RaftClient client) throws IOException;
  }

  PeerClient(ClusterSettings settings, RaftOptions options, RaftEntryCodec codec) {
    this.settings = settings;
    this.options = options;
    this.codec = codec;
  }

  /** The other listed nodes that answer, by id. */
  NavigableMap<String, PeerReply> survey() {
    NavigableMap<String, PeerReply> seen = new TreeMap<>();
    settings
        .others()
        .forEach(
            (id, address) -> {
              PeerReply peerReply = look(id, address);
              if (peerReply != null) {
                seen.put(id, peerReply);
              }
            });
    return seen;
  }

  /** Null if nothing answers there. */
  @Nullable PeerReply look(String id, String address) {
    RaftPeer peer = RaftOptions.peer(id, address);
    try (RaftClient client = client(RaftGroup.valueOf(RaftGroupId.randomId(), peer), 0)) {
      List<RaftGroupId> groups = client.getGroupManagementApi(peer.getId()).list().getGroupIds();
      return new PeerReply(groups.isEmpty() ? null : groups.get(0).getUuid());
    } catch (IOException | RuntimeException e) {
      LOG.debug("no answer from {} at {}", id, address, e);
      return null;
    }
  }

  /** The leader's state. */
  ReplicaState state(UUID cluster) throws IOException {
    return askLeader(
        cluster,
        client ->
            codec.state(
                client.io().sendReadOnly(Message.EMPTY).getMessage().getContent().toByteArray()));
  }

  /** The state of a node that leads. One thread calls it. */
  ReplicaState stateOf(UUID cluster, String id, String address) throws IOException {
    Line kept = line;
    if (kept == null || !kept.node.equals(id) || !kept.address.equals(address)) {
      close();
      kept = new Line(id, address, client(cluster, id, address, 0));
      line = kept;
    }
    try {
      return codec.state(
          kept.client.io().sendReadOnly(Message.EMPTY).getMessage().getContent().toByteArray());
    } catch (IOException | RuntimeException e) {
      close();
      throw new IOException(e);
    }
  }

  /** Whether a node says that it has the disk to lead. */
  boolean hasRoom(UUID cluster, String id, String address) {
    try (RaftClient client = client(cluster, id, address, 0)) {
      RaftClientReply reply =
          client.io().sendStaleRead(Message.valueOf(Replica.ROOM), 0, RaftPeerId.valueOf(id));
      return reply.isSuccess()
          && reply.getMessage().getContent().toStringUtf8().equals(Replica.ROOM);
    } catch (IOException | RuntimeException e) {
      LOG.debug("no answer from {} at {}", id, address, e);
      return false;
    }
  }

  void send(UUID cluster, RaftCommand command) throws IOException {
    askLeader(cluster, client -> client.io().send(codec.encode(command)));
  }

  /** Makes this node a voter, unless it is one. The leader first brings it up to date. */
  void enrol(UUID cluster, String address) throws IOException {
    configure(
        cluster,
        SetConfigurationRequest.Arguments.newBuilder()
            .setMode(SetConfigurationRequest.Mode.ADD)
            .setServersInNewConf(List.of(RaftOptions.peer(settings.node(), address))));
  }

  /** Takes this node out of the voters, if it is among them. */
  void withdraw(UUID cluster) throws IOException {
    List<RaftPeer> voters =
        askLeader(
            cluster,
            client -> {
              RaftPeerId leader = client.io().sendReadOnly(Message.EMPTY).getServerId();
              return List.copyOf(
                  client
                      .getGroupManagementApi(leader)
                      .info(RaftGroupId.valueOf(cluster))
                      .getGroup()
                      .getPeers());
            });
    configure(
        cluster,
        SetConfigurationRequest.Arguments.newBuilder()
            .setMode(SetConfigurationRequest.Mode.COMPARE_AND_SET)
            .setServersInCurrentConf(voters)
            .setServersInNewConf(
                voters.stream()
                    .filter(peer -> !peer.getId().toString().equals(settings.node()))
                    .toList()));
  }

  private void configure(UUID cluster, SetConfigurationRequest.Arguments.Builder change)
      throws IOException {
    RaftClientReply reply =
        askLeader(cluster, client -> client.admin().setConfiguration(change.build()));
    if (!reply.isSuccess()) {
      throw new IOException(reply.getException());
    }
  }

  /**
   * Each listed node is tried apart, since Ratis gives up at the first that is not in the group.
   */
  private <T> T askLeader(UUID cluster, Question<T> question) throws IOException {
    IOException failure = new IOException("none of the listed nodes knows a leader");
    for (Map.Entry<String, String> node : settings.nodes().entrySet()) {
      try (RaftClient client = client(cluster, node.getKey(), node.getValue(), 2)) {
        return question.ask(client);
      } catch (IOException | RuntimeException e) {
        failure.addSuppressed(e);
      }
    }
    throw failure;
  }

  @Override
  public void close() {
    Line kept = line;
    line = null;
    try {
      if (kept != null) {
        kept.client.close();
      }
    } catch (IOException e) {
      LOG.debug("cannot close a connection", e);
    }
  }

  private RaftClient client(UUID cluster, String id, String address, int attempts) {
    return client(
        RaftGroup.valueOf(RaftGroupId.valueOf(cluster), RaftOptions.peer(id, address)), attempts);
  }

  private RaftClient client(RaftGroup group, int attempts) {
    return RaftClient.newBuilder()
        .setProperties(options.properties)
        .setParameters(options.parameters)
        .setRaftGroup(group)
        .setRetryPolicy(
            attempts == 0
                ? RetryPolicies.noRetry()
                : RetryPolicies.retryUpToMaximumCountWithFixedSleep(
                    attempts, RaftOptions.millis(30)))
        .build();
  }
}
