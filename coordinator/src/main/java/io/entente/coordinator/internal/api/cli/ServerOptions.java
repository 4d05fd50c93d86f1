package io.entente.coordinator.internal.api.cli;

import picocli.CommandLine.Option;

/** The flags of the commands that print what a coordinator answers. */
public class ServerOptions extends ConnectionOptions {
  @Option(
      names = "--json",
      order = 90,
      description = "Prints JSON as the HTTP API returns it, with one document on each line.")
  public boolean json;
}
