package io.entente.simulation;

import io.entente.coordinator.internal.features.sequences.DrawnNumber;
import io.entente.coordinator.internal.features.sequences.StoredSequence;
import io.entente.coordinator.internal.transaction.state.Fact;
import io.entente.protocol.internal.message.Request;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** The checker's part for sequences. */
final class SequenceChecker {
  private final SimulatedWorld world;
  private final TreeSet<Long> gapless = new TreeSet<>();
  private final Map<String, Long> byKey = new HashMap<>();
  private final Set<String> told = new HashSet<>();
  private long increasingBelow = 1;
  private long highestTold;

  SequenceChecker(SimulatedWorld world) {
    this.world = world;
  }

  void committed(TransactionTrace trace) {
    trace.require(
        trace.numbers.keySet().equals(Set.copyOf(trace.plan.numbers())),
        "its commit has other numbers than its plan asks for");
    trace.numbers.values().forEach(this::use);
  }

  /** Hears the facts of a batch, after its events. */
  void durable(Collection<Fact> facts) {
    for (Fact fact : facts) {
      if (fact instanceof DrawnNumber draw) {
        require(byKey.put(draw.key(), draw.value()) == null, "a key has drawn twice");
        use(draw.value());
      } else if (fact instanceof StoredSequence sequence
          && sequence.name().equals(RandomPlans.INCREASING)) {
        increasingBelow = sequence.next();
      }
    }
    require(
        gapless.isEmpty() || gapless.last() == gapless.size(), "the gapless numbers have a gap");
  }

  void told(Request.Draw request, long first) {
    if (request.key() != null) {
      require(
          byKey.getOrDefault(request.key(), -1L) == first,
          "a key is told a number that is not durably its own");
      if (!told.add(request.key())) {
        world.count(RareEvent.KEY_DRAWN_AGAIN);
      }
    } else {
      require(first > highestTold, "an increasing number repeats or goes back");
      highestTold = first + request.count() - 1;
      require(
          highestTold < increasingBelow, "durable first: a number is told before it is durable");
    }
  }

  private void use(long number) {
    world.count(RareEvent.NUMBER_DRAWN);
    require(gapless.add(number), "a gapless number is given twice");
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new InvariantViolation("", otherwise);
    }
  }
}
