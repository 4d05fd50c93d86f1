package io.entente.coordinator.internal.storage.replication;

import static java.util.Objects.requireNonNullElse;

import io.entente.coordinator.internal.storage.journal.MemberDirectory;
import io.entente.coordinator.internal.storage.replication.log.ClusterSettings;
import io.entente.coordinator.internal.storage.replication.log.RaftCommand;
import io.entente.coordinator.internal.storage.replication.log.RaftEntryCodec;
import io.entente.coordinator.internal.storage.replication.log.Replica;
import io.entente.coordinator.internal.storage.replication.log.ReplicaState;
import io.entente.coordinator.internal.storage.replication.ratis.FollowerAppenders;
import io.entente.coordinator.internal.storage.replication.ratis.PeerAddresses;
import io.entente.coordinator.internal.storage.replication.ratis.RaftOptions;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import java.io.IOException;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.apache.ratis.proto.RaftProtos.CommitInfoProto;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.SetConfigurationRequest;
import org.apache.ratis.protocol.SnapshotManagementRequest;
import org.apache.ratis.protocol.TransferLeadershipRequest;
import org.apache.ratis.server.DivisionInfo;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.raftlog.RaftLog;
import org.jspecify.annotations.Nullable;

/** This node's part in its Raft group, in Entente's terms. Safe for many threads. */
final class RaftMembership {
  final Replica replica;
  final FollowerAppenders followers;
  private final PeerAddresses addresses;
  private final RaftServer server;
  private final RaftServer.Division division;
  private final RaftGroupId id;
  private final RaftEntryCodec codec;
  private final long electionMs;
  private final ClientId client = ClientId.randomId();
  private final AtomicLong calls = new AtomicLong();

  private interface Submission {
    CompletableFuture<RaftClientReply> submit() throws IOException;
  }

  RaftMembership(
      RaftServer server,
      MemberDirectory.Mark mark,
      Replica replica,
      ClusterSettings settings,
      RaftEntryCodec codec,
      FollowerAppenders followers)
      throws IOException {
    this.server = server;
    this.replica = replica;
    this.codec = codec;
    electionMs = settings.electionMs();
    id = RaftGroupId.valueOf(mark.cluster());
    division = server.getDivision(id);
    this.followers = followers;
    addresses = new PeerAddresses(division);
  }

  /** The voters to start with. Once the log has any, Raft takes those. */
  static RaftGroup initial(MemberDirectory.Mark mark, Replica replica, ClusterSettings settings) {
    ReplicaState state = replica.state();
    RaftGroupId id = RaftGroupId.valueOf(mark.cluster());
    return mark.founder() && state != null && state.index() == ReplicaState.SEED
        ? RaftGroup.valueOf(id, RaftOptions.peer(settings.node(), settings.address()))
        : RaftGroup.valueOf(id);
  }

  UUID cluster() {
    return id.getUuid();
  }

  DivisionInfo info() {
    return division.getInfo();
  }

  RaftLog log() {
    return division.getRaftLog();
  }

  @Nullable String leader() {
    RaftPeerId leader = info().getLeaderId();
    return leader == null ? null : leader.toString();
  }

  /** The Raft addresses by id. */
  NavigableMap<String, String> voters() {
    NavigableMap<String, String> voters = new TreeMap<>();
    division
        .getRaftConf()
        .getCurrentPeers()
        .forEach(peer -> voters.put(peer.getId().toString(), peer.getAddress()));
    return voters;
  }

  /** Makes Raft dial every other node at its present address. */
  void updateAddresses() {
    ReplicaState state = replica.state();
    Map<String, String> present = new TreeMap<>();
    if (state != null) {
      state.roster().forEach((node, at) -> present.put(node, at.raft()));
    }
    present.putAll(voters());
    present.forEach(addresses::update);
  }

  /** On the leader, the voters that answer, with the one that is least behind first. */
  List<String> successors() {
    Map<String, Long> lags = lags();
    return responsive().stream()
        .filter(voters()::containsKey)
        .sorted(Comparator.comparing(node -> lags.getOrDefault(node, Long.MAX_VALUE)))
        .toList();
  }

  /** Whether no change of the voters is under way. */
  boolean isSettled() {
    return division.getRaftConf().getPreviousPeers().isEmpty();
  }

  /** By how many committed entries each node is behind, as far as this one has heard. */
  Map<String, Long> lags() {
    Collection<CommitInfoProto> all = division.getCommitInfos();
    long highest =
        info().isLeader()
            ? log().getLastCommittedIndex()
            : all.stream().mapToLong(CommitInfoProto::getCommitIndex).max().orElse(0);
    return all.stream()
        .collect(
            Collectors.toMap(
                each -> each.getServer().getId().toStringUtf8(),
                each -> Math.max(0, highest - each.getCommitIndex()),
                Math::min));
  }

  /** On the leader, the followers that have answered lately. */
  Set<String> responsive() {
    return info().getRoleInfoProto().getLeaderInfo().getFollowerInfoList().stream()
        .filter(each -> each.getLastRpcElapsedTimeMs() < 3 * electionMs)
        .map(each -> each.getId().getId().toStringUtf8())
        .collect(Collectors.toSet());
  }

  /** Appends a command here, and gives the state after it, or no bytes if it was ignored. */
  CompletableFuture<byte[]> append(RaftCommand command) {
    RaftClientRequest request =
        RaftClientRequest.newBuilder()
            .setClientId(client)
            .setServerId(server.getId())
            .setGroupId(id)
            .setCallId(calls.incrementAndGet())
            .setMessage(codec.encode(command))
            .setType(RaftClientRequest.writeRequestType())
            .build();
    return checked(() -> server.submitClientRequestAsync(request))
        .thenApply(reply -> reply.getMessage().getContent().toByteArray());
  }

  /** Like {@link #append}, for a command that is never ignored, and waits. */
  ReplicaState change(RaftCommand command) {
    return codec.state(await(append(command)));
  }

  void setVoters(Map<String, String> voters) {
    List<RaftPeer> peers =
        voters.entrySet().stream()
            .map(each -> RaftOptions.peer(each.getKey(), each.getValue()))
            .toList();
    await(
        checked(
            () ->
                server.setConfigurationAsync(
                    new SetConfigurationRequest(
                        client, server.getId(), id, calls.incrementAndGet(), peers))));
  }

  void transfer(String node) {
    await(
        checked(
                () ->
                    server.transferLeadershipAsync(
                        new TransferLeadershipRequest(
                            client,
                            server.getId(),
                            id,
                            calls.incrementAndGet(),
                            RaftPeerId.valueOf(node),
                            5 * electionMs)))
            .orTimeout(10 * electionMs, TimeUnit.MILLISECONDS));
  }

  /** Takes a snapshot, and trims the log. */
  void snapshot() {
    await(
        checked(
            () ->
                server.snapshotManagementAsync(
                    SnapshotManagementRequest.newCreate(
                        client, server.getId(), id, calls.incrementAndGet(), 60_000, 1))));
  }

  /** Ratis fails by a throw, by a future or by a reply. */
  private static CompletableFuture<RaftClientReply> checked(Submission submission) {
    try {
      return submission
          .submit()
          .thenCompose(
              reply ->
                  reply.isSuccess()
                      ? CompletableFuture.completedFuture(reply)
                      : CompletableFuture.failedFuture(
                          requireNonNullElse(
                              reply.getException(), new IOException("Raft has refused"))));
    } catch (IOException | RuntimeException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  /** Whatever Raft fails with, the outcome is not known. */
  static <T> T await(CompletableFuture<T> future) {
    try {
      return future.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new RefusedException(ErrorCode.UNAVAILABLE, "the coordinator is stopping");
    } catch (ExecutionException | CancellationException e) {
      throw new RefusedException(
          ErrorCode.UNAVAILABLE,
          Text.detail(
              "the cluster has not confirmed it: "
                  + Text.cause(requireNonNullElse(e.getCause(), e))));
    }
  }
}
