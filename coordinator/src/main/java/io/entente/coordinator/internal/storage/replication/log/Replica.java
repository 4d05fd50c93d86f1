package io.entente.coordinator.internal.storage.replication.log;

import static java.util.Objects.requireNonNull;

import io.entente.coordinator.internal.storage.journal.JournalException;
import io.entente.coordinator.internal.storage.journal.MemberDirectory;
import io.entente.coordinator.internal.storage.journal.RocksStore;
import io.entente.protocol.internal.Text;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RaftPeerRole;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.server.raftlog.segmented.LogSegmentPath;
import org.apache.ratis.server.storage.FileInfo;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.statemachine.SnapshotRetentionPolicy;
import org.apache.ratis.statemachine.StateMachineStorage;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.statemachine.impl.FileListSnapshotInfo;
import org.apache.ratis.util.LifeCycle;
import org.jspecify.annotations.Nullable;

/** This node's copy of the store, to which Raft applies the committed entries on one thread. */
public final class Replica extends BaseStateMachine {
  /**
   * What an entry costs beside its bytes, chiefly in the index of the log that Ratis keeps in
   * memory.
   */
  private static final int ENTRY_WEIGHT = 1024;

  /** Asks whether a member has the disk to lead, and is the answer if it has. */
  public static final String ROOM = "room";

  private final MemberDirectory directory;
  private final RaftEntryCodec codec;
  private final Consumer<Throwable> failure;
  private final StoreAccess storeAccess = new StoreAccess();

  /**
   * The parts so far of a large batch. Every write to the store drops them, so no snapshot needs
   * them.
   */
  private ByteBuffer parts = ByteBuffer.allocate(0);

  private volatile RocksStore store;
  private volatile @Nullable ReplicaState state;
  private volatile @Nullable SnapshotInfo snapshot;
  private volatile boolean room;
  private volatile boolean diverged;

  /** Starts high, since how much of the log came before this start is not known. */
  private final AtomicLong sinceSnapshot;

  /** Opens the store, and takes a snapshot of it, so that Raft goes on from exactly there. */
  public Replica(
      MemberDirectory directory,
      MemberDirectory.Mark mark,
      ClusterSettings settings,
      RaftEntryCodec codec,
      Consumer<Throwable> failure) {
    this.directory = directory;
    this.codec = codec;
    this.failure = failure;
    sinceSnapshot = new AtomicLong(settings.maxLogBytes());
    store = directory.open();
    try {
      directory.dropIncoming();
      recover(mark, settings);
    } catch (RuntimeException e) {
      store.close();
      throw e;
    }
  }

  private void recover(MemberDirectory.Mark mark, ClusterSettings settings) {
    ReplicaState stored = stored();
    // A store that came from a backup has the note of the cluster that was backed up.
    stored = stored != null && stored.cluster().equals(mark.cluster()) ? stored : null;
    MemberDirectory.Snapshot latest = directory.latest();
    if (latest != null && (stored == null || stored.index() < latest.index())) {
      install(latest);
    } else if (latest == null
        && stored != null
        && stored.index() > ReplicaState.SEED
        && !Files.exists(directory.raft())) {
      throw new JournalException(
          directory
              + " has lost its raft folder; empty it, and the node will catch up from the others");
    } else if (stored != null || mark.founder()) {
      if (stored == null) {
        stored = ReplicaState.seed(mark.cluster(), settings.nodes());
        store.apply(null, codec.encode(stored));
      }
      state = stored;
      adopt(directory.snapshot(store, stored.term(), stored.index()));
    }
  }

  public RocksStore store() {
    return store;
  }

  /** Null until a node that joins has had its first snapshot. */
  public @Nullable ReplicaState state() {
    return state;
  }

  public void setRoom(boolean enough) {
    room = enough;
  }

  /** Applies nothing more, since the store has another history than the leader's. */
  public synchronized void diverge() {
    directory.markDiverged();
    diverged = true;
  }

  public boolean hasDiverged() {
    return diverged;
  }

  /** Once it is not, its files may be another's. */
  @SuppressWarnings("ReferenceEquality") // A renewed snapshot has the same term and index.
  public synchronized boolean isLatest(SnapshotInfo taken) {
    return snapshot == taken;
  }

  /** An estimate of the log's growth. */
  public long bytesSinceSnapshot() {
    return sinceSnapshot.get();
  }

  @Override
  public void initialize(RaftServer server, RaftGroupId group, RaftStorage storage)
      throws IOException {
    super.initialize(server, group, storage);
    SnapshotInfo latest = snapshot;
    for (LogSegmentPath segment : LogSegmentPath.getLogSegmentPaths(storage)) {
      SegmentRepair.mend(segment, latest == null ? RaftLog.INVALID_LOG_INDEX : latest.getIndex());
    }
    getLifeCycle().startAndTransition(() -> {});
  }

  /**
   * Ratis holds this from a follower's append until the entry is applied, and a follower that is
   * catching up appends faster than it applies. So the bytes stay in the log alone.
   */
  @Override
  public TransactionContext startTransaction(LogEntryProto entry, RaftPeerRole role) {
    return super.startTransaction(
        entry.toBuilder()
            .setStateMachineLogEntry(entry.getStateMachineLogEntry().toBuilder().clearLogData())
            .build(),
        role);
  }

  private byte[] bytesOf(LogEntryProto entry) {
    try {
      LogEntryProto whole =
          entry.getStateMachineLogEntry().getLogData().isEmpty()
              ? getServer().join().getDivision(getGroupId()).getRaftLog().get(entry.getIndex())
              : entry;
      // A snapshot that has just arrived may have taken the place of the log.
      return whole == null
          ? new byte[0]
          : whole.getStateMachineLogEntry().getLogData().toByteArray();
    } catch (IOException e) {
      throw new JournalException("cannot read the Raft log in " + directory, e);
    }
  }

  /** Answers with the state after the entry, or with nothing if it is ignored. */
  @Override
  public CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
    LogEntryProto entry = transaction.getLogEntry();
    return CompletableFuture.completedFuture(
        orFail(
            () -> {
              byte[] bytes = bytesOf(entry);
              sinceSnapshot.addAndGet(ENTRY_WEIGHT + bytes.length);
              byte[] reply =
                  bytes.length == 0
                      ? bytes
                      : apply(codec.command(bytes), entry.getTerm(), entry.getIndex());
              updateLastAppliedTermIndex(entry.getTerm(), entry.getIndex());
              return RaftEntryCodec.message(reply);
            }));
  }

  private synchronized byte[] apply(RaftCommand command, long term, long index) {
    ReplicaState before = requireNonNull(state, "an entry came before the first snapshot");
    if (command instanceof RaftCommand.Open open
        && open.last() != null
        && before.lineage().contradicts(open.last())) {
      diverge();
    }
    if (diverged || getLifeCycleState() == LifeCycle.State.PAUSED) {
      return new byte[0];
    }
    byte[] changes = null;
    if (command instanceof RaftCommand.Part part) {
      if (!before.succession().accepts(part.epoch(), part.number())
          || part.offset() != parts.position()) {
        return new byte[0];
      }
      if (part.offset() == 0) {
        parts = ByteBuffer.allocate(part.total());
      }
      if (parts.put(part.bytes().array()).hasRemaining()) {
        return codec.encode(before);
      }
      changes = parts.array();
    }
    ReplicaState after = before.after(command, term, index);
    byte[] note = codec.encode(after);
    if (after.index() != before.index()) {
      parts = ByteBuffer.allocate(0);
      store.apply(changes, note);
      state = after;
    }
    return note;
  }

  /** Answers {@link #ROOM}, and anything else with the state. */
  @Override
  public CompletableFuture<Message> query(Message request) {
    if (request.getContent().toStringUtf8().equals(ROOM)) {
      return CompletableFuture.completedFuture(room ? request : Message.EMPTY);
    }
    return CompletableFuture.completedFuture(
        RaftEntryCodec.message(codec.encode(requireNonNull(state))));
  }

  @Override
  public synchronized long takeSnapshot() {
    if (diverged || getLifeCycleState() != LifeCycle.State.RUNNING) {
      return RaftLog.INVALID_LOG_INDEX; // It would take the place of the one that has just arrived.
    }
    return orFail(
        () -> {
          ReplicaState now = requireNonNull(state);
          SnapshotInfo old = snapshot;
          if (old == null || old.getIndex() != now.index()) {
            snapshot = describe(directory.snapshot(store, now.term(), now.index()));
          }
          sinceSnapshot.set(0);
          return now.index();
        });
  }

  /** Makes the snapshot again from the store's present files, if no entry has come since. */
  public synchronized boolean renewSnapshot() {
    SnapshotInfo old = snapshot;
    ReplicaState now = state;
    if (getLifeCycleState() != LifeCycle.State.RUNNING
        || old == null
        || now == null
        || old.getIndex() != now.index()) {
      return false;
    }
    snapshot = describe(directory.renewSnapshot(store, now.term(), now.index()));
    return true;
  }

  /** Comes when a snapshot has arrived whole, just before it replaces the log. */
  @Override
  public synchronized void pause() {
    orFail(
        () -> {
          directory.syncIncoming();
          return true;
        });
    getLifeCycle().transition(LifeCycle.State.PAUSING);
    getLifeCycle().transition(LifeCycle.State.PAUSED);
  }

  @Override
  public void reinitialize() {
    orFail(
        () -> {
          install(requireNonNull(directory.latest()));
          return true;
        });
    getLifeCycle().startAndTransition(() -> {});
  }

  private void install(MemberDirectory.Snapshot latest) {
    state = null;
    parts = ByteBuffer.allocate(0);
    store.close();
    store = directory.replaceStore(latest);
    state = stored();
    adopt(latest);
  }

  private void adopt(MemberDirectory.Snapshot latest) {
    snapshot = describe(latest);
    setLastAppliedTermIndex(TermIndex.valueOf(latest.term(), latest.index()));
  }

  private static SnapshotInfo describe(MemberDirectory.Snapshot latest) {
    return new FileListSnapshotInfo(
        latest.files().stream().map(file -> new FileInfo(file.toAbsolutePath(), null)).toList(),
        latest.term(),
        latest.index());
  }

  private @Nullable ReplicaState stored() {
    byte[] note = store.note();
    return note == null ? null : codec.state(note);
  }

  @Override
  public void notifyLogFailed(Throwable cause, @Nullable LogEntryProto entry) {
    failure.accept(
        new JournalException(
            "cannot write the Raft log in " + directory + ": " + Text.cause(cause)));
  }

  /** Ratis would log a failed future and go on with the next entry, so this throws. */
  private <T> T orFail(Supplier<T> work) {
    try {
      return work.get();
    } catch (RuntimeException | Error e) {
      failure.accept(e);
      throw e;
    }
  }

  @Override
  public StateMachineStorage getStateMachineStorage() {
    return storeAccess;
  }

  private final class StoreAccess implements StateMachineStorage {
    @Override
    public void init(RaftStorage storage) {
      // The directory has been opened already.
    }

    @Override
    public @Nullable SnapshotInfo getLatestSnapshot() {
      return snapshot;
    }

    @Override
    public void format() {
      // A new directory has no snapshots.
    }

    @Override
    public void cleanupOldSnapshots(SnapshotRetentionPolicy policy) {
      // Taking one drops the others.
    }

    @Override
    public File getSnapshotDir() {
      return directory.snapshots().toAbsolutePath().toFile();
    }

    @Override
    public File getTmpDir() {
      return directory.incoming().toAbsolutePath().toFile();
    }
  }
}
