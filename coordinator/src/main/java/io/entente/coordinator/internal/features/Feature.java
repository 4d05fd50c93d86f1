package io.entente.coordinator.internal.features;

import io.entente.coordinator.internal.api.cli.Terminal;
import io.entente.coordinator.internal.api.http.Route;
import io.entente.coordinator.internal.api.http.Unrepeatable;
import io.entente.coordinator.internal.dispatch.http.HttpDialect;
import io.entente.coordinator.internal.loop.LoopContext;
import io.entente.coordinator.internal.storage.journal.FactRules;
import java.util.List;
import java.util.Map;

/**
 * An optional part of the coordinator. It keeps no state of its own: what it makes belongs to one
 * node or one engine.
 */
public interface Feature extends FactRules {
  /** Its picocli commands. */
  default List<Object> commands(Map<String, String> environment, Terminal terminal) {
    return List.of();
  }

  /** Starts what lasts as long as the server. It comes before any engine runs. */
  default void start(NodeContext node) {}

  /** Adds its state machines to the loop of a new engine. */
  default void install(LoopContext loop) {}

  /** Its routes on a new engine. Other nodes pass such requests on to the one that runs it. */
  default List<Route> routes(RouteContext api) {
    return List.of();
  }

  /** By the start of their paths, its POSTs that a node must not send to a second leader. */
  default Map<String, Unrepeatable> unrepeatable() {
    return Map.of();
  }

  /** By name, its ways to call HTTP participants. */
  default Map<String, HttpDialect> dialects() {
    return Map.of();
  }
}
