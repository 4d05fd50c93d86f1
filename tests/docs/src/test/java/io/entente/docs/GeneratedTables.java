package io.entente.docs;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.entente.coordinator.internal.server.launch.CliParsers;
import io.entente.coordinator.internal.settings.Setting;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;

/** The reference's tables that are written from the code. */
final class GeneratedTables {
  /** A flag of more commands than this is listed with their groups. */
  private static final int MOST_NAMED = 3;

  private GeneratedTables() {}

  static String named(String name) throws IOException {
    return switch (name) {
      case "settings" -> settings();
      case "commands" -> commands();
      case "flags" -> flags();
      case "routes" -> routes();
      default -> throw new IllegalArgumentException("no table is named " + name);
    };
  }

  static JsonNode openApi() throws IOException {
    try (InputStream api =
        GeneratedTables.class.getResourceAsStream(
            "/io/entente/coordinator/internal/api/http/routes/openapi.yaml")) {
      return new YAMLMapper().readTree(api);
    }
  }

  private static String settings() {
    StringBuilder text = new StringBuilder();
    for (Setting.Group group : Setting.Group.values()) {
      text.append("\n## " + group.title() + "\n").append(head("setting", "default", "meaning"));
      for (Setting setting : Setting.values()) {
        if (setting.group() == group) {
          text.append(row(code(setting.key()), code(setting.fallback()), setting.description()));
        }
      }
    }
    return text.toString();
  }

  private static String commands() {
    StringBuilder text = new StringBuilder(head("command", "what it does"));
    for (CommandSpec command : leaves(CliParsers.commandLine()).toList()) {
      StringBuilder usage = new StringBuilder(command.qualifiedName());
      for (PositionalParamSpec parameter : command.positionalParameters()) {
        usage.append((parameter.required() ? " %s" : " [%s]").formatted(parameter.paramLabel()));
      }
      text.append(row(code(usage.toString()), command.usageMessage().description()[0]));
    }
    return text.toString();
  }

  private static String flags() {
    List<CommandSpec> all = leaves(CliParsers.commandLine()).toList();
    Map<String, List<String>> commands = new TreeMap<>();
    for (CommandSpec command : all) {
      for (OptionSpec option : command.options()) {
        if (!option.usageHelp() && !option.versionHelp() && !command.name().equals("serve")) {
          String flag =
              option.longestName() + (option.arity().max() == 0 ? "" : " " + option.paramLabel());
          commands
              .computeIfAbsent(
                  code(flag) + " | " + String.join(" ", option.description()),
                  key -> new ArrayList<>())
              .add(command.qualifiedName().substring("entente ".length()));
        }
      }
    }
    StringBuilder text = new StringBuilder(head("flag", "meaning", "commands"));
    commands.forEach((flag, names) -> text.append(row(flag, abridge(names, all.size()))));
    return text.toString();
  }

  private static String abridge(List<String> commands, int total) {
    if (commands.size() > total / 2) {
      return "most";
    } else if (commands.size() <= MOST_NAMED) {
      return commands.stream().map(GeneratedTables::code).collect(Collectors.joining(", "));
    }
    return commands.stream()
        .map(name -> code(name.split(" ", -1)[0]))
        .distinct()
        .collect(Collectors.joining(", ", "several of ", ""));
  }

  private static Stream<CommandSpec> leaves(CommandLine command) {
    return command.getSubcommands().isEmpty()
        ? Stream.of(command.getCommandSpec())
        : command.getSubcommands().values().stream().flatMap(GeneratedTables::leaves);
  }

  private static String routes() throws IOException {
    StringBuilder text = new StringBuilder(head("route", "what it does"));
    for (Map.Entry<String, JsonNode> path : openApi().get("paths").properties()) {
      for (Map.Entry<String, JsonNode> method : path.getValue().properties()) {
        String route = method.getKey().toUpperCase(Locale.ROOT) + " " + path.getKey();
        text.append(row(code(route), method.getValue().get("summary").asText()));
      }
    }
    return text.toString();
  }

  private static String head(String... columns) {
    return "\n" + row(columns) + "|---".repeat(columns.length) + "|\n";
  }

  private static String row(String... cells) {
    return "| " + String.join(" | ", cells) + " |\n";
  }

  private static String code(String text) {
    return '`' + text + '`';
  }
}
