package io.entente.coordinator.internal.api.cli.commands;

import static java.util.Objects.requireNonNullElse;

import io.entente.coordinator.internal.api.cli.SourceOptions;
import io.entente.coordinator.internal.api.cli.Subcommand;
import io.entente.coordinator.internal.api.cli.Terminal;
import io.entente.coordinator.internal.api.query.Views;
import io.entente.coordinator.internal.storage.journal.FactRules;
import io.entente.coordinator.internal.storage.journal.JournalVerifier;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.RefusedException;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code entente log}. */
@Command(name = "log", description = "Reads and checks the coordinator's own stored records.")
public final class LogCommand extends Subcommand {

  private final List<? extends FactRules> rules;

  public LogCommand(
      Map<String, String> environment, Terminal terminal, List<? extends FactRules> rules) {
    super(environment, terminal);
    this.rules = rules;
  }

  @Command(name = "dump", description = "Prints every record, oldest transaction first.")
  void dump(@Mixin SourceOptions options) {
    read(
        options,
        log -> {
          String next = null;
          do {
            Views.RecordPage page = log.dump(next);
            terminal.show(options, page, each -> each.records().forEach(this::print));
            terminal.flush();
            next = page.next();
          } while (next != null);
        });
  }

  @Command(
      name = "verify",
      description =
          "Checks the journal's checksums, transactions and indexes. Exits 1 on a problem.")
  void verify(@Mixin SourceOptions options) {
    // It takes as long as the journal is, so the request has no timeout.
    read(
        options,
        server ->
            report(
                options,
                server.ask("GET", "/v1/log/verify", null, JournalVerifier.Report.class, 0)),
        store -> {
          store.catchUp();
          report(options, JournalVerifier.verify(store, rules));
        });
  }

  private void report(SourceOptions options, JournalVerifier.Report report) {
    terminal.show(options, report, this::describe);
    if (!report.problems().isEmpty()) {
      throw new RefusedException(
          ErrorCode.OTHER, "the log is damaged: " + report.problems().get(0));
    }
  }

  private void describe(JournalVerifier.Report report) {
    if (report.problems().isEmpty()) {
      terminal.line(
          "The log is sound: "
              + report.transactions()
              + " transactions, "
              + report.open()
              + " of them open, in "
              + report.records()
              + " records.");
    } else {
      report.problems().forEach(terminal::line);
    }
  }

  private void print(Views.RecordView stored) {
    Views.EventView event = stored.summary();
    terminal.line(
        event.at(),
        stored.xid(),
        "#" + stored.sequence(),
        event.event(),
        requireNonNullElse(event.branch(), ""),
        requireNonNullElse(event.detail(), ""));
  }
}
