package io.entente.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * One of the lists in tests/compatibility. A line is a subject, and after " = " the names that it
 * has.
 */
final class NameList {
  private final Map<String, Set<String>> subjects = new TreeMap<>();

  void add(String subject, String... names) {
    subjects.computeIfAbsent(subject, unused -> new TreeSet<>()).addAll(List.of(names));
  }

  /**
   * Fails if the file has a name that is gone. New names fail too, unless they are to be recorded.
   */
  void holdTo(Path file, boolean record) throws IOException {
    NameList recorded = new NameList();
    for (String line : Files.readAllLines(file)) {
      String[] sides = line.split(" = ", 2);
      recorded.add(sides[0], sides.length == 1 ? new String[0] : sides[1].split(" "));
    }
    assertThat(recorded.missingFrom(this))
        .as(
            "gone from %s, which breaks programs; see docs/internals/compatibility.md",
            file.getFileName())
        .isEmpty();
    if (record) {
      Files.write(file, missingFrom(new NameList()));
    } else {
      assertThat(missingFrom(recorded))
          .as("not in %s; if it is to last, run tests/compatibility/record", file.getFileName())
          .isEmpty();
    }
  }

  private List<String> missingFrom(NameList other) {
    List<String> lines = new ArrayList<>();
    subjects.forEach(
        (subject, names) -> {
          Set<String> missing = new TreeSet<>(names);
          missing.removeAll(other.subjects.getOrDefault(subject, Set.of()));
          if (!missing.isEmpty()) {
            lines.add(subject + " = " + String.join(" ", missing));
          } else if (!other.subjects.containsKey(subject)) {
            lines.add(subject);
          }
        });
    return lines;
  }
}
