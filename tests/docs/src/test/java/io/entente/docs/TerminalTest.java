package io.entente.docs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Types in the commands of each page that shows their output, as the tutorial and guides do. */
@EnabledIfEnvironmentVariable(
    named = "TEST_SCRIPTS",
    matches = "built",
    disabledReason = "the scripts would start a build inside this one; bin/test has built for them")
class TerminalTest {
  static Stream<Named<Page>> pages() throws IOException {
    List<Page> pages =
        Page.all().stream()
            .filter(page -> page.blocks().stream().anyMatch(Block::isOutput))
            .toList();
    assertThat(pages).map(Page::name).contains("docs/start/tutorial.md");
    return pages.stream().map(page -> Named.of(page.name(), page));
  }

  @ParameterizedTest
  @MethodSource("pages")
  void theReaderSeesWhatThePageShows(Page page, @TempDir Path scratch) throws Exception {
    List<Block> blocks = page.blocks();
    try (ShellSession session = new ShellSession(scratch)) {
      if (blocks.stream().noneMatch(block -> block.text().contains("bin/entente serve"))) {
        session.run(new Block(page.name(), 1, "sh", "bin/entente serve"), "Entente is ready…");
      }
      for (int i = 0; i < blocks.size(); i++) {
        if (blocks.get(i).language().equals("sh")) {
          boolean shown = i + 1 < blocks.size() && blocks.get(i + 1).isOutput();
          session.run(blocks.get(i), shown ? blocks.get(i + 1).text() : "…");
        }
      }
    }
  }
}
