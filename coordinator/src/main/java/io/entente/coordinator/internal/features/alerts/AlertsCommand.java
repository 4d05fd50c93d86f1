package io.entente.coordinator.internal.features.alerts;

import io.entente.coordinator.internal.api.cli.ServerOptions;
import io.entente.coordinator.internal.api.cli.Subcommand;
import io.entente.coordinator.internal.api.cli.Terminal;
import io.entente.protocol.internal.Text;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code entente alerts}. */
@Command(name = "alerts", description = "Lists the current alerts.")
public final class AlertsCommand extends Subcommand implements Runnable {

  @Option(
      names = "--local",
      description = "Lists this node's own alerts, and not the leader's. It works with no leader.")
  boolean local;

  @Mixin ServerOptions options = new ServerOptions();

  public AlertsCommand(Map<String, String> environment, Terminal terminal) {
    super(environment, terminal);
  }

  @Override
  public void run() {
    String path = local ? "/v1/alerts/local" : "/v1/alerts";
    terminal.show(options, remote(options).get(path, AlertsFeature.Alerts.class), this::print);
  }

  private void print(AlertsFeature.Alerts all) {
    if (all.alerts().isEmpty()) {
      terminal.line("No alert holds.");
    } else {
      terminal.table(
          Terminal.row("RULE", "NODE", "SINCE", "SUMMARY"), all.alerts(), AlertsCommand::row);
    }
  }

  private static List<Terminal.Cell> row(Alert alert) {
    String subjects = alert.subjects().isEmpty() ? "" : ": " + Text.list(alert.subjects());
    return Terminal.row(alert.rule(), alert.node(), alert.since(), alert.summary() + subjects);
  }
}
