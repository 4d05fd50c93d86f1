package io.entente.simulation;

import io.entente.coordinator.internal.engine.Event;
import io.entente.protocol.Reason;
import io.entente.protocol.internal.BranchPlan;
import io.entente.protocol.internal.Mode;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Counts the rare states that durable records show. */
final class Sightings {
  private Sightings() {}

  static void count(World world, Story story, Event event) {
    Rare seen = of(story, event);
    if (seen != null) {
      world.count(seen);
    }
    if (event instanceof Event.RollbackDecided rollback) {
      world.count(Rare.ROLLED_BACK);
      if (story.actors.values().stream().filter(actor -> actor.undoable).count()
          > rollback.cancel().size()) {
        world.count(Rare.BRANCH_SKIPPED);
      }
    }
  }

  private static @Nullable Rare of(Story story, Event event) {
    if (event instanceof Event.RollbackDecided rollback) {
      return Map.of(Reason.Code.TIMEOUT, Rare.TIMED_OUT, Reason.Code.DEADLOCK, Rare.DEADLOCK)
          .get(rollback.reason().code());
    } else if (event instanceof Event.Rejected rejected) {
      return Map.of("pivot", Rare.PIVOT_REJECTED, BranchPlan.SENDER, Rare.SENDER_FENCED)
          .get(rejected.branch());
    } else if (event instanceof Event.Acted acted) {
      return Rare.valueOf("OPERATOR_" + acted.act().name());
    } else if (event instanceof Event.Failed failed) {
      return story.plan.mode() == Mode.SAGA && story.decided(true) && failed.attempts() > 0
          ? Rare.FORWARD_RECOVERY
          : null;
    }
    return event instanceof Event.CommitDecided
        ? Rare.COMMITTED
        : event instanceof Event.Recast
            ? Rare.BRANCH_RECAST
            : event instanceof Event.SenderAsked
                ? Rare.SENDER_ASKED
                : event instanceof Event.Stuck
                    ? Rare.STUCK
                    : event instanceof Event.Exhausted ? Rare.RETRIES_EXHAUSTED : null;
  }
}
