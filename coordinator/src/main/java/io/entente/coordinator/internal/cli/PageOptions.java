package io.entente.coordinator.internal.cli;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags of the commands that list versions. */
final class PageOptions extends ServerOptions {
  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "How many versions, up to 100. Default: 20")
  int limit = 20;

  @Option(names = "--before", paramLabel = "VERSION", description = "Only older ones.")
  @Nullable Long before;
}
