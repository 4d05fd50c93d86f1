package io.entente.simulation;

import io.entente.coordinator.internal.transaction.state.Fact;
import io.entente.protocol.internal.message.Request;
import io.entente.protocol.internal.plan.SequenceKind;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Restores from backups that happen to have missed nothing, which the coordinator cannot know, and
 * the check that it holds the purge and new sequences until an operator has settled them.
 */
final class RestoreChecker {
  private static final String LATE = "late-";

  private final SimulatedWorld world;
  private final Set<String> sequences = new HashSet<>();
  private long limit = Long.MAX_VALUE;

  RestoreChecker(SimulatedWorld world) {
    this.world = world;
  }

  void start(SimulatedNode node) {
    world.every(
        2000,
        () ->
            node.send(
                "",
                world.chance(0.2)
                    ? new Request.SettleRestore()
                    : new Request.DefineSequence(LATE + world.now(), SequenceKind.INCREASING, 1L),
                response -> {}));
  }

  /** Takes the lowest {@code began} of whatever a backup may have missed. */
  void restored(long lowestBegan) {
    limit = Math.min(limit, lowestBegan);
  }

  void durable(Collection<Fact> facts) {
    if (facts.stream().anyMatch(fact -> fact instanceof Fact.Restore)) {
      limit = Long.MAX_VALUE;
      world.count(RareEvent.RESTORE_SETTLED);
    }
    for (Fact fact : facts) {
      if (fact instanceof Fact.Sequence sequence
          && sequences.add(sequence.name())
          && limit != Long.MAX_VALUE
          && !sequence.held()) {
        throw new InvariantViolation("", "a sequence that a backup may have missed starts again");
      }
    }
  }

  /** The callers' sequences must be there, since nobody would release them. */
  boolean isPossible() {
    return sequences.containsAll(List.of(RandomPlans.GAPLESS, RandomPlans.INCREASING));
  }

  void told(long watermark) {
    if (watermark > limit) {
      throw new InvariantViolation("", "the rows of what a backup has missed may be purged");
    }
  }
}
