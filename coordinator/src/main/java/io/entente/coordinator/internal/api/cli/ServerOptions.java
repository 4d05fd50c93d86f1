package io.entente.coordinator.internal.api.cli;

import picocli.CommandLine.Option;

/** The flags of the commands that print what a coordinator answers. */
public class ServerOptions extends ConnectionOptions {
  @Option(
      names = "--json",
      order = 90,
      description = "Prints what the HTTP API returns, a document a line.")
  public boolean json;
}
