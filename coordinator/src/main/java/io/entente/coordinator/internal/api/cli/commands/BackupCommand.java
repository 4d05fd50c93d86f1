package io.entente.coordinator.internal.api.cli.commands;

import io.entente.coordinator.internal.api.cli.ApiClient;
import io.entente.coordinator.internal.api.cli.ConnectionOptions;
import io.entente.coordinator.internal.api.cli.Subcommand;
import io.entente.coordinator.internal.api.cli.Terminal;
import io.entente.coordinator.internal.storage.journal.Backup;
import io.entente.coordinator.internal.storage.journal.JournalVerifier;
import java.nio.file.Path;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code entente backup}. */
@Command(
    name = "backup",
    description = "Copies a running coordinator's log to a folder here, and verifies the copy.")
public final class BackupCommand extends Subcommand implements Runnable {

  @Parameters(paramLabel = "DIR", description = "A new or empty folder.")
  Path folder = Path.of("");

  @Mixin ConnectionOptions server = new ConnectionOptions();

  public BackupCommand(Map<String, String> environment, Terminal terminal) {
    super(environment, terminal);
  }

  @Override
  public void run() {
    ApiClient remote = remote(server);
    JournalVerifier.Report report =
        Backup.save(() -> remote.open("GET", "/v1/backup", null, ApiClient.READ_MS), folder);
    terminal.line(
        "Saved "
            + report.transactions()
            + " transactions, "
            + report.open()
            + " of them open, in "
            + folder);
  }
}
