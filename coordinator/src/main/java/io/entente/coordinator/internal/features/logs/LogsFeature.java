package io.entente.coordinator.internal.features.logs;

import io.entente.coordinator.internal.api.cli.Terminal;
import io.entente.coordinator.internal.dispatch.Instance;
import io.entente.coordinator.internal.features.Feature;
import io.entente.coordinator.internal.features.NodeContext;
import io.entente.coordinator.internal.transaction.state.Principal;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.message.Response;
import java.util.List;
import java.util.Map;

/** Services' log lines; see docs/operate/service-telemetry.md. */
public final class LogsFeature implements Feature {
  @Override
  public List<Object> commands(Map<String, String> environment, Terminal terminal) {
    return List.of(new LinesCommand(environment, terminal));
  }

  @Override
  public void start(NodeContext node) {
    LineStore store =
        new LineStore(
            node.settings().data(),
            node.settings().monitoring().maxLinesBytes(),
            node.clock().getAsLong());
    node.onStop(store::close);
    LineIntake intake =
        new LineIntake(
            store, node.newThread("entente-lines"), node::isDiskLow, node.clock(), node.metrics());
    node.onNotice(
        Message.Lines.class, (lines, from, who) -> take(intake, (Message.Lines) lines, from, who));
    node.addLeaderRoutes(new LineRoutes(store, node.replies(), node.workers()).routes());
  }

  private static Response take(
      LineIntake intake, Message.Lines lines, Instance from, Principal who) {
    try {
      who.require(Principal.Role.CALLER, Principal.Role.PARTICIPANT);
    } catch (RefusedException e) {
      return Response.Refusal.of(e);
    }
    return intake.offer(from, lines)
        ? new Response.Ok()
        : new Response.Refusal(ErrorCode.OVERLOADED, "the coordinator has no room for log lines");
  }
}
