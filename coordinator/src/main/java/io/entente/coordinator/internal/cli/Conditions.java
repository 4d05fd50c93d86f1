package io.entente.coordinator.internal.cli;

import io.entente.coordinator.internal.query.Period;
import io.entente.coordinator.internal.query.Search;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that choose transactions, to list them or to act on them. */
final class Conditions {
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

  Search search() {
    return new Search(
        status == null ? null : Search.parseStatus(status),
        open,
        stuck,
        held,
        Search.parseLabels(labels),
        resource,
        Period.parse(since, until, Instant.now()),
        Search.MAX_LIMIT,
        null);
  }
}
