package io.entente.simulation;

import io.entente.coordinator.internal.engine.Act;
import io.entente.coordinator.internal.engine.Event;
import java.util.Collection;
import java.util.List;

/** The checker's part for acts by filter, which leave other resources and parked work alone. */
final class Claims {
  /** The author of an act by filter, whose note is its resource, if it has one. */
  static final String BY_FILTER = "filter";

  private Claims() {}

  static void durable(World world, Story story, Event event) {
    if (event instanceof Event.Acted acted) {
      Collection<Story.Actor> touched =
          acted.branch() == null ? story.actors.values() : List.of(story.actor(acted.branch()));
      if (acted.by().equals(BY_FILTER)) {
        world.count(Rare.ACT_BY_FILTER);
        touched.forEach(actor -> check(story, acted, actor));
      }
      touched.forEach(actor -> actor.claimed = acted.act() == Act.Type.PARK);
    } else if (event instanceof Event.Done done) {
      story.actor(done.branch()).claimed = false;
    } else if (event instanceof Event.CommitDecided || event instanceof Event.RollbackDecided) {
      story.actors.values().forEach(actor -> actor.claimed = false);
    }
  }

  private static void check(Story story, Event.Acted acted, Story.Actor actor) {
    story.require(!actor.claimed, "an act by filter takes a branch that an operator has parked");
    story.require(
        acted.act() != Act.Type.RETRY
            || acted.note().isEmpty()
            || acted.note().equals(actor.plan.resource()),
        "a retry by resource takes a branch on another");
  }
}
