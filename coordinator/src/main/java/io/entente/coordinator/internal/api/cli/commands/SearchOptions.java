package io.entente.coordinator.internal.api.cli.commands;

import io.entente.coordinator.internal.api.query.TimeRange;
import io.entente.coordinator.internal.api.query.TransactionSearch;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that choose transactions, to list them or to act on them. */
final class SearchOptions {
  @Option(
      names = "--status",
      paramLabel = "STATUS",
      description = "active, committing, committed, rolling_back or rolled_back.")
  @Nullable String status;

  @Option(names = "--open", description = "Only those that have not finished.")
  boolean open;

  @Option(names = "--stuck", description = "Only those that are flagged as stuck.")
  boolean stuck;

  @Option(
      names = "--held",
      description = "Only those that came from a backup undecided, and wait for an operator.")
  boolean held;

  @Option(
      names = "--label",
      paramLabel = "NAME=VALUE",
      description = "Only those with this label. Repeatable.")
  List<String> labels = new ArrayList<>();

  @Option(
      names = "--resource",
      paramLabel = "RESOURCE",
      description = "Only those with a branch on this resource.")
  @Nullable String resource;

  @Option(
      names = "--since",
      paramLabel = "WHEN",
      description = "Only those begun since: a duration ago, such as 1h, or an ISO 8601 time.")
  @Nullable String since;

  @Option(
      names = "--until",
      paramLabel = "WHEN",
      description = "Only those begun before, in the same form.")
  @Nullable String until;

  TransactionSearch search() {
    return new TransactionSearch(
        status == null ? null : TransactionSearch.parseStatus(status),
        open,
        stuck,
        held,
        TransactionSearch.parseLabels(labels),
        resource,
        TimeRange.parse(since, until, Instant.now()),
        TransactionSearch.MAX_LIMIT,
        null);
  }
}
