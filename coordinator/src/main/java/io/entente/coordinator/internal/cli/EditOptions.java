package io.entente.coordinator.internal.cli;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags of operators' acts, and of the commands that make a new version. */
final class EditOptions extends ChangeOptions {
  static final String DRY_RUN = "Checks it and says what would happen, but changes nothing.";

  @Option(names = "--note", paramLabel = "TEXT", order = 81, description = "Why, for the history.")
  @Nullable String note;

  @Option(names = "--dry-run", order = 82, description = DRY_RUN)
  boolean dryRun;
}
