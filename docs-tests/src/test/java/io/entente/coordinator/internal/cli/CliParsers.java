package io.entente.coordinator.internal.cli;

import io.entente.coordinator.internal.server.SettingValues;
import io.entente.coordinator.internal.server.Settings;
import java.io.PrintWriter;
import java.io.Writer;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.Map;
import picocli.CommandLine;

/** Reaches the command's own parsers, to read what a page says without doing it. */
public final class CliParsers {
  private CliParsers() {}

  /** The model of {@code entente} with all its commands. */
  public static CommandLine commandLine() {
    PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
    Terminal terminal = new Terminal(nowhere, nowhere, false);
    try {
      Constructor<Main> main = Main.class.getDeclaredConstructor();
      Method addClientCommands =
          Main.class.getDeclaredMethod(
              "addClientCommands", CommandLine.class, Map.class, Terminal.class);
      main.setAccessible(true);
      addClientCommands.setAccessible(true);
      CommandLine command =
          new CommandLine(main.newInstance())
              .addSubcommand(new ServeCommand(Map.of(), terminal).spec());
      addClientCommands.invoke(null, command, Map.of(), terminal);
      return command.setCaseInsensitiveEnumValuesAllowed(true).setExpandAtFiles(false);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Main builds its commands in another way now", e);
    }
  }

  /** Reads a file as {@code entente serve --config} does. */
  public static void readSettings(Path file) {
    SettingValues values = new SettingValues();
    SettingsFile.read(file, values);
    Settings.of(values);
  }
}
