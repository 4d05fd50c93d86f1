package io.entente.coordinator.internal.api.cli;

import picocli.CommandLine.Option;

/** The flags of the commands whose change is recorded with its author. */
public class ChangeOptions extends ServerOptions {
  @Option(
      names = "--by",
      paramLabel = "NAME",
      order = 80,
      description = "Who makes the change, for the history. Default: your user name")
  public String by = System.getProperty("user.name", "");
}
