package io.entente.coordinator.internal.cli;

import io.entente.coordinator.internal.engine.Locks;
import io.entente.coordinator.internal.query.Search;
import io.entente.protocol.internal.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code entente locks}. */
@Command(
    name = "locks",
    description = "Lists the locked rows, their holders and who waits for them.")
final class LocksCommand implements Runnable {
  private final Map<String, String> environment;
  private final Terminal terminal;

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "Rows with waiters come first. Default: ${DEFAULT-VALUE}")
  int limit = Search.DEFAULT_LIMIT;

  @Mixin ServerOptions options = new ServerOptions();

  LocksCommand(Map<String, String> environment, Terminal terminal) {
    this.environment = environment;
    this.terminal = terminal;
  }

  @Override
  public void run() {
    Remote remote = new Remote(options, environment);
    Locks.Listing listing =
        remote.ask("/v1/locks?limit=" + limit, null, Locks.Listing.class, Remote.READ_MS);
    if (options.json) {
      terminal.json(remote.mapper, listing);
    } else if (listing.total() == 0) {
      terminal.line("No row is locked.");
    } else {
      List<List<Terminal.Cell>> rows = new ArrayList<>();
      rows.add(Terminal.row("ROW", "HOLDER", "STATUS", "WAITERS", "BARRIER STORE"));
      for (Locks.Held lock : listing.locks()) {
        rows.add(
            Terminal.row(
                lock.row(),
                lock.xid(),
                lock.status(),
                lock.waiters().isEmpty() ? null : Text.list(lock.waiters()),
                lock.store()));
      }
      terminal.table(rows);
      if (listing.total() > listing.locks().size()) {
        terminal.line("There are " + listing.total() + " in all: raise --limit.");
      }
    }
  }
}
