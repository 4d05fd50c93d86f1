package io.entente.coordinator.internal.api.cli.commands;

import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code entente completion}. */
@Command(
    name = "completion",
    description = {
      "Prints a script that completes commands and flags in bash and zsh.",
      "To use it: source <(entente completion)"
    })
public final class CompletionCommand implements Runnable {
  @Spec CommandSpec spec = CommandSpec.create();

  @Override
  public void run() {
    CommandLine root = spec.root().commandLine();
    root.getOut().print(AutoComplete.bash(root.getCommandName(), root));
  }
}
