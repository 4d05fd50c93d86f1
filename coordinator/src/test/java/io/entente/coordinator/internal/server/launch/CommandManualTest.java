package io.entente.coordinator.internal.server.launch;

import static org.assertj.core.api.Assertions.assertThat;

import io.entente.coordinator.internal.settings.Setting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine.Model.CommandSpec;

/** Holds the manual's commands, flags and settings to the code. */
class CommandManualTest {
  private static final Pattern FLAG = Pattern.compile("(?<![\\w-])--[a-z][a-z-]*");

  private final Map<String, CommandSpec> commands = Commands.all();

  private static String page(String name) throws IOException {
    return Files.readString(Path.of("../docs", name + ".md"));
  }

  private static List<MatchResult> find(String pattern, String text) {
    return Pattern.compile(pattern, Pattern.MULTILINE).matcher(text).results().toList();
  }

  private static List<String> flags(String text) {
    return FLAG.matcher(text).results().map(MatchResult::group).toList();
  }

  @Test
  void theSettingsAndTheirDefaultsAreThoseOfTheCode() throws IOException {
    assertThat(page("settings").lines().filter(line -> line.startsWith("| `")))
        .map(row -> row.replaceFirst("^\\| `(.+?)` \\| `?(.+?)`? \\| \\S.*", "$1=$2"))
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(Setting.values()).map(each -> each.key() + "=" + each.fallback()).toList());
  }

  @Test
  void theCommandsPageHasARowForEveryCommandAndNoOther() throws IOException {
    assertThat(find("^\\| `(entente( [a-z]+)+)", page("cli")))
        .map(row -> row.group(1))
        .containsExactlyInAnyOrderElementsOf(
            commands.keySet().stream()
                .filter(name -> commands.get(name).subcommands().isEmpty())
                .toList());
  }

  @Test
  void theCommandsPageNamesEveryFlagThatIsNoSetting() throws IOException {
    List<String> named = new ArrayList<>(flags(page("cli")));
    Stream.of(Setting.values()).forEach(each -> named.add("--" + each.key()));
    commands.forEach(
        (name, command) ->
            assertThat(command.options())
                .as(name)
                .map(each -> each.longestName())
                .isSubsetOf(named));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "alerts",
        "cli",
        "console",
        "http",
        "monitoring",
        "runbook",
        "security",
        "server",
        "settings"
      })
  void aPageNamesNoCommandOrFlagThatDoesNotExist(String name) throws IOException {
    assertThat(flags(page(name)))
        .isSubsetOf(
            commands.values().stream()
                .flatMap(each -> each.optionsMap().keySet().stream())
                .toList());
    List<MatchResult> uses =
        find("(?:^|`|bin/|: )entente((?: [a-z]+(?![\\w.-]))*)( [^`#\\n]*)?", page(name));
    assertThat(uses).isNotEmpty();
    for (MatchResult use : uses) {
      CommandSpec command = commands.get("entente");
      for (String word : use.group(1).strip().split(" ", -1)) {
        if (!word.isEmpty() && !command.subcommands().isEmpty()) {
          assertThat(command.subcommands()).as(use.group()).containsKey(word);
          command = command.subcommands().get(word).getCommandSpec();
        }
      }
      assertThat(flags(use.group())).as(use.group()).isSubsetOf(command.optionsMap().keySet());
    }
  }
}
