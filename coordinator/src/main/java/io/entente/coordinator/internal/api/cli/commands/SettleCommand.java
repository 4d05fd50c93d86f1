package io.entente.coordinator.internal.api.cli.commands;

import io.entente.coordinator.internal.api.cli.ServerOptions;
import io.entente.coordinator.internal.api.cli.Subcommand;
import io.entente.coordinator.internal.api.cli.Terminal;
import io.entente.protocol.internal.Json;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code entente settle}. */
@Command(
    name = "settle",
    description =
        "Ends a restore, once you have settled the transactions and sequences that the"
            + " backup missed.")
public final class SettleCommand extends Subcommand implements Runnable {
  @Mixin ServerOptions options = new ServerOptions();

  public SettleCommand(Map<String, String> environment, Terminal terminal) {
    super(environment, terminal);
  }

  @Override
  public void run() {
    terminal.show(
        options,
        remote(options).post("/v1/restore/settle", Map.of(), Json.class),
        settled -> terminal.line("Barriers may purge their rows, and new sequences are not held."));
  }
}
