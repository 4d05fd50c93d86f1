package io.entente.coordinator.internal.features.calls;

import io.entente.coordinator.internal.api.http.Route;
import io.entente.coordinator.internal.api.http.Unrepeatable;
import io.entente.coordinator.internal.features.Feature;
import io.entente.coordinator.internal.features.NodeContext;
import io.entente.coordinator.internal.features.RouteContext;
import io.entente.coordinator.internal.features.rules.RulesMachine;
import io.entente.coordinator.internal.loop.LoopContext;
import io.entente.coordinator.internal.loop.StateMachines;
import io.entente.protocol.internal.message.Message;
import java.util.List;
import java.util.Map;

/**
 * Plain calls; see docs/extras/plain-calls.md. It must come after the rules, whose limits it
 * shares.
 */
public final class CallsFeature implements Feature {
  @Override
  public void start(NodeContext node) {
    node.countResponses(Message.PlainCall.class, new PlainCallMetrics(node.metrics()));
  }

  @Override
  public void install(LoopContext loop) {
    StateMachines machines = loop.machines();
    PlainCallMachine calls =
        machines.add(new PlainCallMachine(loop, machines.get(RulesMachine.class).limiter()));
    machines.serve(Message.PlainCall.class, calls::call);
  }

  @Override
  public List<Route> routes(RouteContext api) {
    return new CallRoutes(api.gateway(), api.replies()).routes();
  }

  @Override
  public Map<String, Unrepeatable> unrepeatable() {
    return Map.of("/v1/calls/", Unrepeatable.CALL);
  }
}
