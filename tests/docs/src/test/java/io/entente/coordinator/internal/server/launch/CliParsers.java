package io.entente.coordinator.internal.server.launch;

import io.entente.coordinator.internal.api.cli.SettingsFile;
import io.entente.coordinator.internal.api.cli.Terminal;
import io.entente.coordinator.internal.settings.ServerSettings;
import io.entente.coordinator.internal.settings.SettingValues;
import java.io.PrintWriter;
import java.io.Writer;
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
    return Main.commands(Map.of(), terminal)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExpandAtFiles(false);
  }

  /** Reads a file as {@code entente serve --config} does. */
  public static void readSettings(Path file) {
    SettingValues values = new SettingValues();
    SettingsFile.read(file, values);
    ServerSettings.of(values);
  }
}
