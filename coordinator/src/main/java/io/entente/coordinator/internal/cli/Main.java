package io.entente.coordinator.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.entente.coordinator.internal.engine.Act;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;
import java.util.Map;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The entry point. Exit 0 is done, 1 is failed with one line of cause, and 2 is wrong usage. */
@Command(
    name = "entente",
    description = "A distributed transaction coordinator.",
    synopsisSubcommandLabel = "COMMAND")
public final class Main {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = CommandLine.ScopeType.INHERIT,
      description = "Shows this help.")
  boolean help;

  private Main() {}

  public static void main(String[] args) {
    LogSetup.install();
    PrintWriter out = new PrintWriter(new FileOutputStream(FileDescriptor.out), false, UTF_8);
    PrintWriter err = new PrintWriter(System.err, true, UTF_8);
    boolean colour = System.getenv("NO_COLOR") == null && CommandLine.Help.Ansi.AUTO.enabled();
    System.exit(run(args, System.getenv(), new Terminal(out, err, colour)));
  }

  /** Runs one command, and returns its exit code. */
  public static int run(String[] args, Map<String, String> environment, Terminal terminal) {
    CommandLine command =
        new CommandLine(new Main()).addSubcommand(new ServeCommand(environment, terminal).spec());
    // Describing the others takes a tenth of a second, which a restart can do without.
    if (args.length == 0 || !args[0].equals("serve")) {
      addClientCommands(command, environment, terminal);
    }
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

  private static void addClientCommands(
      CommandLine command, Map<String, String> environment, Terminal terminal) {
    Sources sources = new Sources(environment);
    CommandLine tx = new CommandLine(new TxCommand(sources, terminal));
    tx.addSubcommand(new SubmitCommand(environment, terminal));
    for (Act.Type type : Act.Type.values()) {
      tx.addSubcommand(ActCommand.of(type, environment, terminal));
    }
    command
        .addSubcommand(tx)
        .addSubcommand(new LogCommand(sources, terminal))
        .addSubcommand(new LogsCommand(environment, terminal))
        .addSubcommand(new AlertsCommand(environment, terminal))
        .addSubcommand(new ParticipantsCommand(sources, terminal))
        .addSubcommand(new LocksCommand(environment, terminal))
        .addSubcommand(new SequenceCommand(environment, terminal))
        .addSubcommand(new JobCommand(environment, terminal))
        .addSubcommand(new RulesCommand(environment, terminal))
        .addSubcommand(new ConfigCommand(environment, terminal))
        .addSubcommand(new ClusterCommand(environment, terminal))
        .addSubcommand(new TokenCommand(environment, terminal))
        .addSubcommand(new BackupCommand(environment, terminal))
        .addSubcommand(new RestoreCommand(environment, terminal));
  }

  private static int misused(ParameterException error, Terminal terminal) {
    CommandLine command = error.getCommandLine();
    terminal.error(
        Text.cause(error) + " (see " + command.getCommandSpec().qualifiedName() + " --help)");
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
