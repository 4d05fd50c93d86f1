package io.entente.coordinator.internal.storage.replication;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.entente.coordinator.internal.storage.journal.MemberDirectory;
import io.entente.coordinator.internal.storage.replication.ratis.RaftOptions;

/**
 * Decides when a member takes a snapshot, which trims its log and lets go of the tables that only
 * the last snapshot holds. One thread calls it.
 */
final class SnapshotPolicy {
  /** How many times its limit the log may grow for a follower that is behind. */
  private static final int LOG_STRETCH = 16;

  /** A follower is silent while it restarts, or opens a snapshot, which may take this long. */
  private static final long ABSENCE_MS = 60_000;

  /** Ratis indexes the log in the heap. This leaves it about a fifth. */
  private static final int HEAP_BYTES_PER_ENTRY = 1024;

  private static final long WORTH_BYTES = 16 << 20;
  private static final long WORTH_BYTES_WHEN_LOW = 1 << 20;
  private static final long LOOK_SECONDS = 15;

  private final RaftMembership group;
  private final MemberDirectory directory;
  private final long maxLogBytes;
  private final long keptEntries;
  private long lookedAt = System.nanoTime();

  SnapshotPolicy(RaftMembership group, MemberDirectory directory, long maxLogBytes) {
    this.group = group;
    this.directory = directory;
    this.maxLogBytes = maxLogBytes;
    keptEntries = RaftOptions.keptEntries(maxLogBytes);
  }

  void review(boolean diskLow) {
    if (group.replica.state() == null) {
      return;
    }
    long logBytes = group.replica.bytesSinceSnapshot();
    boolean mayWait = !diskLow && !isIndexFull();
    if (mayWait && isNeededByAFollower(logBytes)) {
      return;
    }
    if (logBytes >= (diskLow ? Math.min(maxLogBytes, WORTH_BYTES) : maxLogBytes)) {
      group.snapshot();
    } else if (System.nanoTime() - lookedAt > SECONDS.toNanos(diskLow ? 1 : LOOK_SECONDS)) {
      lookedAt = System.nanoTime();
      // An idle member has no new entry to take a snapshot at.
      if (directory.bytesOnlyInSnapshot() >= (diskLow ? WORTH_BYTES_WHEN_LOW : WORTH_BYTES)
          && !group.replica.renewSnapshot()) {
        group.snapshot();
      }
    }
  }

  private boolean isIndexFull() {
    return group.log().getNextIndex() - group.log().getSnapshotIndex()
        > Runtime.getRuntime().maxMemory() / HEAP_BYTES_PER_ENTRY;
  }

  /**
   * Trimming the log under a follower that is catching up would make it start again. One that has
   * started again already is given as much log as it takes.
   */
  private boolean isNeededByAFollower(long logBytes) {
    long committed = group.log().getLastCommittedIndex();
    boolean stretches = logBytes / maxLogBytes < LOG_STRETCH;
    return group.followers.all().stream()
        .filter(each -> each.silentMs() < ABSENCE_MS)
        .anyMatch(
            each ->
                each.isRecovering()
                    || (stretches && committed - each.matchIndex() > keptEntries / 2));
  }
}
