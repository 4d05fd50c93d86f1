package io.entente.coordinator.internal.cli;

import io.entente.coordinator.internal.query.LineSearch;
import io.entente.coordinator.internal.query.Period;
import io.entente.coordinator.internal.query.Search;
import io.entente.protocol.internal.RefusedException;
import io.netty.handler.codec.http.QueryStringEncoder;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code entente logs}. */
@Command(
    name = "logs",
    description =
        "Prints the latest lines that services have logged inside transactions, oldest first.")
final class LogsCommand implements Runnable {
  private final Map<String, String> environment;
  private final Terminal terminal;

  @Option(names = "--xid", paramLabel = "XID", description = "Only this transaction's.")
  @Nullable String xid;

  @Option(names = "--service", paramLabel = "NAME", description = "Only this application's.")
  @Nullable String service;

  @Option(
      names = "--level",
      paramLabel = "LEVEL",
      description = "Only from this up: trace, debug, info, warn or error.")
  @Nullable String level;

  @Option(
      names = "--since",
      paramLabel = "AGE",
      description = "Only since, as 1h or an ISO 8601 time.")
  @Nullable String since;

  @Option(names = "--until", paramLabel = "AGE", description = "Only before, in the same form.")
  @Nullable String until;

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "The most to print. Default: ${DEFAULT-VALUE}")
  int limit = 200;

  @Mixin ServerOptions options = new ServerOptions();

  LogsCommand(Map<String, String> environment, Terminal terminal) {
    this.environment = environment;
    this.terminal = terminal;
  }

  @Override
  public void run() {
    if (limit < 1) {
      throw RefusedException.invalid("--limit must be at least 1");
    }
    Period period = Period.parse(since, until, Instant.now());
    Remote remote = new Remote(options, environment);
    List<LineSearch.View> found = new ArrayList<>();
    String next = null;
    do {
      QueryStringEncoder target = new QueryStringEncoder("/v1/logs");
      target.addParam("xid", Objects.toString(xid, ""));
      target.addParam("service", Objects.toString(service, ""));
      target.addParam("level", Objects.toString(level, ""));
      Remote.addPeriod(target, period);
      target.addParam("limit", Integer.toString(Math.min(Search.MAX_LIMIT, limit - found.size())));
      target.addParam("after", Objects.toString(next, ""));
      LineSearch.Page page =
          remote.ask(target.toString(), null, LineSearch.Page.class, Remote.READ_MS);
      found.addAll(page.lines());
      next = page.next();
    } while (next != null && found.size() < limit);
    if (options.json) {
      terminal.json(remote.mapper, new LineSearch.Page(found, next));
    } else {
      print(found, next != null);
    }
  }

  private void print(List<LineSearch.View> newestFirst, boolean more) {
    if (newestFirst.isEmpty()) {
      terminal.line("No line matches. Services send them with the entente-logback appender.");
    } else if (more) {
      terminal.line("There may be earlier ones: raise --limit.");
    }
    for (int i = newestFirst.size() - 1; i >= 0; i--) {
      LineSearch.View line = newestFirst.get(i);
      terminal.line(
          line.at(),
          String.format("%-5s", line.level()),
          line.service(),
          line.xid() + (line.branch() == null ? "" : "/" + line.branch()),
          line.message());
      if (line.error() != null) {
        line.error().lines().forEach(part -> terminal.line("  ", part.replace("\t", "    ")));
      }
    }
  }
}
