package io.entente.docs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** The code and the links of the README and the docs hold for the product as it is built. */
class ManualTest {
  @TestFactory
  Stream<DynamicTest> everyBlockPassesTheCheckForItsLanguage(@TempDir Path scratch)
      throws IOException {
    Map<String, List<Block>> languages = blocks().collect(Collectors.groupingBy(Block::language));
    assertThat(languages).containsKeys("java", "sh", "json", "yaml");
    return languages.keySet().stream()
        .map(
            language ->
                dynamicTest(
                    "```" + language,
                    () ->
                        assertNone(
                            BlockChecks.problems(language, languages.get(language), scratch))));
  }

  @Test
  void everyLinkLeadsSomewhere() throws IOException {
    List<String> problems = new ArrayList<>();
    for (Page page : Page.all()) {
      problems.addAll(Links.problems(page));
    }
    assertNone(problems);
  }

  @Test
  void theIndexNamesEveryPage() throws IOException {
    String index = Files.readString(Page.ROOT.resolve("docs/README.md"));
    assertThat(Page.all())
        .map(Page::name)
        .filteredOn(name -> name.matches("docs/.+/.+"))
        .isNotEmpty()
        .allSatisfy(
            name -> assertThat(index).contains("(" + name.substring("docs/".length()) + ")"));
  }

  @Test
  void everySkeletonHasAPage() throws IOException {
    List<String> needed =
        blocks()
            .filter(block -> block.language().equals("java"))
            .map(block -> JavaSource.skeletonName(block.page()))
            .toList();
    Path resources = Path.of("src/test/resources");
    try (Stream<Path> files = Files.walk(resources.resolve("pages"))) {
      assertThat(
              files.filter(Files::isRegularFile).map(file -> resources.relativize(file).toString()))
          .isSubsetOf(needed);
    }
  }

  private static Stream<Block> blocks() throws IOException {
    return Page.all().stream().flatMap(page -> page.blocks().stream());
  }

  private static void assertNone(List<String> problems) {
    assertThat(problems).withFailMessage(() -> "\n" + String.join("\n", problems)).isEmpty();
  }
}
