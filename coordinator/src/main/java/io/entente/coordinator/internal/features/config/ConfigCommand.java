package io.entente.coordinator.internal.features.config;

import com.fasterxml.jackson.core.type.TypeReference;
import io.entente.coordinator.internal.api.cli.ApiClient;
import io.entente.coordinator.internal.api.cli.DocumentFile;
import io.entente.coordinator.internal.api.cli.EditOptions;
import io.entente.coordinator.internal.api.cli.LimitOption;
import io.entente.coordinator.internal.api.cli.ServerOptions;
import io.entente.coordinator.internal.api.cli.Subcommand;
import io.entente.coordinator.internal.api.cli.Terminal;
import io.entente.coordinator.internal.features.revisions.RevisionCommands;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code entente config}. */
@Command(
    name = "config",
    description = "Shows and changes the configuration that is pushed to applications.")
public final class ConfigCommand extends Subcommand {
  private static final String WHOSE = "The application's name.";

  public ConfigCommand(Map<String, String> environment, Terminal terminal) {
    super(environment, terminal);
  }

  private RevisionCommands config(ServerOptions options, String application) {
    return new RevisionCommands(
        remote(options),
        terminal,
        options,
        "/v1/config/" + ApiClient.segment("application", application));
  }

  @Command(name = "list", description = "Lists the applications that have a configuration.")
  void list(@Mixin ServerOptions options) {
    terminal.show(
        options,
        remote(options).get("/v1/config", ConfigRoutes.Applications.class),
        all ->
            terminal.table(
                Terminal.row("APPLICATION", "VERSION"),
                all.applications(),
                each -> Terminal.row(each.application(), each.version())));
  }

  @Command(name = "get", description = "Prints the values, as a file to edit and apply.")
  void get(
      @Mixin ServerOptions options,
      @Parameters(index = "0", paramLabel = "APPLICATION", description = WHOSE) String application,
      @Parameters(
              index = "1",
              arity = "0..1",
              paramLabel = "VERSION",
              description = "The version. Default: the latest.")
          @Nullable Long version) {
    config(options, application).print(version);
  }

  @Command(name = "set", description = "Sets some values, and keeps the others.")
  void set(
      @Mixin EditOptions options,
      @Parameters(index = "0", paramLabel = "APPLICATION", description = WHOSE) String application,
      @Parameters(
              index = "1..*",
              arity = "1..*",
              paramLabel = "KEY=VALUE",
              description = "What to set.")
          List<String> pairs) {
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
      @Parameters(index = "0", paramLabel = "APPLICATION", description = WHOSE) String application,
      @Parameters(
              index = "1..*",
              arity = "1..*",
              paramLabel = "KEY",
              description = "What to remove.")
          List<String> keys) {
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
      @Parameters(index = "0", paramLabel = "APPLICATION", description = WHOSE) String application,
      @Parameters(index = "1", paramLabel = "FILE", description = DocumentFile.FORMS) Path file) {
    config(options, application)
        .apply(DocumentFile.read(file, "a configuration is an object, with values"), options);
  }

  @Command(
      name = "history",
      description = "Lists the versions, with their authors and differences.")
  void history(
      @Mixin ServerOptions options,
      @Parameters(index = "0", paramLabel = "APPLICATION", description = WHOSE) String application,
      @Mixin LimitOption limit) {
    config(options, application).history(limit.most);
  }

  @Command(
      name = "rollback",
      description = "Makes a new version with the values of an earlier one.")
  void rollback(
      @Mixin EditOptions options,
      @Parameters(index = "0", paramLabel = "APPLICATION", description = WHOSE) String application,
      @Parameters(index = "1", paramLabel = "VERSION", description = "The version to bring back.")
          long version) {
    config(options, application).rollBack(version, options);
  }
}
