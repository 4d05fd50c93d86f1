package io.entente.coordinator.internal.api.cli.commands;

import io.entente.coordinator.internal.api.cli.ApiClient;
import io.entente.coordinator.internal.api.cli.ConnectionOptions;
import io.entente.coordinator.internal.api.cli.Subcommand;
import io.entente.coordinator.internal.api.cli.Terminal;
import io.entente.coordinator.internal.storage.journal.Backup;
import io.entente.coordinator.internal.storage.journal.FactRules;
import io.entente.coordinator.internal.storage.journal.JournalVerifier;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code entente backup}. */
@Command(
    name = "backup",
    description =
        "Copies a running coordinator's journal to a local folder, and verifies the copy.")
public final class BackupCommand extends Subcommand implements Runnable {

  @Parameters(paramLabel = "DIR", description = "A new or empty folder.")
  Path folder = Path.of("");

  @Mixin ConnectionOptions server = new ConnectionOptions();

  private final List<? extends FactRules> rules;

  public BackupCommand(
      Map<String, String> environment, Terminal terminal, List<? extends FactRules> rules) {
    super(environment, terminal);
    this.rules = rules;
  }

  @Override
  public void run() {
    ApiClient remote = remote(server);
    JournalVerifier.Report report =
        Backup.save(() -> remote.open("GET", "/v1/backup", null, ApiClient.READ_MS), folder, rules);
    terminal.line(
        "Saved "
            + report.transactions()
            + " transactions, "
            + report.open()
            + " of them open, in "
            + folder);
  }
}
