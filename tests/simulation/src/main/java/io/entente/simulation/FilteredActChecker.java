package io.entente.simulation;

import io.entente.coordinator.internal.transaction.state.Event;
import io.entente.coordinator.internal.transaction.state.OperatorAct;
import java.util.Collection;
import java.util.List;

/** The checker's part for acts by filter, which leave other resources and parked work alone. */
final class FilteredActChecker {
  /** The author of an act by filter, whose note is its resource, if it has one. */
  static final String BY_FILTER = "filter";

  private FilteredActChecker() {}

  static void durable(SimulatedWorld world, TransactionTrace story, Event event) {
    if (event instanceof Event.Acted acted) {
      Collection<TransactionTrace.Actor> touched =
          acted.branch() == null ? story.actors.values() : List.of(story.actor(acted.branch()));
      if (acted.by().equals(BY_FILTER)) {
        world.count(RareEvent.ACT_BY_FILTER);
        touched.forEach(actor -> check(story, acted, actor));
      }
      touched.forEach(actor -> actor.claimed = acted.act() == OperatorAct.Type.PARK);
    } else if (event instanceof Event.Done done) {
      story.actor(done.branch()).claimed = false;
    } else if (event instanceof Event.CommitDecided || event instanceof Event.RollbackDecided) {
      story.actors.values().forEach(actor -> actor.claimed = false);
    }
  }

  private static void check(
      TransactionTrace story, Event.Acted acted, TransactionTrace.Actor actor) {
    story.require(!actor.claimed, "an act by filter takes a branch that an operator has parked");
    story.require(
        acted.act() != OperatorAct.Type.RETRY
            || acted.note().isEmpty()
            || acted.note().equals(actor.plan.resource()),
        "a retry by resource takes a branch on another");
  }
}
