package io.entente.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.entente.protocol.internal.wire.TaggedCodec;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;

/** The recording, and the checks other than Java's, on samples. */
class FactsTest {
  private static final String API =
      """
      paths:
        /a:
          post:
            parameters: [{name: wait, in: query, schema: {type: string}}]
            requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/In"}}}}
            responses: {"200": {content: {application/json: {schema: {$ref: "#/components/schemas/Out"}}}}}
      components:
        schemas:
          In: {required: [x], properties: {x: {type: number}, y: {description: old}}}
          Out: {required: [state], properties: {state: {enum: [open, shut]}, n: {type: integer}}}
      """;

  record Line(String sku) {}

  record Order(List<Line> lines) {}

  record Renamed(@JsonProperty("items") List<Line> lines) {}

  record Demanding(List<Line> lines, String note) {}

  record Wider(List<Line> lines, @Nullable String note, int count) {}

  private static Facts facts(String... lines) {
    Facts facts = new Facts();
    Stream.of(lines).forEach(line -> facts.add(line.split(": ")[0], line.split(": ")[1]));
    return facts;
  }

  @Test
  void anAdditionFailsUntilItIsRecorded(@TempDir Path folder) throws IOException {
    Path list = folder.resolve("list.txt");
    assertThatThrownBy(() -> facts("b: is").holdTo(list, false)).hasMessageContaining("b: is");
    facts("b: is").holdTo(list, true);
    Facts more = facts("b: is", "a: requires x");
    assertThatThrownBy(() -> more.holdTo(list, false))
        .hasMessageContainingAll("a: requires x", "tests/compatibility/record");
    more.holdTo(list, true);
    more.holdTo(list, false);
    assertThat(list).hasContent("a: requires x\nb: is");
  }

  @Test
  void aBreakCannotBeRecorded(@TempDir Path folder) throws IOException {
    Path list = folder.resolve("list.txt");
    facts("a: is").holdTo(list, true);
    for (boolean record : List.of(false, true)) {
      assertThatThrownBy(() -> facts("b: is").holdTo(list, record))
          .hasMessageContaining("gone or changed: a: is");
      assertThatThrownBy(() -> facts("a: is", "a: requires x").holdTo(list, record))
          .hasMessageContaining("a new demand: a: requires x");
    }
    assertThat(list).hasContent("a: is");
  }

  private static Facts command(String word, String flag, boolean required, int parameters) {
    CommandSpec below = CommandSpec.create();
    below.addOption(OptionSpec.builder(flag).type(String.class).required(required).build());
    for (int i = 0; i < parameters; i++) {
      below.addPositional(PositionalParamSpec.builder().index("" + i).required(true).build());
    }
    return CommandFacts.of(
        new CommandLine(CommandSpec.create().name("e").addSubcommand(word, below)));
  }

  @Test
  void aCommandsBreaksAreNamed() {
    List<String> before = command("show", "--to", false, 1).lines();
    assertThat(command("show", "--to", false, 1).breaks(before)).isEmpty();
    assertThat(command("get", "--to", false, 1).breaks(before))
        .contains("gone or changed: e show: is a command");
    assertThat(command("show", "--at", false, 1).breaks(before))
        .containsExactly("gone or changed: e show: takes --to, of arity 1");
    assertThat(command("show", "--to", true, 2).breaks(before))
        .containsExactly(
            "a new demand: e show: requires --to", "a new demand: e show: requires parameter 2");
  }

  private static List<String> breaksOfApi(String old, String now) throws IOException {
    assertThat(API).contains(old);
    YAMLMapper yaml = new YAMLMapper();
    return HttpFacts.of(yaml.readTree(API.replace(old, now)))
        .breaks(HttpFacts.of(yaml.readTree(API)).lines());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          post: | put: | POST /a: is the operation
          name: wait | name: delay | POST /a query wait: is string
          in: query | in: query, required: true | POST /a: requires query wait
          requestBody: { | requestBody: {required: true, | POST /a: requires a body
          "200" | "201" | POST /a 200: is a response
          [x] | [x, y] | sent In: requires the field y
          }, y: | }, z: | sent In.y: is a value
          type: number | type: number, maximum: 9 | sent In.x: requires maximum 9
          [state] | [] | answered Out: always has the field state
          open, shut | open | answered Out.state: may be "shut"
          type: integer | type: [integer, "null"] | answered Out.n: is integer
          """)
  void aRoutesBreakIsNamed(String old, String now, String named) throws IOException {
    assertThat(breaksOfApi(old, now)).anyMatch(line -> line.contains(named));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "[state] | [state, n]",
        "shut | shut, ajar",
        "old | new",
        "}, y: | }, z: {required: [a]}, y:"
      })
  void aRoutesAdditionIsNoBreak(String old, String now) throws IOException {
    assertThat(breaksOfApi(old, now)).isEmpty();
  }

  private static Facts message(int tag, Class<?> type) {
    Facts facts = new Facts();
    RecordFacts.add(facts, "message", new TaggedCodec<Object>(Map.of(tag, type)));
    return facts;
  }

  @Test
  void aMessagesBreaksAreNamed() {
    List<String> before = message(1, Order.class).lines();
    assertThat(message(1, Wider.class).breaks(before)).isEmpty();
    assertThat(message(2, Order.class).breaks(before))
        .contains("gone or changed: message 1: is a map");
    assertThat(message(1, Renamed.class).breaks(before))
        .contains("gone or changed: message 1.lines[].sku: is string");
    assertThat(message(1, Demanding.class).breaks(before))
        .containsExactly("a new demand: message 1: requires note");
  }

  @Test
  void propertiesAndMetricsBecomeLines() throws IOException {
    Facts facts = new Facts();
    NameFacts.addProperties(
        facts,
        new YAMLMapper().readTree("properties: [{name: entente.a, type: int, defaultValue: 1}]"));
    NameFacts.addScrape(
        facts, "# TYPE entente_b gauge\nentente_b{c=\"x\",d=\"y\"} 1\njvm_e{f=\"z\"} 2\n");
    assertThat(facts.lines())
        .containsExactly(
            "entente.a: defaults to 1",
            "entente.a: is a int",
            "entente_b: has the label c",
            "entente_b: has the label d",
            "entente_b: is a gauge");
  }
}
