package io.entente.simulation;

import io.entente.coordinator.internal.transaction.state.Event;
import io.entente.protocol.internal.message.Request;
import io.entente.protocol.internal.message.Response;
import io.entente.protocol.internal.plan.BranchPlan;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** The checker's part for locks, and for the order in which images are restored. */
final class LockChecker {
  private final SimulatedWorld world;

  /** The latest transaction to have been given each row. */
  private final Map<String, TransactionTrace> holders = new HashMap<>();

  private final Set<String> granted = new HashSet<>();

  LockChecker(SimulatedWorld world) {
    this.world = world;
  }

  static boolean isUndo(BranchPlan branch) {
    return branch.resource().endsWith("undo");
  }

  void durable(TransactionTrace trace, Event.Locked locked) {
    trace.require(trace.commits == null, "one decision: a row is locked after it");
    for (String row : locked.rows()) {
      TransactionTrace before = holders.put(locked.store() + row, trace);
      granted.add(trace.began + locked.store() + row);
      if (before != null) {
        before.require(
            before.commits != null
                && (before.commits
                    || before.actors.values().stream()
                        .allMatch(
                            actor ->
                                !isUndo(actor.plan)
                                    || !actor.plan.resource().startsWith(locked.store())
                                    || actor.fenced)),
            "isolation: its row goes to another before it has committed or been restored");
        world.count(RareEvent.LOCK_PASSED_ON);
      }
    }
  }

  void answered(TransactionTrace trace, Request.Lock request, Response.LockState state) {
    if (state.obstacle() != null) {
      world.count(RareEvent.LOCK_NOT_GIVEN);
      return;
    }
    if (request.branch() != null) {
      trace.actor(request.branch().name());
    }
    trace.require(
        request.rows().stream()
            .allMatch(row -> granted.contains(trace.began + request.store() + row)),
        "durable first: a caller hears of a lock that is not durably its own");
  }

  /** An undo-log branch has been cancelled. */
  static void restored(TransactionTrace trace, TransactionTrace.Actor actor) {
    boolean later = false;
    for (TransactionTrace.Actor other : trace.actors.values()) {
      trace.require(
          !later || !other.plan.resource().equals(actor.plan.resource()) || other.fenced,
          "a branch's rows are restored before those of a later one");
      later |= other.equals(actor);
    }
  }
}
