package io.entente.coordinator.internal.features.config;

import io.entente.coordinator.internal.api.cli.Terminal;
import io.entente.coordinator.internal.api.http.Route;
import io.entente.coordinator.internal.features.Feature;
import io.entente.coordinator.internal.features.RouteContext;
import io.entente.coordinator.internal.loop.LoopContext;
import io.entente.protocol.internal.message.Request;
import java.util.List;
import java.util.Map;

/** Applications' configuration; see docs/extras/configuration.md. */
public final class ConfigFeature implements Feature {
  @Override
  public List<Object> commands(Map<String, String> environment, Terminal terminal) {
    return List.of(new ConfigCommand(environment, terminal));
  }

  @Override
  public void install(LoopContext loop) {
    loop.machines()
        .serve(Request.AwaitConfig.class, loop.machines().add(new ConfigMachine(loop))::serve);
  }

  @Override
  public List<Route> routes(RouteContext api) {
    return new ConfigRoutes(api).routes();
  }
}
