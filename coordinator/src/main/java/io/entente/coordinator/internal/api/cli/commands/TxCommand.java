package io.entente.coordinator.internal.api.cli.commands;

import io.entente.coordinator.internal.api.cli.PagedItems;
import io.entente.coordinator.internal.api.cli.SourceOptions;
import io.entente.coordinator.internal.api.cli.Subcommand;
import io.entente.coordinator.internal.api.cli.Terminal;
import io.entente.coordinator.internal.api.query.JournalSource;
import io.entente.coordinator.internal.api.query.TransactionSearch;
import io.entente.coordinator.internal.api.query.Views;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code entente tx}. */
@Command(name = "tx", description = "Runs transactions, looks at them, and repairs them.")
public final class TxCommand extends Subcommand {

  public TxCommand(Map<String, String> environment, Terminal terminal) {
    super(environment, terminal);
  }

  @Command(name = "list", description = "Lists transactions, newest first.")
  void list(
      @Mixin SourceOptions options,
      @Mixin SearchOptions conditions,
      @Option(
              names = "--limit",
              paramLabel = "N",
              defaultValue = "" + TransactionSearch.DEFAULT_LIMIT,
              description = "The most to list. Default: ${DEFAULT-VALUE}")
          int limit) {
    TransactionSearch search = conditions.search();
    read(
        options,
        log ->
            terminal.show(
                options, gather(log, search, limit), new TransactionText(terminal)::list));
  }

  private static Views.TransactionPage gather(
      JournalSource log, TransactionSearch search, int limit) {
    PagedItems<Views.TransactionView> found =
        PagedItems.gather(
            limit,
            TransactionSearch.MAX_LIMIT,
            (after, most) -> {
              Views.TransactionPage page = log.list(search.page(after, most));
              return new PagedItems<>(page.transactions(), page.next());
            });
    return new Views.TransactionPage(found.items(), found.next());
  }

  @Command(name = "show", description = "Shows one transaction: its branches and its timeline.")
  void show(
      @Mixin SourceOptions options,
      @Parameters(paramLabel = "XID", description = "The transaction.") String xid) {
    read(
        options, log -> terminal.show(options, log.show(xid), new TransactionText(terminal)::show));
  }

  @Command(
      name = "watch",
      description =
          "Prints transactions as they begin and change, or follows one until it finishes.")
  void watch(
      @Mixin SourceOptions options,
      @Parameters(
              paramLabel = "XID",
              arity = "0..1",
              description = "The transaction to follow. Default: all of them.")
          @Nullable String xid) {
    read(
        options,
        log -> {
          TransactionFollower watch = new TransactionFollower(log, terminal, options);
          if (xid == null) {
            watch.everything();
          } else {
            watch.one(xid);
          }
        });
  }
}
