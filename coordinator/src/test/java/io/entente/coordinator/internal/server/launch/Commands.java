package io.entente.coordinator.internal.server.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.entente.coordinator.internal.api.cli.Terminal;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

/** The command's tree, for tests that run no server. */
final class Commands {
  private Commands() {}

  /** Every command and group of commands, by its full name. */
  static Map<String, CommandSpec> all() {
    PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
    Map<String, CommandSpec> all = new TreeMap<>();
    add(Main.commands(Map.of(), new Terminal(nowhere, nowhere, false)), all);
    return all;
  }

  private static void add(CommandLine command, Map<String, CommandSpec> all) {
    all.put(command.getCommandSpec().qualifiedName(), command.getCommandSpec());
    command.getSubcommands().values().forEach(each -> add(each, all));
  }

  /** All that a command prints, which must succeed. */
  static String run(String... arguments) {
    StringWriter text = new StringWriter();
    PrintWriter out = new PrintWriter(text);
    int exit = Main.run(arguments, Map.of(), new Terminal(out, out, false));
    assertThat(exit).as(text.toString()).isZero();
    return text.toString();
  }

  static String jdk(String tool) {
    return Path.of(System.getProperty("java.home"), "bin", tool).toString();
  }

  /** All that a program prints, which must succeed. */
  static String execute(String... command) throws IOException, InterruptedException {
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    String out = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(out).isZero();
    return out.strip();
  }
}
