package io.entente.docs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A block marked {@code java from=NAME} must be lines of that file in examples/manual. */
final class Excerpts {
  private Excerpts() {}

  static void check(Block block) throws IOException {
    try (Stream<Path> files = Files.walk(Page.ROOT.resolve("examples/manual/src"))) {
      List<Path> sources = files.filter(file -> file.endsWith(block.source())).toList();
      assertThat(sources).as("files named %s", block.source()).hasSize(1);
      assertThat(unindented(Files.readString(sources.get(0))))
          .withFailMessage("%s does not have these lines", block.source())
          .containsSequence(unindented(block.text()));
    }
  }

  private static List<String> unindented(String text) {
    return text.lines().map(String::strip).toList();
  }
}
