package io.entente.coordinator.internal.storage.replication;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.entente.coordinator.internal.api.query.ClusterControl;
import io.entente.coordinator.internal.storage.journal.CoordinatorId;
import io.entente.coordinator.internal.storage.journal.JournalException;
import io.entente.coordinator.internal.storage.journal.MemberDirectory;
import io.entente.coordinator.internal.storage.journal.RocksStore;
import io.entente.coordinator.internal.storage.journal.StoreDigest;
import io.entente.coordinator.internal.storage.replication.log.ClusterSettings;
import io.entente.coordinator.internal.storage.replication.log.RaftCommand;
import io.entente.coordinator.internal.storage.replication.log.RaftEntryCodec;
import io.entente.coordinator.internal.storage.replication.log.Replica;
import io.entente.coordinator.internal.storage.replication.ratis.BoundedClose;
import io.entente.coordinator.internal.storage.replication.ratis.RaftOptions;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.plan.Status;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.locks.LockSupport;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.GroupManagementRequest;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.util.ExitUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One node of a cluster, from its start to its stop. */
public final class ClusterMember implements ClusterControl, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ClusterMember.class);
  private static final long REVIEW_MS = 10;
  private static final long UPKEEP_MS = 200;
  private static final long CLOSE_MS = 10_000;
  private static final int SURVEY_ROUNDS = 10;

  private static final long INIT_MS = 20_000;
  private static final String DIVERGED =
      "this node's log has diverged from its cluster's, so it takes no more part: "
          + MemberDirectory.REPLACE;

  private final ClusterSettings settings;
  private final MemberDirectory directory;
  private final Owner owner;
  private final RaftCommand.Hello hello;
  private final RaftEntryCodec codec = new RaftEntryCodec();
  private final RaftOptions options;
  private final PeerClient peers;
  private final ClusterFormation formation;
  private final ScheduledExecutorService reviews = thread("entente-leadership");
  private final ScheduledExecutorService upkeep = thread("entente-membership");

  /** The other two threads may be waiting for the disk. */
  private final ScheduledExecutorService watch = thread("entente-disk");

  /** The thread for membership waits for as long as a join takes. */
  private final ScheduledExecutorService health = thread("entente-replication");

  private volatile @Nullable String behind = "this node has not caught up with a leader yet";
  private volatile @Nullable String coordinatorId;
  private volatile @Nullable RaftServer server;
  private volatile @Nullable Replica replica;
  private volatile @Nullable Joined joined;
  private volatile boolean leaving;
  private boolean enrolled;
  private int roundsWithoutLeader;

  /** The server around it. The first three methods are never called side by side. */
  public interface Owner {
    /** Recovers an engine on the epoch's store, and serves with it. */
    void lead(LeaderEpoch epoch);

    /** Stops serving with that engine, and then ends its epoch and discards it. */
    void deposed(LeaderEpoch epoch);

    /** Another node leads, or none. */
    void follow(@Nullable Leader leader);

    boolean isDiskLow();

    /** Says why this node cannot keep up with its leader, or with null that it can. */
    void notReplicating(@Nullable String summary);

    /** Says which members do not keep up with this node, or with null that all do. */
    void membersBehind(@Nullable String summary);

    /** The node can do no more. */
    void failed(Throwable cause);
  }

  /** Another node, and where it serves. */
  public record Leader(String id, String rpc, URI http) {}

  private record Joined(
      RaftMembership group,
      Leadership leadership,
      ClusterAdministration administration,
      SnapshotPolicy snapshots,
      DiskHandover handover,
      CatchUpWatch catchUp,
      FollowerWatch followers) {}

  /** Refuses a directory that is not this node's, and otherwise starts to look for the others. */
  @SuppressWarnings("FutureReturnValueIgnored") // The tasks report their own failures.
  public ClusterMember(
      ClusterSettings settings, MemberDirectory directory, String rpc, URI http, Owner owner) {
    this.settings = settings;
    this.owner = owner;
    this.directory = directory;
    hello = new RaftCommand.Hello(settings.node(), rpc, http.toString());
    options = new RaftOptions(settings, directory.raft());
    peers = new PeerClient(settings, options, codec);
    formation = new ClusterFormation(settings, directory, peers, hello);
    ExitUtils.disableSystemExit();
    try {
      requireFreePort();
      start(formation.recognize());
    } catch (RuntimeException e) {
      close();
      throw e;
    }
    reviews.scheduleWithFixedDelay(guarded(this::review), 0, REVIEW_MS, MILLISECONDS);
    upkeep.scheduleWithFixedDelay(guarded(this::keepUp), 0, UPKEEP_MS, MILLISECONDS);
    health.scheduleWithFixedDelay(guarded(this::checkHealth), 0, UPKEEP_MS, MILLISECONDS);
    DiskStallWatch stall = new DiskStallWatch(settings.electionMs());
    watch.scheduleWithFixedDelay(
        guarded(
            () ->
                Optional.ofNullable(joined)
                    .filter(now -> !isRetired())
                    .ifPresent(now -> stall.look(now.group))),
        0,
        DiskStallWatch.LOOK_MS,
        MILLISECONDS);
  }

  /** Comes before the directory is touched. */
  private void requireFreePort() {
    try (ServerSocket probe = new ServerSocket()) {
      probe.bind(settings.listen());
    } catch (IOException e) {
      throw new RefusedException(
          ErrorCode.UNAVAILABLE,
          "cannot listen on "
              + NetUtil.toSocketAddressString(settings.listen())
              + " (Raft): "
              + Text.cause(e));
    }
  }

  /** With no mark, the server only tells the others that this node is there and in no cluster. */
  private void start(MemberDirectory.@Nullable Mark mark) {
    try {
      RaftServer.Builder builder =
          RaftServer.newBuilder()
              .setServerId(RaftPeerId.valueOf(settings.node()))
              .setProperties(options.properties)
              .setParameters(options.parameters)
              .setOption(RaftStorage.StartupOption.RECOVER)
              .setStateMachineRegistry(group -> requireNonNull(replica));
      RaftServer started = (mark == null ? builder : builder.setGroup(open(mark))).build();
      server = started;
      started.start();
      if (mark != null) {
        join(started, mark);
      }
    } catch (IOException | CompletionException e) {
      throw new JournalException("cannot start Raft on " + directory, e);
    }
  }

  private RaftGroup open(MemberDirectory.Mark mark) {
    Replica opened = new Replica(directory, mark, settings, codec, owner::failed);
    replica = opened;
    return RaftMembership.initial(mark, opened, settings);
  }

  private void join(RaftServer running, MemberDirectory.Mark mark) throws IOException {
    RaftMembership group =
        new RaftMembership(
            running, mark, requireNonNull(replica), settings, codec, options.followers);
    Leadership leadership = new Leadership(settings, group, hello, owner);
    joined =
        new Joined(
            group,
            leadership,
            new ClusterAdministration(settings, group, leadership),
            new SnapshotPolicy(group, directory, settings.maxLogBytes()),
            new DiskHandover(group, peers),
            new CatchUpWatch(settings, group, directory, peers),
            new FollowerWatch(settings.node(), group, settings.graceMs()));
    LOG.info("node {} of cluster {}", settings.node(), mark.cluster());
  }

  private void review() {
    Joined now = joined;
    if (now == null) {
      return;
    }
    if (now.group.replica.hasDiverged()) {
      now.leadership.resign();
      return;
    }
    if (!now.group.info().isAlive()) {
      throw new JournalException(
          "Raft has shut this node down; if it was removed from its cluster, it can return only"
              + " with an empty directory");
    }
    now.leadership.review();
  }

  private void keepUp() {
    Joined now = joined;
    if (now == null) {
      synchronized (formation) {
        enter(joined == null ? formation.settle() : null);
      }
      return;
    }
    RaftMembership group = now.group;
    if (group.replica.hasDiverged()) {
      return;
    }
    group.updateAddresses();
    if (!enrolled || !group.voters().containsKey(settings.node())) {
      enrolled = formation.enrol(group.cluster());
    }
    // Not at once, since an election needs the processor more.
    roundsWithoutLeader = now.leadership.leader() == null ? roundsWithoutLeader + 1 : 0;
    if (roundsWithoutLeader % SURVEY_ROUNDS == SURVEY_ROUNDS - 1) {
      formation.refuseIfOutnumbered(group.cluster(), peers.survey());
    }
    directory.dropBrokenTransfers();
    try {
      now.administration.finishRemovals();
      now.handover.review(owner.isDiskLow());
      now.snapshots.review(owner.isDiskLow());
    } catch (RefusedException e) {
      LOG.debug("a cluster task has failed, and will be tried again: {}", e.detail());
    }
  }

  /** Starts Raft on an empty directory that has just been marked, if it has. */
  private void enter(MemberDirectory.@Nullable Mark mark) {
    if (mark != null) {
      RaftServer running = requireNonNull(server);
      try {
        running.groupManagement(
            GroupManagementRequest.newAdd(
                ClientId.randomId(), running.getId(), 0, open(mark), false));
        join(running, mark);
      } catch (IOException | RuntimeException e) {
        JournalException failure = new JournalException("cannot start Raft on " + directory, e);
        owner.failed(failure);
        throw failure;
      }
    }
  }

  private void checkHealth() {
    Joined now = joined;
    if (now == null || isRetired()) {
      return;
    }
    formation.review(now.group);
    CatchUpWatch.Finding finding = now.catchUp.look();
    if (now.group.replica.hasDiverged()) {
      retire();
      return;
    }
    behind = finding == null ? null : finding.text();
    owner.notReplicating(finding != null && finding.alert() ? finding.text() : null);
    owner.membersBehind(now.followers.look());
  }

  /** A member with another history must neither vote nor lead. */
  private void retire() {
    behind = DIVERGED;
    owner.notReplicating(DIVERGED);
    BoundedClose.server(requireNonNull(server), CLOSE_MS);
  }

  private boolean isRetired() {
    return DIVERGED.equals(behind);
  }

  /** Why this node should get no traffic, or null. */
  public @Nullable String obstacle() {
    String forming = formation.obstacle();
    return forming != null && !isRetired() ? forming : behind;
  }

  private Runnable guarded(Runnable task) {
    return () -> {
      try {
        task.run();
      } catch (RuntimeException | Error e) {
        if (!leaving && !isRetired()) {
          owner.failed(e);
          throw e; // Ends the repetition.
        }
      }
    };
  }

  @Override
  public Status status() {
    Joined now = joined;
    String cluster = now == null ? null : now.group.cluster().toString();
    if (now == null || now.group.replica.state() == null || isRetired()) {
      List<Node> listed =
          settings.nodes().entrySet().stream()
              .map(
                  each ->
                      new Node(each.getKey(), "joining", null, each.getValue(), null, null, null))
              .toList();
      return new Status(settings.node(), null, listed, cluster, null, obstacle());
    }
    String leader = now.leadership.leader();
    return new Status(
        settings.node(),
        leader,
        now.administration.nodes(leader),
        cluster,
        coordinatorId(),
        obstacle());
  }

  private @Nullable String coordinatorId() {
    try {
      coordinatorId = coordinatorId == null ? CoordinatorId.read(store()) : coordinatorId;
    } catch (RefusedException e) {
      LOG.debug("a snapshot is replacing the store: {}", e.detail());
    }
    return coordinatorId;
  }

  @Override
  public Status init() {
    if (status().leader() != null) {
      throw new RefusedException(ErrorCode.CONFLICT, "the cluster has been founded already");
    }
    synchronized (formation) {
      if (joined == null) {
        enter(formation.found());
      }
    }
    for (long start = System.nanoTime();
        status().leader() == null;
        LockSupport.parkNanos(MILLISECONDS.toNanos(UPKEEP_MS))) {
      if (System.nanoTime() - start > MILLISECONDS.toNanos(INIT_MS)) {
        throw new RefusedException(
            ErrorCode.UNAVAILABLE,
            "the cluster has no leader yet; see \"entente cluster status\", and try again");
      }
      Optional.ofNullable(joined).ifPresent(now -> formation.open(now.group));
    }
    return status();
  }

  /** Its copy of the log, until a snapshot replaces that. */
  public RocksStore store() {
    return joined().group.replica.store();
  }

  @Override
  public StateHash hash() {
    StoreDigest digest = StoreDigest.of(store());
    return new StateHash(
        digest.note().hasRemaining() ? codec.state(digest.note().array()).index() : 0,
        digest.sha256());
  }

  @Override
  public Status add(String id, String raftAddress) {
    joined().administration.add(id, raftAddress);
    return status();
  }

  @Override
  public Status remove(String id) {
    joined().administration.remove(id);
    return status();
  }

  @Override
  public Status transfer(String id) {
    joined().administration.transfer(id);
    return status();
  }

  private Joined joined() {
    Joined now = joined;
    if (now == null) {
      throw new RefusedException(ErrorCode.UNAVAILABLE, "this node has not joined its cluster yet");
    }
    return now;
  }

  /** Passes the lead on, if it has it. If no follower takes it, this node goes on serving. */
  public void handOver() {
    Joined now = joined;
    if (now != null && !isRetired() && now.group.info().isLeader()) {
      try {
        now.administration.handOver();
      } catch (RefusedException e) {
        LOG.warn("cannot hand over: {}", e.detail());
      }
    }
  }

  @Override
  public void close() {
    leaving = true;
    watch.shutdownNow();
    health.shutdownNow();
    upkeep.shutdownNow();
    reviews.shutdownNow();
    try {
      health.awaitTermination(10, SECONDS);
      upkeep.awaitTermination(10, SECONDS);
      reviews.awaitTermination(60, SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    Joined now = joined;
    if (now != null) {
      now.leadership.resign();
    }
    peers.close();
    RaftServer running = server;
    if (running != null) {
      BoundedClose.server(running, CLOSE_MS);
    }
    Replica opened = replica;
    if (opened != null) {
      opened.store().close();
    }
  }

  private static ScheduledExecutorService thread(String name) {
    return Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, name));
  }
}
