package io.entente.coordinator.internal.api.cli;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags of operators' acts, and of the commands that make a new version. */
public final class EditOptions extends ChangeOptions {
  public static final String DRY_RUN = "Says what would happen, but changes nothing.";

  @Option(
      names = "--note",
      paramLabel = "TEXT",
      order = 81,
      description = "The reason for the change, for the history.")
  public @Nullable String note;

  @Option(names = "--dry-run", order = 82, description = DRY_RUN)
  public boolean dryRun;
}
