package io.entente.coordinator.internal.cli;

import picocli.CommandLine.Option;

/** The flag of the commands that list versions or runs. */
final class Limit {
  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "The most to list. Default: ${DEFAULT-VALUE}")
  int most = 20;
}
