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

  static void durable(SimulatedWorld world, TransactionTrace trace, Event event) {
    if (event instanceof Event.Acted acted) {
      Collection<TransactionTrace.Actor> touched =
          acted.branch() == null ? trace.actors.values() : List.of(trace.actor(acted.branch()));
      if (acted.by().equals(BY_FILTER)) {
        world.count(RareEvent.ACT_BY_FILTER);
        touched.forEach(actor -> check(trace, acted, actor));
      }
      touched.forEach(actor -> actor.claimed = acted.act() == OperatorAct.Type.PARK);
    } else if (event instanceof Event.Done done) {
      trace.actor(done.branch()).claimed = false;
    } else if (event instanceof Event.CommitDecided || event instanceof Event.RollbackDecided) {
      trace.actors.values().forEach(actor -> actor.claimed = false);
    }
  }

  private static void check(
      TransactionTrace trace, Event.Acted acted, TransactionTrace.Actor actor) {
    trace.require(!actor.claimed, "an act by filter takes a branch that an operator has parked");
    trace.require(
        acted.act() != OperatorAct.Type.RETRY
            || acted.note().isEmpty()
            || acted.note().equals(actor.plan.resource()),
        "a retry by resource takes a branch on another");
  }
}
