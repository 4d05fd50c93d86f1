package io.entente.coordinator.internal.cli;

import io.entente.coordinator.internal.alert.Alert;
import io.entente.coordinator.internal.http.WatchRoutes;
import io.entente.protocol.internal.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code entente alerts}. */
@Command(name = "alerts", description = "Lists the alerts that hold now.")
final class AlertsCommand implements Runnable {
  private final Map<String, String> environment;
  private final Terminal terminal;

  @Option(
      names = "--local",
      description = "Those of the node that is asked, and not the leader's. It needs no leader.")
  boolean local;

  @Mixin ServerOptions options = new ServerOptions();

  AlertsCommand(Map<String, String> environment, Terminal terminal) {
    this.environment = environment;
    this.terminal = terminal;
  }

  @Override
  public void run() {
    Remote remote = new Remote(options, environment);
    WatchRoutes.Alerts all =
        remote.ask(
            local ? "/v1/alerts/local" : "/v1/alerts",
            null,
            WatchRoutes.Alerts.class,
            Remote.READ_MS);
    if (options.json) {
      terminal.json(remote.mapper, all);
    } else if (all.alerts().isEmpty()) {
      terminal.line("No alert holds.");
    } else {
      List<List<Terminal.Cell>> rows = new ArrayList<>();
      rows.add(Terminal.row("RULE", "NODE", "SINCE", "SUMMARY"));
      for (Alert alert : all.alerts()) {
        String subjects = alert.subjects().isEmpty() ? "" : ": " + Text.list(alert.subjects());
        rows.add(
            Terminal.row(alert.rule(), alert.node(), alert.since(), alert.summary() + subjects));
      }
      terminal.table(rows);
    }
  }
}
