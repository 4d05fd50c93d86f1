package io.entente.coordinator.internal.server.launch;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine.Model.CommandSpec;

/** The commands and flags in the manual's sentences exist. */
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

  @ParameterizedTest
  @ValueSource(
      strings = {
        "operate/alerts",
        "operate/cluster",
        "operate/install",
        "operate/monitoring",
        "operate/runbook",
        "operate/security",
        "reference/commands",
        "reference/settings",
        "start/tutorial"
      })
  void aPageNamesNoCommandOrFlagThatDoesNotExist(String name) throws IOException {
    // That one is the JVM's.
    assertThat(flags(page(name).replace("--sun-misc-unsafe-memory-access", "")))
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
