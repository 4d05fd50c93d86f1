package io.entente.coordinator.internal.features.logs;

import io.entente.coordinator.internal.api.cli.ApiClient;
import io.entente.coordinator.internal.api.cli.PagedItems;
import io.entente.coordinator.internal.api.cli.ServerOptions;
import io.entente.coordinator.internal.api.cli.Subcommand;
import io.entente.coordinator.internal.api.cli.Terminal;
import io.entente.coordinator.internal.api.query.TimeRange;
import io.entente.coordinator.internal.api.query.TransactionSearch;
import io.netty.handler.codec.http.QueryStringEncoder;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code entente lines}. */
@Command(
    name = "lines",
    description =
        "Prints the latest log lines that services have sent from inside transactions, oldest"
            + " first.")
public final class LinesCommand extends Subcommand implements Runnable {

  @Option(names = "--xid", paramLabel = "XID", description = "Only this transaction's lines.")
  @Nullable String xid;

  @Option(
      names = "--application",
      paramLabel = "NAME",
      description = "Only this application's lines.")
  @Nullable String application;

  @Option(
      names = "--level",
      paramLabel = "LEVEL",
      description = "Only lines of this level or above: trace, debug, info, warn or error.")
  @Nullable String level;

  @Option(
      names = "--since",
      paramLabel = "WHEN",
      description = "Only lines since this time, given as an age such as 1h, or in ISO 8601.")
  @Nullable String since;

  @Option(names = "--until", paramLabel = "WHEN", description = "Only lines before this time.")
  @Nullable String until;

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "The most to list. Default: ${DEFAULT-VALUE}")
  int limit = 200;

  @Mixin ServerOptions options = new ServerOptions();

  public LinesCommand(Map<String, String> environment, Terminal terminal) {
    super(environment, terminal);
  }

  @Override
  public void run() {
    TimeRange period = TimeRange.parse(since, until, Instant.now());
    ApiClient remote = remote(options);
    PagedItems<LineSearch.View> found =
        PagedItems.gather(
            limit,
            TransactionSearch.MAX_LIMIT,
            (after, most) -> {
              QueryStringEncoder target = new QueryStringEncoder("/v1/lines");
              target.addParam("xid", Objects.toString(xid, ""));
              target.addParam("application", Objects.toString(application, ""));
              target.addParam("level", Objects.toString(level, ""));
              ApiClient.addPeriod(target, period);
              ApiClient.addPage(target, after, most);
              LineSearch.Page page = remote.get(target.toString(), LineSearch.Page.class);
              return new PagedItems<>(page.lines(), page.next());
            });
    terminal.show(options, new LineSearch.Page(found.items(), found.next()), this::print);
  }

  private void print(LineSearch.Page page) {
    List<LineSearch.View> newestFirst = page.lines();
    if (newestFirst.isEmpty()) {
      terminal.line("No line matches. Services send them with the entente-logback appender.");
    } else if (page.next() != null) {
      terminal.line("There may be earlier ones: raise --limit.");
    }
    for (int i = newestFirst.size() - 1; i >= 0; i--) {
      LineSearch.View line = newestFirst.get(i);
      terminal.line(
          line.at(),
          String.format("%-5s", line.level()),
          line.application(),
          line.xid() + (line.branch() == null ? "" : "/" + line.branch()),
          line.message());
      if (line.error() != null) {
        line.error().lines().forEach(part -> terminal.line("  ", part.replace("\t", "    ")));
      }
    }
  }
}
