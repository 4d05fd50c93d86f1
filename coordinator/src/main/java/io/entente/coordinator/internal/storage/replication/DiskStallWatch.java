package io.entente.coordinator.internal.storage.replication;

import io.entente.coordinator.internal.storage.journal.JournalException;
import io.entente.protocol.internal.Durations;

/**
 * Notices a leader whose disk has stopped syncing. Raft commits nothing that its leader has not
 * synced, and elects no other while the heartbeats go on. One thread calls it.
 */
final class DiskStallWatch {
  static final long LOOK_MS = 100;

  private static final int ELECTION_TIMEOUTS = 20;

  private final long limitMs;
  private long flushed;

  /** Counted in looks and not by the clock, so that a pause of the process is no stall. */
  private long stalledMs;

  DiskStallWatch(long electionMs) {
    limitMs = ELECTION_TIMEOUTS * electionMs;
  }

  /** Throws once the stall has lasted too long, since only this node's end lets another lead. */
  void look(RaftMembership group) {
    long before = flushed;
    flushed = group.log().getFlushIndex();
    boolean waiting = flushed == before && flushed + 1 < group.log().getNextIndex();
    stalledMs = waiting && group.info().isLeader() ? stalledMs + LOOK_MS : 0;
    if (stalledMs >= limitMs) {
      throw new JournalException(
          "the disk has not synced the Raft log for "
              + Durations.format(limitMs)
              + ", which holds up the whole cluster");
    }
  }
}
