package io.entente.coordinator.internal.cli;

import com.fasterxml.jackson.core.type.TypeReference;
import io.entente.coordinator.internal.query.Versions;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code entente config}. */
@Command(
    name = "config",
    description = "Shows and changes applications' configuration.",
    synopsisSubcommandLabel = "COMMAND")
final class ConfigCommand {
  private final Map<String, String> environment;
  private final Terminal terminal;

  ConfigCommand(Map<String, String> environment, Terminal terminal) {
    this.environment = environment;
    this.terminal = terminal;
  }

  private Versioned config(ServerOptions options, String application) {
    return new Versioned(
        options, environment, terminal, "/v1/config/" + Remote.segment("application", application));
  }

  @Command(name = "list", description = "Lists the applications that have a configuration.")
  void list(@Mixin ServerOptions options) {
    Remote remote = new Remote(options, environment);
    Versions.Applications all =
        remote.ask("/v1/config", null, Versions.Applications.class, Remote.READ_MS);
    if (options.json) {
      terminal.json(remote.mapper, all);
      return;
    }
    List<List<Terminal.Cell>> rows = new ArrayList<>();
    rows.add(Terminal.row("APPLICATION", "VERSION"));
    all.applications().forEach(each -> rows.add(Terminal.row(each.application(), each.version())));
    terminal.table(rows);
  }

  @Command(name = "get", description = "Prints the values, as a file to edit and apply.")
  void get(
      @Mixin ServerOptions options,
      @Parameters(index = "0", paramLabel = "APPLICATION") String application,
      @Option(names = "--version", paramLabel = "N", description = "An earlier version.")
          @Nullable Long version) {
    config(options, application).print(version);
  }

  @Command(name = "set", description = "Sets some values, and keeps the others.")
  void set(
      @Mixin EditOptions options,
      @Parameters(index = "0", paramLabel = "APPLICATION") String application,
      @Parameters(index = "1..*", arity = "1..*", paramLabel = "KEY=VALUE") List<String> pairs) {
    Map<String, String> given = new LinkedHashMap<>();
    for (String pair : pairs) {
      String[] parts = pair.split("=", 2);
      if (parts.length != 2) {
        throw RefusedException.invalid(Text.quote(pair) + " is not KEY=VALUE");
      }
      given.put(parts[0], parts[1]);
    }
    amend(options, application, values -> values.putAll(given));
  }

  @Command(name = "unset", description = "Removes some values.")
  void unset(
      @Mixin EditOptions options,
      @Parameters(index = "0", paramLabel = "APPLICATION") String application,
      @Parameters(index = "1..*", arity = "1..*", paramLabel = "KEY") List<String> keys) {
    amend(options, application, values -> keys.forEach(values::remove));
  }

  private void amend(
      EditOptions options, String application, Consumer<Map<String, String>> change) {
    config(options, application).amend("values", new TypeReference<>() {}, "{}", change, options);
  }

  @Command(
      name = "apply",
      description = "Replaces all the values. A file whose version is not the latest is refused.")
  void apply(
      @Mixin EditOptions options,
      @Parameters(index = "0", paramLabel = "APPLICATION") String application,
      @Parameters(
              index = "1",
              paramLabel = "FILE",
              description = "JSON or YAML; - is standard input.")
          String file) {
    config(options, application)
        .apply(DocumentFile.read(file, "a configuration is an object, with values"), options);
  }

  @Command(
      name = "history",
      description = "Lists the versions, with their authors and differences.")
  void history(
      @Mixin PageOptions options,
      @Parameters(index = "0", paramLabel = "APPLICATION") String application) {
    config(options, application).history(options.limit, options.before);
  }

  @Command(
      name = "rollback",
      description = "Makes a new version with the values of an earlier one.")
  void rollback(
      @Mixin EditOptions options,
      @Parameters(index = "0", paramLabel = "APPLICATION") String application,
      @Parameters(index = "1", paramLabel = "VERSION") long version) {
    config(options, application).rollBack(version, options);
  }
}
