package io.entente.coordinator.internal.api.cli;

import picocli.CommandLine.Option;

/** The flag of the commands that list versions or runs. */
public final class LimitOption {
  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "The most to list. Default: ${DEFAULT-VALUE}")
  public int most = 20;
}
