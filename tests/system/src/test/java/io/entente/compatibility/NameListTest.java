package io.entente.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NameListTest {
  @TempDir Path folder;
  private final NameList names = new NameList();

  @Test
  void whatIsGoneFailsAndIsNotRecorded() throws IOException {
    Path file = Files.writeString(folder.resolve("list"), "backup\nserve = --bind --port\n");
    names.add("serve", "--bind", "--listen");

    assertThatThrownBy(() -> names.holdTo(file, true))
        .hasMessageContainingAll("gone from list", "backup", "serve = --port");
    assertThat(file).hasContent("backup\nserve = --bind --port");
  }

  @Test
  void whatIsNewFailsUntilItIsRecorded() throws IOException {
    Path file = Files.writeString(folder.resolve("list"), "serve = --port\n");
    names.add("serve", "--port", "--bind");
    names.add("backup");

    assertThatThrownBy(() -> names.holdTo(file, false))
        .hasMessageContainingAll("not in list", "backup", "serve = --bind");
    names.holdTo(file, true);
    names.holdTo(file, false);
    assertThat(file).hasContent("backup\nserve = --bind --port");
  }
}
