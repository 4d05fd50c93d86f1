package io.entente.docs;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.entente.coordinator.internal.server.launch.CliParsers;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine;

/**
 * Holds each command against the command line's model, the API's routes or the checkout's scripts.
 */
final class ShellBlocks {
  /** Other people's programs, whose arguments are taken on trust. */
  private static final Set<String> OTHERS =
      Set.of(".", "cd", "export", "git", "java", "mkdir", "mvn", "node", "source", "tar");

  private static final Pattern URL = Pattern.compile("(?:https?://)?[\\w.-]+:(\\d+)(/[^?]*).*");

  private final CommandLine entente = CliParsers.commandLine();
  private final JsonNode routes;

  ShellBlocks() throws IOException {
    routes = GeneratedTables.openApi().get("paths");
  }

  List<String> problems(List<Block> blocks) {
    List<String> problems = new ArrayList<>();
    for (Block block : blocks) {
      for (ShellCommand command : ShellCommand.allIn(block)) {
        try {
          check(command);
        } catch (IOException | CommandLine.ParameterException | AssertionError e) {
          problems.add(command.place() + ": " + e.getMessage());
        }
      }
    }
    return problems;
  }

  private void check(ShellCommand command) throws IOException {
    String program = command.program();
    assertThat(command.words()).as("a command is given whole").doesNotContain("...", "…");
    if (program.equals("entente") || program.endsWith("bin/entente")) {
      entente.parseArgs(command.arguments().toArray(String[]::new));
    } else if (program.equals("curl")) {
      checkRequest(command.arguments());
    } else if (program.indexOf('/') > 0) {
      assertThat(Files.isExecutable(Page.ROOT.resolve(program)))
          .withFailMessage("there is no script %s", program)
          .isTrue();
    } else {
      assertThat(OTHERS).withFailMessage("no check for the program %s", program).contains(program);
    }
  }

  private void checkRequest(List<String> arguments) throws IOException {
    String body = option(arguments, "-d", "--data", "--data-binary", "--json");
    if (!body.isEmpty() && !body.startsWith("@")) {
      new ObjectMapper().readTree(body);
    }
    String given = option(arguments, "-X", "--request").toLowerCase(Locale.ROOT);
    String method = given.isEmpty() ? body.isEmpty() ? "get" : "post" : given;
    List<Matcher> urls = arguments.stream().map(URL::matcher).filter(Matcher::matches).toList();
    assertThat(urls).withFailMessage("curl has no URL with a port and a path").isNotEmpty();
    // Other ports are the examples' own, which TerminalTest calls.
    for (String path :
        urls.stream()
            .filter(url -> url.group(1).equals("7441"))
            .map(url -> url.group(2))
            .toList()) {
      assertThat(routes.properties())
          .withFailMessage("openapi.yaml has no route for %s %s", method, path)
          .anyMatch(
              route ->
                  path.matches(route.getKey().replaceAll("\\{\\w+}", "[^/]+"))
                      && route.getValue().has(method));
    }
  }

  private static String option(List<String> arguments, String... names) {
    for (int i = 1; i < arguments.size(); i++) {
      if (List.of(names).contains(arguments.get(i - 1))) {
        return arguments.get(i);
      }
    }
    return "";
  }
}
