package io.entente.coordinator.internal.features.alerts;

import io.entente.coordinator.internal.api.cli.Terminal;
import io.entente.coordinator.internal.api.http.Operation;
import io.entente.coordinator.internal.api.http.Route;
import io.entente.coordinator.internal.document.ApiSchema;
import io.entente.coordinator.internal.features.Feature;
import io.entente.coordinator.internal.features.NodeContext;
import io.entente.coordinator.internal.monitor.AlertRule;
import io.entente.coordinator.internal.transaction.state.Principal;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Alerts and their webhook; see docs/operate/alerts.md. The rules may change its thresholds. */
public final class AlertsFeature implements Feature {
  /** One alert for each rule that holds now. */
  @ApiSchema("Alerts")
  public record Alerts(List<Alert> alerts) {}

  @Override
  public List<Object> commands(Map<String, String> environment, Terminal terminal) {
    return List.of(new AlertsCommand(environment, terminal));
  }

  @Override
  public void start(NodeContext node) {
    AlertWatch watch = new AlertWatch(node);
    node.onReading(watch::take);
    node.metrics()
        .follow(
            "alerts.webhook.failures", "Attempts at a notice that failed", watch::failedAttempts);
    for (AlertRule rule : AlertRule.values()) {
      node.metrics()
          .gauge(
              "alerts.firing",
              "1 while the server's own rule holds",
              () ->
                  watch.firing().stream()
                      .filter(each -> each.rule().equals(rule.toString()))
                      .count(),
              "rule",
              rule.toString());
    }
    Route.Handler list =
        request ->
            CompletableFuture.completedFuture(
                node.replies().ok(seenBy(request.who(), watch.firing())));
    node.addNodeRoutes(
        List.of(
            Route.get("/v1/alerts/local", list, Principal.Role.VIEWER)
                .describedAs(
                    Operation.of(
                        "localAlerts",
                        "Lists this node's current alerts. It needs no leader. For viewers.",
                        Alerts.class))));
    node.addLeaderRoutes(
        List.of(
            Route.get("/v1/alerts", list, Principal.Role.VIEWER)
                .describedAs(
                    Operation.of(
                        "alerts",
                        "Lists the leader's current alerts. For viewers.",
                        Alerts.class))));
  }

  private static Alerts seenBy(Principal who, List<Alert> firing) {
    return new Alerts(
        who.covers(Principal.Role.VIEWER, "*")
            ? firing
            : firing.stream().map(Alert::withoutSubjects).toList());
  }
}
