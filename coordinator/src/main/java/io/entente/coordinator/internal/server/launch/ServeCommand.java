package io.entente.coordinator.internal.server.launch;

import io.entente.coordinator.internal.api.cli.ConnectionOptions;
import io.entente.coordinator.internal.api.cli.SettingsFile;
import io.entente.coordinator.internal.api.cli.Subcommand;
import io.entente.coordinator.internal.api.cli.Terminal;
import io.entente.coordinator.internal.server.Server;
import io.entente.coordinator.internal.settings.ServerSettings;
import io.entente.coordinator.internal.settings.Setting;
import io.entente.coordinator.internal.settings.SettingValues;
import io.entente.coordinator.internal.storage.journal.JournalException;
import io.entente.protocol.internal.Text;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParseResult;

/** {@code entente serve}: gathers the settings, and runs a server until a signal or a failure. */
final class ServeCommand extends Subcommand implements Callable<Integer> {
  /** Variables that other parts of the command read. */
  private static final Set<String> OTHER_VARIABLES = Set.of("ENTENTE_CONFIG", "ENTENTE_JAVA_OPTS");

  private final CommandSpec spec = CommandSpec.wrapWithoutInspection(this).name("serve");

  ServeCommand(Map<String, String> environment, Terminal terminal) {
    super(environment, terminal);
    spec.usageMessage()
        .description(
            "Runs a coordinator.",
            "A flag overrides its variable, such as ENTENTE_HTTP_PORT, and that overrides"
                + " the YAML file.");
    spec.addOption(
        OptionSpec.builder("--config")
            .paramLabel("FILE")
            .type(Path.class)
            .description(
                "A YAML file of settings, whose keys are the flags' names. Default: ENTENTE_CONFIG")
            .build());
    for (Setting setting : Setting.values()) {
      OptionSpec.Builder option =
          OptionSpec.builder("--" + setting.key())
              .paramLabel(setting.label())
              .type(String.class)
              .description(
                  setting.description().replace("%", "%%") + " Default: " + setting.fallback());
      if (setting.isSwitch()) {
        option.arity("0..1").fallbackValue("true");
      } else if (setting.isList()) {
        option.type(String[].class);
      } else if (setting.label().matches("FILE|DIR")) {
        option.type(Path.class); // So that the shell completes it.
      }
      spec.addOption(option.build());
    }
  }

  CommandSpec spec() {
    return spec;
  }

  @Override
  public Integer call() {
    ServerSettings settings = ServerSettings.of(gather());
    LogSetup.adjust(settings.monitoring().jsonLog(), settings.monitoring().logLevel());
    CompletableFuture<Server> started = new CompletableFuture<>();
    Thread stop = new Thread(() -> stop(started), "entente-stop");
    Runtime.getRuntime().addShutdownHook(stop);
    Server server;
    try {
      server = new Server(settings, InstantSource.system());
    } catch (RuntimeException | Error e) {
      LogSetup.flush();
      started.completeExceptionally(e);
      throw e;
    }
    started.complete(server);
    terminal.line(
        "Entente is ready: SDKs on " + server.address() + ", HTTP on " + server.httpAddress());
    terminal.out().flush();
    HeapGrowth.watch();
    Throwable cause = server.failure().toCompletableFuture().join();
    if (!(cause instanceof JournalException)) {
      LoggerFactory.getLogger(ServeCommand.class).error("internal error", cause);
    }
    LogSetup.flush();
    terminal.error("stopping: " + Text.cause(cause));
    // No graceful stop: memory may be ahead of the disk, and only recovery can tell what is true.
    Runtime.getRuntime().halt(1);
    return 1;
  }

  private void stop(CompletableFuture<Server> started) {
    Server server = started.exceptionally(failed -> null).join();
    if (server != null) {
      server.close();
      LogSetup.flush();
      terminal.line("Entente has stopped");
      terminal.out().flush();
      // A stop that was asked for is a success, which the signal's own exit code would deny.
      Runtime.getRuntime().halt(0);
    }
  }

  private SettingValues gather() {
    ParseResult flags = spec.commandLine().getParseResult();
    SettingValues values = new SettingValues();
    String file =
        ConnectionOptions.pick(
            flags.matchedOptionValue("--config", (Object) null), environment, "ENTENTE_CONFIG");
    if (file != null) {
      SettingsFile.read(Path.of(file), values);
    }
    Set<String> unread = new TreeSet<>(environment.keySet());
    unread.removeAll(ConnectionOptions.VARIABLES);
    for (Setting setting : Setting.values()) {
      unread.remove(setting.variable());
      String variable = environment.getOrDefault(setting.variable(), "");
      if (!variable.isEmpty()) {
        values.set(setting, variable, setting.variable());
      }
      String flag = "--" + setting.key();
      if (flags.hasMatchedOption(flag)) {
        values.set(
            setting,
            setting.isList()
                ? String.join(",", flags.matchedOptionValue(flag, new String[0]))
                : flags.<Object>matchedOptionValue(flag, "").toString(),
            flag);
      }
    }
    // Only a warning: platforms make up variables, as Kubernetes does for a service's name.
    unread.stream()
        .filter(name -> name.startsWith("ENTENTE_") && !OTHER_VARIABLES.contains(name))
        .forEach(name -> terminal.error("warning: " + name + " is not a setting, and is ignored"));
    return values;
  }
}
