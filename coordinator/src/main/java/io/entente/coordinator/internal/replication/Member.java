package io.entente.coordinator.internal.replication;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.entente.coordinator.internal.journal.Digest;
import io.entente.coordinator.internal.journal.JournalException;
import io.entente.coordinator.internal.journal.MemberDirectory;
import io.entente.coordinator.internal.journal.Store;
import io.entente.coordinator.internal.query.Cluster;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Status;
import io.entente.protocol.internal.Text;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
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
public final class Member implements Cluster, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Member.class);
  private static final long REVIEW_MS = 10;
  private static final long UPKEEP_MS = 200;
  private static final long CLOSE_MS = 10_000;
  private static final int SURVEY_ROUNDS = 10;

  /** How many times its limit the log may grow while a follower catches up. */
  private static final int LOG_STRETCH = 16;

  /** A follower is silent while it syncs and opens a snapshot, which may take this long. */
  private static final long INSTALL_MS = 60_000;

  private final ClusterSettings settings;
  private final MemberDirectory directory;
  private final Owner owner;
  private final Command.Hello hello;
  private final Codec codec = new Codec();
  private final RaftOptions options;
  private final Peers peers;
  private final Formation formation;
  private final ScheduledExecutorService reviews = thread("entente-leadership");
  private final ScheduledExecutorService upkeep = thread("entente-membership");

  /** The other two threads may be waiting for the disk. */
  private final ScheduledExecutorService watch = thread("entente-disk");

  private volatile @Nullable RaftServer server;
  private volatile @Nullable Replica replica;
  private volatile @Nullable Joined joined;
  private volatile boolean leaving;
  private boolean enrolled;
  private int roundsWithoutLeader;

  /** The server around it. Only {@link #failed} may be called beside another method. */
  public interface Owner {
    /** Recovers an engine on the epoch's store, and serves with it. */
    void lead(Epoch epoch);

    /** Stops serving with that engine, and then ends its epoch and discards it. */
    void deposed(Epoch epoch);

    /** Another node leads, or none. */
    void follow(@Nullable Leader leader);

    /** The node can do no more. */
    void failed(Throwable cause);
  }

  /** Another node, and where it serves. */
  public record Leader(String id, String rpc, URI http) {}

  private record Joined(Group group, Leadership leadership, Administration administration) {}

  /** Refuses a directory that is not this node's, and otherwise starts to look for the others. */
  @SuppressWarnings("FutureReturnValueIgnored") // The tasks report their own failures.
  public Member(
      ClusterSettings settings, MemberDirectory directory, String rpc, URI http, Owner owner) {
    this.settings = settings;
    this.owner = owner;
    this.directory = directory;
    hello = new Command.Hello(settings.node(), rpc, http.toString());
    options = new RaftOptions(settings, directory.raft());
    peers = new Peers(settings, options, codec);
    formation = new Formation(settings, directory, peers, hello);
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
    DiskStall stall = new DiskStall(settings.electionMs());
    watch.scheduleWithFixedDelay(
        guarded(() -> Optional.ofNullable(joined).ifPresent(now -> stall.look(now.group))),
        0,
        DiskStall.LOOK_MS,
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
    return Group.initial(mark, opened, settings);
  }

  private void join(RaftServer running, MemberDirectory.Mark mark) throws IOException {
    Group group = new Group(running, mark, requireNonNull(replica), settings, codec);
    Leadership leadership = new Leadership(settings, group, hello, owner);
    joined = new Joined(group, leadership, new Administration(settings, group, leadership));
    LOG.info("node {} of cluster {}", settings.node(), mark.cluster());
  }

  private void review() {
    Joined now = joined;
    if (now == null) {
      return;
    }
    if (!now.group.info().isAlive()) {
      throw new JournalException(
          "Raft has shut this node down; if it was removed from its cluster, it can return only with an empty directory");
    }
    now.leadership.review();
  }

  private void keepUp() {
    Joined now = joined;
    if (now == null) {
      settle();
      return;
    }
    Group group = now.group;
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
      if (isSnapshotDue(group)) {
        group.snapshot();
      }
    } catch (RefusedException e) {
      LOG.debug("left for the next round: {}", e.detail());
    }
  }

  private void settle() {
    MemberDirectory.Mark mark = formation.settle();
    if (mark != null) {
      RaftServer running = requireNonNull(server);
      try {
        running.groupManagement(
            GroupManagementRequest.newAdd(
                ClientId.randomId(), running.getId(), 0, open(mark), false));
        join(running, mark);
      } catch (IOException e) {
        throw new JournalException("cannot start Raft on " + directory, e);
      }
    }
  }

  /** Trimming the log under a follower that is catching up would make it start again. */
  private boolean isSnapshotDue(Group group) {
    long times = group.replica.bytesSinceSnapshot() / settings.maxLogBytes();
    if (times == 0 || group.replica.state() == null) {
      return false;
    }
    Map<String, Long> lags = group.lags();
    return times >= LOG_STRETCH
        || group.heardWithin(INSTALL_MS).stream()
            .allMatch(id -> lags.getOrDefault(id, 0L) <= options.keptEntries);
  }

  private Runnable guarded(Runnable task) {
    return () -> {
      try {
        task.run();
      } catch (RuntimeException | Error e) {
        if (!leaving) {
          owner.failed(e);
          throw e; // Ends the repetition.
        }
      }
    };
  }

  @Override
  public Status status() {
    Joined now = joined;
    List<Node> listed =
        settings.nodes().entrySet().stream()
            .map(each -> new Node(each.getKey(), "joining", null, each.getValue(), null, null))
            .toList();
    return now == null || now.group.replica.state() == null
        ? new Status(settings.node(), null, listed)
        : now.administration.status();
  }

  /** Its copy of the log, until a snapshot replaces that. */
  public Store store() {
    return joined().group.replica.store();
  }

  @Override
  public StateHash hash() {
    Digest digest = Digest.of(store());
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
    if (now != null && now.group.info().isLeader()) {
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
    upkeep.shutdownNow();
    reviews.shutdownNow();
    try {
      upkeep.awaitTermination(10, SECONDS);
      reviews.awaitTermination(60, SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    Joined now = joined;
    if (now != null) {
      now.leadership.resign();
    }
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
