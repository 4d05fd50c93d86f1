package io.entente.compatibility;

import java.util.Locale;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;

/** The commands, flags and parameters in picocli's model. */
final class CommandFacts {
  private final Facts facts = new Facts();

  private CommandFacts() {}

  static Facts of(CommandLine root) {
    CommandFacts all = new CommandFacts();
    all.addCommand(root.getCommandName(), root.getCommandSpec());
    return all.facts;
  }

  private void addCommand(String name, CommandSpec command) {
    facts.add(name, "is a command");
    for (OptionSpec option : command.options()) {
      for (String flag : option.names()) {
        addArgument(name, flag, option);
      }
    }
    for (PositionalParamSpec parameter : command.positionalParameters()) {
      addArgument(name, "parameter " + (parameter.index().min() + 1), parameter);
    }
    command.argGroups().stream()
        .filter(group -> group.multiplicity().min() > 0)
        .forEach(group -> facts.require(name, group.synopsis()));
    command
        .subcommands()
        .forEach((word, below) -> addCommand(name + " " + word, below.getCommandSpec()));
  }

  private void addArgument(String command, String name, ArgSpec argument) {
    facts.add(command, "takes " + name + ", of arity " + argument.arity());
    if (argument.required() && argument.group() == null) {
      facts.require(command, argument instanceof OptionSpec option ? option.longestName() : name);
    }
    if (argument.isMultiValue()) {
      facts.add(command, name + " may be repeated");
    }
    if (!argument.splitRegex().isEmpty()) {
      facts.add(command, name + " is split at " + argument.splitRegex());
    }
    if (argument.defaultValue() != null) {
      facts.add(command, name + " defaults to " + argument.defaultValue());
    }
    for (String value : argument.typeInfo().getEnumConstantNames()) {
      facts.add(command, name + " may be " + value.toLowerCase(Locale.ROOT));
    }
  }
}
