package io.entente.compatibility;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * What programs may rely on, as lines of "subject: fact". Facts are worded so that an addition only
 * adds lines, and whatever a subject demands of its users begins with "requires".
 */
final class Facts {
  private static final String REQUIRES = ": requires ";

  private final SortedSet<String> lines = new TreeSet<>();

  void add(String subject, String fact) {
    lines.add((subject + ": " + fact).replace("\r", "\\r").replace("\n", "\\n").strip());
  }

  void require(String subject, String demand) {
    add(subject, "requires " + demand);
  }

  List<String> lines() {
    return List.copyOf(lines);
  }

  /** The ways in which a program that was written against the recorded lines could fail now. */
  List<String> breaks(List<String> recorded) {
    List<String> breaks = new ArrayList<>();
    recorded.stream()
        .filter(line -> !lines.contains(line))
        .forEach(line -> breaks.add("gone or changed: " + line));
    Set<String> known = recorded.stream().map(Facts::subject).collect(Collectors.toSet());
    additions(recorded).stream()
        .filter(line -> known.contains(subject(line)) && line.startsWith(subject(line) + REQUIRES))
        .forEach(line -> breaks.add("a new demand: " + line));
    return breaks;
  }

  /**
   * Fails on a break, and writes nothing then. Additions fail too, unless they are to be recorded.
   */
  void holdTo(Path file, boolean record) throws IOException {
    List<String> recorded = Files.exists(file) ? Files.readAllLines(file) : List.of();
    failOn(breaks(recorded), "breaks programs that were written against " + file.getFileName());
    if (record) {
      Files.writeString(file, String.join("\n", lines) + "\n");
    } else {
      failOn(
          additions(recorded),
          "is not in " + file.getFileName() + "; if it is to last, run tests/compatibility/record");
    }
  }

  private List<String> additions(List<String> recorded) {
    Set<String> old = Set.copyOf(recorded);
    return lines.stream().filter(line -> !old.contains(line)).toList();
  }

  private static String subject(String line) {
    return line.split(": ", 2)[0];
  }

  private static void failOn(List<String> found, String why) {
    if (!found.isEmpty()) {
      throw new AssertionError(
          "This " + why + " (see docs/compatibility.md):\n  " + String.join("\n  ", found));
    }
  }
}
