package io.entente.coordinator.internal.cli;

import io.entente.coordinator.internal.journal.Backup;
import io.entente.coordinator.internal.journal.Verifier;
import java.nio.file.Path;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code entente backup}. */
@Command(
    name = "backup",
    description = "Copies a running coordinator's log to a folder here, and verifies the copy.")
final class BackupCommand extends Subcommand implements Runnable {

  @Parameters(paramLabel = "DIR", description = "A new or empty folder.")
  Path folder = Path.of("");

  @Mixin Credentials server = new Credentials();

  BackupCommand(Map<String, String> environment, Terminal terminal) {
    super(environment, terminal);
  }

  @Override
  public void run() {
    Remote remote = remote(server);
    Verifier.Report report =
        Backup.save(() -> remote.open("GET", "/v1/backup", null, Remote.READ_MS), folder);
    terminal.line(
        "Saved "
            + report.transactions()
            + " transactions, "
            + report.open()
            + " of them open, in "
            + folder);
  }
}
