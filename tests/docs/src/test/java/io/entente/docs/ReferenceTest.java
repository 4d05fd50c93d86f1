package io.entente.docs;

import static org.assertj.core.api.Assertions.assertThat;

import io.entente.coordinator.internal.api.http.Problem;
import io.entente.coordinator.internal.monitor.AlertRule;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.Reason;
import io.entente.protocol.internal.RefusedException;
import io.entente.sdk.idempotence.IdempotenceException;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;

/** The reference names all that the code has, and nothing else. */
class ReferenceTest {
  private static final Pattern GENERATED =
      Pattern.compile("(?s)(<!-- generated: (\\w+) -->\n).*?(<!-- end -->)");

  @ParameterizedTest
  @ValueSource(strings = {"settings", "commands", "http-api"})
  void theGeneratedTablesAreCurrent(String name) throws IOException {
    Path file = Page.ROOT.resolve("docs/reference/" + name + ".md");
    StringBuilder current = new StringBuilder();
    Matcher table = GENERATED.matcher(Files.readString(file));
    while (table.find()) {
      String text = table.group(1) + GeneratedTables.named(table.group(2)) + "\n" + table.group(3);
      table.appendReplacement(current, Matcher.quoteReplacement(text));
    }
    assertThat(current).as("generated tables").isNotEmpty();
    table.appendTail(current);
    if (Boolean.getBoolean("docs.record")) {
      Files.writeString(file, current);
    }
    assertThat(file).as("run tests/docs/record to write it anew").hasContent(current.toString());
  }

  @Test
  void everyAnnotationHasItsAttributesAndTheirDefaults() throws Exception {
    List<String> headings = new ArrayList<>();
    for (Resource file :
        new PathMatchingResourcePatternResolver()
            .getResources("classpath*:io/entente/spring/*.class")) {
      Class<?> type =
          Class.forName("io.entente.spring." + file.getFilename().replace(".class", ""));
      if (type.isAnnotation() && !type.isMemberClass()) {
        String heading = "## `@" + type.getSimpleName() + "`";
        headings.add(heading);
        assertThat(rows("reference/annotations", heading))
            .as(heading)
            .map(row -> row.get(0) + "=" + row.get(1))
            .containsExactlyInAnyOrderElementsOf(
                Stream.of(type.getDeclaredMethods())
                    .map(each -> each.getName() + "=" + defaultOf(each))
                    .toList());
      }
    }
    assertThat(lines("reference/annotations"))
        .filteredOn(line -> line.startsWith("## "))
        .containsExactlyInAnyOrderElementsOf(headings);
  }

  private static String defaultOf(Method attribute) {
    Object value = attribute.getDefaultValue();
    if (value == null) {
      return "required";
    }
    boolean empty = value.equals("") || (value instanceof Object[] values && values.length == 0);
    return empty ? "empty" : value.toString();
  }

  @Test
  void everyReasonAndIdempotenceCodeIsListed() throws IOException {
    assertListed("reference/errors", "## Reasons for a rollback", Reason.Code.values());
    assertListed("reference/errors", "## Idempotence", IdempotenceException.Code.values());
  }

  @Test
  void everyRefusalHasItsStatus() throws IOException {
    assertThat(rows("reference/errors", "## Refusals"))
        .map(row -> row.get(0) + "=" + row.get(1))
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(ErrorCode.values())
                .map(code -> code + "=" + Problem.of(new RefusedException(code, "")).status())
                .toList());
  }

  @Test
  void everyProblemTypeIsListed() throws IOException {
    assertThat(
            Stream.concat(
                rows("reference/errors", "## Refusals").stream(),
                rows("reference/errors", "### Only over HTTP").stream()))
        .map(row -> "urn:entente:problem:" + row.get(0).toLowerCase(Locale.ROOT).replace('_', '-'))
        .containsExactlyInAnyOrderElementsOf(
            GeneratedTables.openApi()
                .at("/components/schemas/ProblemType/enum")
                .valueStream()
                .map(type -> type.asText())
                .toList());
  }

  @Test
  void everyAlertIsListed() throws IOException {
    assertListed("operate/alerts", "## Rules", AlertRule.values());
  }

  /** PublicNamesTest holds that list to a real scrape, but of a single node. */
  @Test
  void everyMetricOfTheCoordinatorIsListed() throws IOException {
    List<String> recorded =
        Files.readAllLines(Page.ROOT.resolve("tests/compatibility/metrics.txt")).stream()
            .filter(line -> line.matches("entente_\\w+(?<!_max) = \\(.*"))
            .map(line -> line.replaceAll("^entente_| = .*", ""))
            .toList();
    assertThat(rows("reference/metrics", "## The coordinator's"))
        .flatMap(row -> List.of(row.get(0).replaceAll("\\{\\w+}", "").split(", ")))
        .filteredOn(name -> !name.startsWith("cluster_"))
        .containsExactlyInAnyOrderElementsOf(recorded);
  }

  private static void assertListed(String page, String heading, Object[] values)
      throws IOException {
    assertThat(rows(page, heading))
        .map(row -> row.get(0))
        .containsExactlyInAnyOrderElementsOf(Stream.of(values).map(Object::toString).toList());
  }

  /** The cells of the rows under a heading that start with code, without their backticks. */
  private static List<List<String>> rows(String page, String heading) throws IOException {
    return lines(page).stream()
        .dropWhile(line -> !line.equals(heading))
        .skip(1)
        .takeWhile(line -> !line.startsWith("#"))
        .filter(line -> line.startsWith("| `"))
        .map(line -> List.of(line.replace("`", "").substring(2).split(" \\| ")))
        .toList();
  }

  private static List<String> lines(String page) throws IOException {
    return Files.readAllLines(Page.ROOT.resolve("docs/" + page + ".md"));
  }
}
