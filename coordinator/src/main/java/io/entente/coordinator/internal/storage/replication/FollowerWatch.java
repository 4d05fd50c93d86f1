package io.entente.coordinator.internal.storage.replication;

import io.entente.coordinator.internal.api.query.ClusterControl;
import io.entente.coordinator.internal.storage.replication.log.ReplicaState;
import io.entente.coordinator.internal.storage.replication.ratis.FollowerAppender;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Judges, on the leader, whether the other members keep up. One thread calls it. */
final class FollowerWatch {
  /** A member that is restarted is away for longer than one that is merely slow. */
  private static final int ABSENCE = 4;

  private final String self;
  private final RaftMembership group;
  private final long graceMs;
  private final Map<String, LagTracker> members = new HashMap<>();

  /** The commit index at the last look. A member that has reached it is in step. */
  private long goal;

  FollowerWatch(String self, RaftMembership group, long graceMs) {
    this.self = self;
    this.group = group;
    this.graceMs = graceMs;
  }

  /** What is wrong, or null. */
  @Nullable String look() {
    ReplicaState state = group.replica.state();
    if (state == null || !group.info().isLeader()) {
      members.clear();
      return null;
    }
    members.keySet().retainAll(state.roster().keySet());
    List<String> findings = new ArrayList<>();
    for (String id : state.roster().keySet()) {
      String finding = id.equals(self) ? null : judge(id);
      if (finding != null) {
        findings.add("node " + id + " " + finding);
      }
    }
    goal = group.log().getLastCommittedIndex();
    return findings.isEmpty() ? null : String.join("; ", findings);
  }

  private @Nullable String judge(String id) {
    LagTracker progress = members.computeIfAbsent(id, unused -> new LagTracker());
    FollowerAppender appender = group.followers.of(id);
    if (appender == null || !group.responsive().contains(id)) {
      return progress.isStuck(ABSENCE * graceMs)
          ? "is unreachable, or has not joined: start it, or take it out with \"entente cluster"
              + " remove\""
          : null;
    }
    ClusterControl.Transfer transfer = appender.transfer();
    progress.at(appender.matchIndex() + (transfer == null ? 0 : transfer.sentBytes()));
    if (appender.matchIndex() >= goal) {
      progress.inStep();
    }
    if (progress.isStuck(graceMs)) {
      return "answers, but takes no entries: see its own alert and its log";
    }
    return progress.isTooSlow(graceMs) ? "is catching up too slowly" : null;
  }
}
