package io.entente.coordinator.internal.api.cli.commands;

import io.entente.coordinator.internal.api.access.TokenFile;
import io.entente.coordinator.internal.api.cli.ConnectionOptions;
import io.entente.coordinator.internal.api.cli.SettingsFile;
import io.entente.coordinator.internal.api.cli.Subcommand;
import io.entente.coordinator.internal.api.cli.Terminal;
import io.entente.coordinator.internal.settings.Setting;
import io.entente.coordinator.internal.settings.SettingValues;
import io.entente.coordinator.internal.transaction.state.Principal;
import io.entente.protocol.internal.Names;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.Url;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code entente token}. It edits the token file, which a running server follows. */
@Command(
    name = "token",
    description = "Makes, lists and revokes tokens. A running coordinator notices the change.")
public final class TokenCommand extends Subcommand {

  /** Where the token file is, found as the server finds it. */
  static final class Place {
    @Option(
        names = "--tokens",
        order = 90,
        paramLabel = "FILE",
        description = "The token file. Default: ENTENTE_TOKENS, or the one that --config names.")
    @Nullable Path file;

    @Option(
        names = "--config",
        order = 91,
        paramLabel = "FILE",
        description = "The server's settings. Default: ENTENTE_CONFIG")
    @Nullable Path config;
  }

  public TokenCommand(Map<String, String> environment, Terminal terminal) {
    super(environment, terminal);
  }

  @Command(name = "create", description = "Prints a new token, which cannot be shown again.")
  void create(
      @Mixin Place place,
      @Parameters(paramLabel = "NAME", description = "The token's name, which the history shows.")
          String name,
      @Option(
              names = "--role",
              paramLabel = "ROLE[=PATTERN]",
              split = ",",
              required = true,
              description =
                  "caller, participant, viewer or operator. With a pattern, which is a name or a"
                      + " prefix and *, for those resources alone. Repeatable.")
          List<String> roles) {
    Map<Principal.Role, List<String>> grants = new EnumMap<>(Principal.Role.class);
    for (String grant : roles) {
      String[] parts = grant.split("=", 2);
      grants
          .computeIfAbsent(role(parts[0].strip()), role -> new ArrayList<>())
          .add(parts.length == 2 ? pattern(parts[1]) : "*");
    }
    terminal.line(file(place).create(name, grants, Instant.now()));
  }

  @Command(name = "list", description = "Lists the tokens' names and roles.")
  void list(@Mixin Place place) {
    terminal.table(
        Terminal.row("NAME", "CREATED", "ROLES"),
        file(place).read(),
        token ->
            Terminal.row(
                token.name(),
                token.createdAt(),
                token.roles().entrySet().stream()
                    .map(role -> role.getKey() + " of " + String.join(", ", role.getValue()))
                    .collect(Collectors.joining("; "))));
  }

  @Command(name = "revoke", description = "Revokes a token. That takes effect within a second.")
  void revoke(
      @Mixin Place place,
      @Parameters(paramLabel = "NAME", description = "As \"entente token list\" shows it.")
          String name) {
    file(place).revoke(name);
    terminal.line("Revoked " + name);
  }

  private static Principal.Role role(String name) {
    return Arrays.stream(Principal.Role.values())
        .filter(role -> role.name().equalsIgnoreCase(name))
        .findAny()
        .orElseThrow(
            () ->
                RefusedException.invalid(
                    "role "
                        + Text.quote(name)
                        + " is not one of "
                        + Arrays.toString(Principal.Role.values())));
  }

  /**
   * A URL is spelled as the engine spells it, so that a prefix never ends inside a host or a port.
   */
  private static String pattern(String given) {
    String text = given.strip();
    String star = text.endsWith("*") ? "*" : "";
    String stem = text.substring(0, text.length() - star.length());
    if (stem.contains("*")) {
      throw RefusedException.invalid(
          "pattern " + Text.quote(text) + " may have a * only at its end");
    } else if (!star.isEmpty() && stem.matches("[^/]*//[^/]*")) {
      throw RefusedException.invalid(
          "in pattern " + Text.quote(text) + " the * must come after the host, the port and a /");
    } else if (stem.contains("/")) {
      Url url = Url.parse(stem);
      return url.origin() + url.path() + star;
    }
    return text.equals("*") ? text : Names.check("pattern", stem, Names.LONGEST) + star;
  }

  private TokenFile file(Place place) {
    String named = ConnectionOptions.pick(place.file, environment, Setting.TOKENS.variable());
    String config = ConnectionOptions.pick(place.config, environment, "ENTENTE_CONFIG");
    SettingValues values = new SettingValues();
    if (named == null && config != null) {
      SettingsFile.read(Path.of(config), values);
    }
    Path path = named == null ? values.path(Setting.TOKENS) : Path.of(named);
    if (path == null) {
      throw RefusedException.invalid(
          "name the token file with --tokens FILE, and give the server the same");
    }
    return new TokenFile(path);
  }
}
