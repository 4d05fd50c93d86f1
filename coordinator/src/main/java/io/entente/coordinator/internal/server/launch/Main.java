package io.entente.coordinator.internal.server.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.entente.coordinator.internal.api.cli.Terminal;
import io.entente.coordinator.internal.api.cli.commands.ActCommand;
import io.entente.coordinator.internal.api.cli.commands.BackupCommand;
import io.entente.coordinator.internal.api.cli.commands.ClusterCommand;
import io.entente.coordinator.internal.api.cli.commands.CompletionCommand;
import io.entente.coordinator.internal.api.cli.commands.LocksCommand;
import io.entente.coordinator.internal.api.cli.commands.LogCommand;
import io.entente.coordinator.internal.api.cli.commands.ParticipantsCommand;
import io.entente.coordinator.internal.api.cli.commands.SettleCommand;
import io.entente.coordinator.internal.api.cli.commands.SubmitCommand;
import io.entente.coordinator.internal.api.cli.commands.TokenCommand;
import io.entente.coordinator.internal.api.cli.commands.TxCommand;
import io.entente.coordinator.internal.features.Feature;
import io.entente.coordinator.internal.server.Features;
import io.entente.coordinator.internal.transaction.state.OperatorAct;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point. Exit 0 is done, 1 is failed with one line of cause, and 2 is wrong usage. */
@Command(
    name = "entente",
    description = "A distributed transaction coordinator.",
    versionProvider = Main.Version.class,
    footer = {
      "",
      "\"entente COMMAND --help\" describes a command.",
      "A command exits with 0 if it has succeeded, 1 if it has failed, and 2 if it was"
          + " used wrongly."
    })
public final class Main {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      order = 99,
      scope = CommandLine.ScopeType.INHERIT,
      description = "Shows this help.")
  boolean help;

  @Option(names = "--version", versionHelp = true, description = "Prints the version.")
  boolean version;

  private Main() {}

  /** The version in the jar's manifest. A folder of classes has none. */
  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      String built = Main.class.getPackage().getImplementationVersion();
      return new String[] {"entente " + requireNonNullElse(built, "(development build)")};
    }
  }

  public static void main(String[] args) {
    LogProvider.install();
    PrintWriter out = new PrintWriter(new FileOutputStream(FileDescriptor.out), false, UTF_8);
    PrintWriter err = new PrintWriter(System.err, true, UTF_8);
    boolean colour = System.getenv("NO_COLOR") == null && CommandLine.Help.Ansi.AUTO.enabled();
    System.exit(run(args, System.getenv(), new Terminal(out, err, colour)));
  }

  /** Runs one command, and returns its exit code. */
  public static int run(String[] args, Map<String, String> environment, Terminal terminal) {
    CommandLine command = commands(args.length == 0 ? "" : args[0], environment, terminal);
    layOutHelp(command);
    command
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExpandAtFiles(false)
        .setOut(terminal.out())
        .setErr(terminal.err())
        .setParameterExceptionHandler((error, unused) -> misused(error, terminal))
        .setExecutionExceptionHandler((error, failed, unused) -> failed(error, terminal));
    int exit = command.execute(args);
    terminal.out().flush();
    return exit;
  }

  /** The whole tree of commands. */
  static CommandLine commands(Map<String, String> environment, Terminal terminal) {
    return commands("", environment, terminal);
  }

  /**
   * The tree of commands. Describing them all takes a tenth of a second, so it has only the one
   * that is asked for, unless that is none of them or needs the others.
   */
  private static CommandLine commands(
      String asked, Map<String, String> environment, Terminal terminal) {
    Map<String, Supplier<Object>> all = new LinkedHashMap<>();
    all.put("serve", () -> new ServeCommand(environment, terminal).spec());
    if (!all.containsKey(asked)) {
      all.put("tx", () -> tx(environment, terminal));
    }
    if (!all.containsKey(asked)) {
      for (Object other : others(environment, terminal)) {
        all.put(other.getClass().getAnnotation(Command.class).name(), () -> other);
      }
    }
    if (all.containsKey(asked) && !asked.equals("completion")) {
      all.keySet().retainAll(List.of(asked));
    }
    CommandLine root = new CommandLine(new Main());
    all.values().forEach(command -> root.addSubcommand(command.get()));
    return root;
  }

  private static CommandLine tx(Map<String, String> environment, Terminal terminal) {
    CommandLine tx = new CommandLine(new TxCommand(environment, terminal));
    tx.addSubcommand(new SubmitCommand(environment, terminal));
    for (OperatorAct.Type type : OperatorAct.Type.values()) {
      tx.addSubcommand(ActCommand.of(type, environment, terminal));
    }
    return tx;
  }

  /** The commands that their annotations describe whole, in the order of the help. */
  private static List<Object> others(Map<String, String> environment, Terminal terminal) {
    List<Feature> features = Features.all();
    List<Object> others = new ArrayList<>();
    others.add(new ParticipantsCommand(environment, terminal));
    others.add(new LocksCommand(environment, terminal));
    features.forEach(feature -> others.addAll(feature.commands(environment, terminal)));
    others.add(new ClusterCommand(environment, terminal));
    others.add(new TokenCommand(environment, terminal));
    others.add(new LogCommand(environment, terminal, features));
    others.add(new BackupCommand(environment, terminal, features));
    others.add(new RestoreCommand(environment, terminal));
    others.add(new SettleCommand(environment, terminal));
    others.add(new CompletionCommand());
    return others;
  }

  /** A command's own flags come first, and the shared ones by their {@code order}. */
  private static void layOutHelp(CommandLine command) {
    command
        .getCommandSpec()
        .usageMessage()
        .sortOptions(false)
        .abbreviateSynopsis(true)
        .synopsisSubcommandLabel("COMMAND")
        .width(100)
        .longOptionsMaxWidth(32);
    command.getSubcommands().values().forEach(Main::layOutHelp);
  }

  private static int misused(ParameterException error, Terminal terminal) {
    CommandLine command = error.getCommandLine();
    List<String> near =
        error instanceof UnmatchedArgumentException unmatched
            ? unmatched.getSuggestions()
            : List.of();
    terminal.error(
        Text.cause(error)
            + (near.isEmpty() ? "" : "; did you mean " + String.join(" or ", near) + "?")
            + " (see "
            + command.getCommandSpec().qualifiedName()
            + " --help)");
    if (Text.cause(error).equals("Missing required subcommand")) {
      command.usage(terminal.err());
    }
    return 2;
  }

  private static int failed(Exception error, Terminal terminal) {
    if (error instanceof Terminal.ClosedException) {
      return 0;
    }
    terminal.error(Text.cause(error));
    return error instanceof RefusedException refused && refused.code() == ErrorCode.INVALID ? 2 : 1;
  }
}
