package io.entente.undo.internal.record.local;

import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The savepoints of one local transaction, oldest first. */
public final class Savepoints {
  private final List<Mark> marks = new ArrayList<>(0);

  /**
   * A savepoint.
   *
   * @param handle null if SQL has set it
   * @param kept how many changes came before it
   */
  public record Mark(@Nullable Savepoint handle, @Nullable String name, int kept) {}

  /**
   * The database goes by the name, so an earlier savepoint with the same one no longer means what
   * it did.
   */
  void add(Mark mark) {
    marks.removeIf(earlier -> mark.name != null && mark.name.equalsIgnoreCase(earlier.name));
    marks.add(mark);
  }

  @SuppressWarnings("ReferenceEquality") // A driver's own equality may go by the name.
  @Nullable Mark find(Savepoint handle) {
    return marks.stream().filter(mark -> mark.handle == handle).findAny().orElse(null);
  }

  public @Nullable Mark find(String name, boolean ignoresCase) {
    return marks.stream()
        .filter(mark -> ignoresCase ? name.equalsIgnoreCase(mark.name) : name.equals(mark.name))
        .findAny()
        .orElse(null);
  }

  void removeLater(Mark mark) {
    marks.subList(marks.indexOf(mark) + 1, marks.size()).clear();
  }

  /** A release takes the later ones along. */
  public void release(@Nullable Mark mark) {
    if (mark != null) {
      marks.subList(marks.indexOf(mark), marks.size()).clear();
    }
  }

  void clear() {
    marks.clear();
  }
}
