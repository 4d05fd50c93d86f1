package io.entente.coordinator.internal.cli;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags of the commands that make a new version. */
final class EditOptions extends ServerOptions {
  @Option(
      names = "--by",
      paramLabel = "NAME",
      description = "Who makes the change. Default: your login name")
  String by = System.getProperty("user.name", "");

  @Option(names = "--note", paramLabel = "TEXT", description = "Why, for the history.")
  @Nullable String note;

  @Option(
      names = "--dry-run",
      description = "Checks it and shows the difference, but changes nothing.")
  boolean dryRun;
}
