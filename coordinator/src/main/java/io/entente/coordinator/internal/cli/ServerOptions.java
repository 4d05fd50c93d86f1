package io.entente.coordinator.internal.cli;

import picocli.CommandLine.Option;

/** The flags of the commands that print what a coordinator answers. */
class ServerOptions extends Credentials {
  @Option(
      names = "--json",
      order = 90,
      description = "Prints what the HTTP API returns, a document a line.")
  boolean json;
}
