package io.entente.coordinator.internal.transaction.engine;

import io.entente.protocol.internal.plan.Plan;
import java.util.Map;

/** Gives a commit the numbers that its plan asks for. It runs on the engine's thread. */
public interface NumberSource {
  /** Refuses a plan whose commit could not draw its numbers. */
  void check(Plan plan);

  /** Draws for a plan that has been checked. The decision is recorded in the same command. */
  Map<String, Long> drawFor(Plan plan);
}
