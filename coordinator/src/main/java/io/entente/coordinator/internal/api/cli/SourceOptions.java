package io.entente.coordinator.internal.api.cli;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags of every command that only reads the log. */
public final class SourceOptions extends ServerOptions {
  @Option(
      names = "--data",
      order = 91,
      paramLabel = "DIR",
      description = "Reads this data directory or backup, and asks no coordinator.")
  public @Nullable Path data;
}
