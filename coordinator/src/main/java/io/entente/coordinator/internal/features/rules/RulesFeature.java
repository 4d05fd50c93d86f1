package io.entente.coordinator.internal.features.rules;

import io.entente.coordinator.internal.api.cli.Terminal;
import io.entente.coordinator.internal.api.http.Route;
import io.entente.coordinator.internal.features.Feature;
import io.entente.coordinator.internal.features.NodeContext;
import io.entente.coordinator.internal.features.RouteContext;
import io.entente.coordinator.internal.loop.LoopContext;
import java.util.List;
import java.util.Map;

/** Operators' limits, breakers, routing and retries; see docs/extras/rules.md. */
public final class RulesFeature implements Feature {
  @Override
  public List<Object> commands(Map<String, String> environment, Terminal terminal) {
    return List.of(new RulesCommand(environment, terminal));
  }

  @Override
  public void start(NodeContext node) {
    node.followLoop(RulesMachine.METERS, "Limits and label values that are being counted");
  }

  @Override
  public void install(LoopContext loop) {
    loop.machines().add(new RulesMachine(loop));
  }

  @Override
  public List<Route> routes(RouteContext api) {
    return new RulesRoutes(api).routes();
  }
}
