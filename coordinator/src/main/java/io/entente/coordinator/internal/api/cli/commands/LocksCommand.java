package io.entente.coordinator.internal.api.cli.commands;

import io.entente.coordinator.internal.api.cli.ServerOptions;
import io.entente.coordinator.internal.api.cli.Subcommand;
import io.entente.coordinator.internal.api.cli.Terminal;
import io.entente.coordinator.internal.api.query.TransactionSearch;
import io.entente.coordinator.internal.transaction.engine.GlobalLocks;
import io.entente.protocol.internal.Text;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code entente locks}. */
@Command(
    name = "locks",
    description = "Lists the locked rows, their holders and who waits for them.")
public final class LocksCommand extends Subcommand implements Runnable {

  @Option(
      names = "--limit",
      paramLabel = "N",
      description =
          "The most to list, up to 1000. Rows with waiters come first. Default: ${DEFAULT-VALUE}")
  int limit = TransactionSearch.DEFAULT_LIMIT;

  @Mixin ServerOptions options = new ServerOptions();

  public LocksCommand(Map<String, String> environment, Terminal terminal) {
    super(environment, terminal);
  }

  @Override
  public void run() {
    terminal.show(
        options,
        remote(options).get("/v1/locks?limit=" + limit, GlobalLocks.Listing.class),
        this::print);
  }

  private void print(GlobalLocks.Listing listing) {
    if (listing.total() == 0) {
      terminal.line("No row is locked.");
      return;
    }
    terminal.table(
        Terminal.row("ROW", "HOLDER", "STATUS", "WAITERS", "BARRIER STORE"),
        listing.locks(),
        lock ->
            Terminal.row(
                lock.row(),
                lock.xid(),
                lock.status(),
                lock.waiters().isEmpty() ? null : Text.list(lock.waiters()),
                lock.store()));
    if (listing.total() > listing.locks().size()) {
      terminal.line("There are " + listing.total() + " in all: raise --limit.");
    }
  }
}
