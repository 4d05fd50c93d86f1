package io.entente.coordinator.internal.features.rules;

import com.fasterxml.jackson.core.type.TypeReference;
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

/** {@code entente rules}. */
@Command(
    name = "rules",
    description = "Shows and changes the limits, breakers, routing, retries and alerts.")
public final class RulesCommand extends Subcommand {

  public RulesCommand(Map<String, String> environment, Terminal terminal) {
    super(environment, terminal);
  }

  /** Whose state changes. */
  static final class Instance {
    @Parameters(
        paramLabel = "APPLICATION/INSTANCE",
        description = "As \"entente participants\" shows it.")
    String name = "";
  }

  private RevisionCommands rules(ServerOptions options) {
    return new RevisionCommands(remote(options), terminal, options, "/v1/rules");
  }

  @Command(name = "get", description = "Prints the rules, as a file to edit and apply.")
  void get(
      @Mixin ServerOptions options,
      @Parameters(
              arity = "0..1",
              paramLabel = "VERSION",
              description = "The version. Default: the latest.")
          @Nullable Long version) {
    rules(options).print(version);
  }

  @Command(
      name = "apply",
      description = "Replaces all the rules. A file whose version is not the latest is refused.")
  void apply(
      @Mixin EditOptions options,
      @Parameters(paramLabel = "FILE", description = DocumentFile.FORMS) Path file) {
    rules(options)
        .apply(DocumentFile.read(file, "rules are an object; for none, write {}"), options);
  }

  @Command(
      name = "history",
      description = "Lists the versions, with their authors and differences.")
  void history(@Mixin ServerOptions options, @Mixin LimitOption limit) {
    rules(options).history(limit.most);
  }

  @Command(name = "rollback", description = "Makes a new version with the rules of an earlier one.")
  void rollback(
      @Mixin EditOptions options,
      @Parameters(paramLabel = "VERSION", description = "The version to bring back.")
          long version) {
    rules(options).rollBack(version, options);
  }

  @Command(
      name = "drain",
      description = "Stops new work for an instance, which still finishes what it has.")
  void drain(@Mixin EditOptions options, @Mixin Instance instance) {
    setState(options, instance.name, "draining");
  }

  @Command(name = "block", description = "Stops all calls to an instance.")
  void block(@Mixin EditOptions options, @Mixin Instance instance) {
    setState(options, instance.name, "blocked");
  }

  @Command(name = "resume", description = "Takes back a drain or a block of one instance.")
  void resume(@Mixin EditOptions options, @Mixin Instance instance) {
    setState(options, instance.name, "active");
  }

  private static boolean mayHoldBack(Map<String, Object> wider, Map<String, Object> instance) {
    return wider.containsKey("state")
        && instance.entrySet().stream()
            .allMatch(
                each -> each.getValue().equals(wider.getOrDefault(each.getKey(), each.getValue())));
  }

  /** The new rule comes last, where it holds over all others. */
  private void setState(EditOptions options, String instance, String state) {
    String[] parts = instance.split("/", -1);
    if (parts.length != 2) {
      throw RefusedException.invalid(
          Text.quote(instance) + " is not APPLICATION/INSTANCE; see \"entente participants\"");
    }
    Map<String, Object> rule = new LinkedHashMap<>();
    rule.put("application", parts[0]);
    rule.put("instance", parts[1]);
    Consumer<List<Map<String, Object>>> change =
        list -> {
          for (Map<String, Object> each : list) {
            if (each.entrySet().containsAll(rule.entrySet())) {
              each.remove("state");
            }
          }
          list.removeIf(each -> !each.containsKey("state") && !each.containsKey("weight"));
          if (!state.equals("active") || list.stream().anyMatch(each -> mayHoldBack(each, rule))) {
            rule.put("state", state);
            list.add(rule);
          }
        };
    rules(options).amend("instances", new TypeReference<>() {}, "[]", change, options);
  }
}
