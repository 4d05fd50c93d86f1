package io.entente.undo.internal.image;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.entente.undo.internal.schema.Column;
import io.entente.undo.internal.schema.LockNames;
import io.entente.undo.internal.schema.Row;
import io.entente.undo.internal.schema.RowReader;
import io.entente.undo.internal.schema.RowWriter;
import io.entente.undo.internal.schema.Table;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Puts back the rows of one statement, where they still are as it left them. */
final class KeyedRestorer {
  static final String NOT_TAKEN = "the database does not take it back as it was";
  private static final Pattern TIME = Pattern.compile("(?i)timestamp|datetime");

  private final RowReader rowReader;
  private final RowWriter writer;
  private final Table table;
  private final List<Column> columns;
  private final TableImages change;
  private final UndoWrites attempts;
  private final InexactRows inexactRows;
  private final UndoConflicts left;

  /** A row as it is, and as it should be. Null stands for no row. */
  private record Step(TableImages.Edit edit, @Nullable Row current, @Nullable Row wanted) {
    boolean isLike(Step other) {
      return (current == null) == (other.current == null)
          && (wanted == null) == (other.wanted == null);
    }

    RowWriter.Update update() {
      return new RowWriter.Update(requireNonNull(current), requireNonNull(wanted));
    }
  }

  /** The access reads the columns of the images. */
  KeyedRestorer(
      RowReader rowReader,
      TableImages change,
      UndoWrites attempts,
      InexactRows inexactRows,
      UndoConflicts left) {
    this.rowReader = rowReader;
    this.change = change;
    this.attempts = attempts;
    this.inexactRows = inexactRows;
    this.left = left;
    writer = new RowWriter(rowReader);
    table = rowReader.table();
    columns =
        rowReader.columns().stream().filter(column -> !column.is(Column.Trait.COMPUTED)).toList();
  }

  /** With somewhere to note them, it writes over changes from outside. */
  void run(@Nullable UndoConflicts overwritten) throws SQLException {
    Map<List<@Nullable String>, Row> now = table.byKey(rowReader.lock(likelyPresent()));
    List<Step> steps = new ArrayList<>();
    for (TableImages.Edit edit : change.edits()) {
      Row current = now.get(table.keyOf(edit.latest()));
      if (left.absorbs(id(edit), edit)) {
        continue;
      }
      boolean intact = isSame(edit.after(), current);
      if (!intact) {
        requireNonNullElse(overwritten, left)
            .changed(id(edit), LockNames.of(table, edit.latest()), edit, current);
      }
      Step step = new Step(edit, current, wanted(edit.before(), current));
      if (overwritten != null
          && current == null
          && step.wanted != null
          && change.layout().partial()) {
        fail(
            step,
            "it cannot be inserted again, since its image lacks the large values that the statement"
                + " left alone");
      } else if (intact || overwritten != null) {
        steps.add(step);
      }
    }
    Collections.reverse(steps);
    restore(steps);
  }

  /** Locking a deleted row would lock its gap, and two undos that then insert there deadlock. */
  private List<Row> likelyPresent() throws SQLException {
    List<Row> rows = new ArrayList<>();
    List<Row> deleted = new ArrayList<>();
    change.edits().forEach(edit -> (edit.after() == null ? deleted : rows).add(edit.latest()));
    rows.addAll(rowReader.of(table.key()).find(rowReader.byKeys(deleted), ""));
    return rows;
  }

  /**
   * A version goes on counting, or an entity that was read before the rollback could match it
   * again.
   */
  private @Nullable Row wanted(@Nullable Row before, @Nullable Row current) {
    Column version =
        change.layout().version() == null ? null : table.column(change.layout().version());
    if (before == null || current == null || version == null || table.key().contains(version)) {
      return before;
    }
    String reached = current.get(version);
    return reached == null || reached.equals(before.get(version))
        ? before
        : before.with(version, new BigDecimal(reached).add(BigDecimal.ONE).toPlainString());
  }

  /**
   * A row that has not gone back as it was must stay as it is, so the others are then written anew.
   */
  private void restore(List<Step> all) throws SQLException {
    List<Step> steps = all;
    Savepoint mark = attempts.mark();
    while (true) {
      List<Step> written = write(steps);
      Set<Step> wrong = verify(written);
      if (wrong.isEmpty()) {
        return;
      }
      attempts.takeBack(mark);
      wrong.forEach(step -> fail(step, NOT_TAKEN));
      steps = written.stream().filter(step -> !wrong.contains(step)).toList();
    }
  }

  private List<Step> write(List<Step> steps) throws SQLException {
    List<UndoWrites.Failure<Step>> failed = attempts.writeAll(steps, this::writeInOrder);
    List<Step> stuck = failed.stream().map(UndoWrites.Failure::item).toList();
    boolean maySwap =
        stuck.size() > 1
            && stuck.size() <= RowReader.CHUNK
            && stuck.stream().allMatch(step -> step.current != null && step.wanted != null);
    if (stuck.isEmpty()
        || (maySwap
            && attempts.attempt(
                    () -> writer.updateAtOnce(columns, stuck.stream().map(Step::update).toList()))
                == null)) {
      return steps;
    }
    failed.forEach(failure -> fail(failure.item(), failure.problem()));
    Set<Step> skipped = Set.copyOf(stuck);
    return steps.stream().filter(step -> !skipped.contains(step)).toList();
  }

  private void writeInOrder(List<Step> steps) throws SQLException {
    for (int start = 0, end = 1; start < steps.size(); end++) {
      if (end == steps.size() || !steps.get(end).isLike(steps.get(start))) {
        List<Step> alike = steps.subList(start, end);
        Step first = alike.get(0);
        if (first.current != null && first.wanted != null) {
          writer.update(columns, alike.stream().map(Step::update).toList());
        } else if (first.current != null) {
          writer.delete(alike.stream().map(step -> requireNonNull(step.current)).toList());
        } else if (first.wanted != null) {
          writer.insert(columns, alike.stream().map(step -> requireNonNull(step.wanted)).toList());
        }
        start = end;
      }
    }
  }

  /** Gives the steps whose rows are not as they should be. Only a trigger may make one differ. */
  private Set<Step> verify(List<Step> written) throws SQLException {
    List<Row> keys =
        written.stream()
            .filter(step -> step.wanted != null || table.triggered())
            .map(step -> step.edit.either())
            .toList();
    Map<List<@Nullable String>, Row> first = table.byKey(rowReader.lock(keys));
    Map<List<@Nullable String>, Row> now =
        table.triggered() && setBack(written, first) ? table.byKey(rowReader.lock(keys)) : first;
    Set<Step> wrong = new LinkedHashSet<>();
    for (Step step : written) {
      List<@Nullable String> key = table.keyOf(step.edit.either());
      Row actual = step.wanted == null && !table.triggered() ? null : now.get(key);
      if (!isSame(step.wanted, actual)
          && !isUpkeep(step.wanted, actual, step.current == null ? first.get(key) : null)) {
        wrong.add(step);
      }
    }
    if (wrong.isEmpty()) {
      noteDrift(written, now);
    }
    return wrong;
  }

  /** Sets back what a trigger has set on an insert, and returns whether there was any. */
  private boolean setBack(List<Step> written, Map<List<@Nullable String>, Row> now)
      throws SQLException {
    List<Step> again = new ArrayList<>();
    for (Step step : written) {
      Row actual = now.get(table.keyOf(step.edit.either()));
      if (step.current == null
          && step.wanted != null
          && actual != null
          && !isSame(step.wanted, actual)) {
        again.add(new Step(step.edit, actual, step.wanted));
      }
    }
    attempts.writeAll(again, this::writeInOrder);
    return !again.isEmpty();
  }

  private void noteDrift(List<Step> written, Map<List<@Nullable String>, Row> now) {
    for (Step step : written) {
      Row imaged = step.edit.before();
      Row actual = now.get(table.keyOf(step.edit.either()));
      if (imaged != null && actual != null && !isSame(imaged, actual)) {
        inexactRows.add(table, plain(imaged), actual);
      }
    }
  }

  /** The row as reading it would give it. */
  private Row plain(Row row) {
    Map<String, @Nullable String> values = new LinkedHashMap<>();
    rowReader.columns().forEach(column -> values.put(column.name(), column.plain(row.get(column))));
    return new Row(values);
  }

  /**
   * Whether a trigger has kept only times and columns of its own from going back.
   *
   * @param inserted what it made of the row on its insert, if it was deleted
   */
  private boolean isUpkeep(@Nullable Row wanted, @Nullable Row actual, @Nullable Row inserted) {
    return wanted != null
        && actual != null
        && table.triggered()
        && columns.stream()
            .filter(column -> !Objects.equals(column.plain(wanted.get(column)), actual.get(column)))
            .allMatch(
                column ->
                    table.sideEffects().mentioned().contains(column.name())
                        && (TIME.matcher(column.type()).lookingAt()
                            || !(change.set().contains(column.name())
                                || (inserted != null
                                    && !Objects.equals(
                                        column.plain(wanted.get(column)), inserted.get(column))))));
  }

  private boolean isSame(@Nullable Row one, @Nullable Row other) {
    return (one == null || other == null)
        ? Objects.equals(one, other)
        : one.get(columns).equals(other.get(columns));
  }

  private void fail(Step step, String problem) {
    left.failed(
        id(step.edit), LockNames.of(table, step.edit.latest()), problem, step.edit, step.current);
  }

  private Object id(TableImages.Edit edit) {
    return List.of(table.name(), table.keyOf(edit.latest()));
  }
}
