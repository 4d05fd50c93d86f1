package io.entente.undo.internal.image;

import static java.util.Objects.requireNonNullElse;

import io.entente.protocol.internal.Text;
import io.entente.undo.internal.schema.Access;
import io.entente.undo.internal.schema.Column;
import io.entente.undo.internal.schema.Form;
import io.entente.undo.internal.schema.LockNames;
import io.entente.undo.internal.schema.Row;
import io.entente.undo.internal.schema.Table;
import io.entente.undo.internal.sql.Syntax;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Puts back the rows of one statement, where they still are as it left them. */
final class Restoration {
  /**
   * The classes of SQLSTATE in which the data is at fault: bad values, constraints, and a trigger's
   * no.
   */
  private static final Pattern REFUSED = Pattern.compile("(22|23|44|45|P0).*");

  private static final Pattern TIME = Pattern.compile("(?i)timestamp|datetime");

  private final Access access;
  private final Table table;
  private final Change change;
  private final Drift drift;
  private final Conflicts left;

  /** The stored columns that the table had then, and still has. */
  private final List<Column> columns;

  /** Returns what is in its way, or null. */
  private interface Write {
    @Nullable String run() throws SQLException;
  }

  private record Step(Change.Edit edit, @Nullable Row current) {}

  Restoration(Access access, Change change, Drift drift, Conflicts left) throws SQLException {
    this.access = access;
    this.change = change;
    this.drift = drift;
    this.left = left;
    table = access.table();
    Map<String, Form> then =
        change.layout().columns().stream()
            .collect(Collectors.toMap(Change.Heading::name, Change.Heading::form));
    columns =
        table.columns().stream()
            .filter(column -> then.containsKey(column.name()) && !column.is(Column.Trait.COMPUTED))
            .toList();
    for (Column column : Stream.concat(columns.stream(), table.key().stream()).toList()) {
      if (then.get(column.name()) != column.form()) {
        throw new SQLException(
            "column "
                + Text.quote(column.name())
                + " of "
                + table.name()
                + " has another type, or is new in its key, so the images do not fit");
      }
    }
  }

  /** With somewhere to note them, it writes over changes from outside. */
  void run(@Nullable Conflicts overwritten) throws SQLException {
    Map<List<@Nullable String>, Row> now = read(change.edits());
    List<Step> steps = new ArrayList<>();
    for (Change.Edit edit : change.edits()) {
      Row current = now.get(edit.either().get(table.key()));
      if (left.absorbs(id(edit), edit)) {
        continue;
      }
      boolean intact = isSame(edit.after(), current);
      if (!intact) {
        requireNonNullElse(overwritten, left)
            .changed(id(edit), LockNames.of(table, edit.either()), edit, current);
      }
      if (intact || overwritten != null) {
        steps.add(new Step(edit, current));
      }
    }
    verify(writeTogether(steps) ? steps : writeAll(steps));
  }

  /**
   * PostgreSQL checks foreign keys once a statement has ended, so there may be no order for single
   * rows.
   */
  private boolean writeTogether(List<Step> steps) throws SQLException {
    if (steps.size() < 2 || access.dialect().syntax().family() != Syntax.Family.POSTGRESQL) {
      return false;
    }
    List<Row> rows = steps.stream().map(step -> step.edit.either()).toList();
    boolean inserts =
        steps.stream().allMatch(step -> step.current == null && step.edit.before() != null);
    boolean deletes =
        steps.stream().allMatch(step -> step.current != null && step.edit.before() == null);
    return (inserts || deletes) && attempt(() -> inserts ? insert(rows) : delete(rows)) == null;
  }

  private @Nullable String insert(List<Row> rows) throws SQLException {
    access.insert(columns, rows);
    return null;
  }

  private @Nullable String delete(List<Row> rows) throws SQLException {
    Table.Name child = access.delete(rows);
    return child == null ? null : "deleting it would change rows of " + child + " that refer to it";
  }

  /** A constraint may need the rows in an order of its own, so those that fail are tried again. */
  private List<Step> writeAll(List<Step> steps) throws SQLException {
    List<Step> written = new ArrayList<>();
    List<Step> due = steps;
    List<String> problems = new ArrayList<>();
    for (int before = -1; written.size() > before && !due.isEmpty(); ) {
      before = written.size();
      List<Step> failed = new ArrayList<>();
      problems.clear();
      for (int i = due.size() - 1; i >= 0; i--) {
        Step step = due.get(i);
        String problem = attempt(() -> write(step.edit.before(), step.current));
        (problem == null ? written : failed).add(due.get(i));
        if (problem != null) {
          problems.add(problem);
        }
      }
      due = failed;
    }
    for (int i = 0; i < due.size(); i++) {
      fail(due.get(i), problems.get(i));
    }
    return written;
  }

  private @Nullable String attempt(Write write) throws SQLException {
    Savepoint mark = access.connection().setSavepoint();
    String problem;
    try {
      problem = write.run();
    } catch (SQLException e) {
      if (!REFUSED.matcher(String.valueOf(e.getSQLState())).matches()) {
        throw e;
      }
      access.connection().rollback(mark);
      problem = "the database refuses it: " + Text.cause(e);
    }
    access.connection().releaseSavepoint(mark);
    return problem;
  }

  private @Nullable String write(@Nullable Row wanted, @Nullable Row current) throws SQLException {
    if (wanted == null) {
      return current == null ? null : delete(List.of(current));
    } else if (current == null) {
      return insert(List.of(wanted));
    } else {
      access.update(
          columns.stream()
              .filter(
                  column ->
                      column.is(Column.Trait.ON_UPDATE)
                          || !Objects.equals(wanted.get(column), current.get(column)))
              .toList(),
          wanted);
    }
    return null;
  }

  /** Only a trigger may make a restored row differ. What one has set on an insert is set back. */
  private void verify(List<Step> written) throws SQLException {
    List<Change.Edit> edits = written.stream().map(Step::edit).toList();
    Map<List<@Nullable String>, Row> first = read(edits);
    for (Step step : table.triggered() ? written : List.<Step>of()) {
      Row actual = first.get(step.edit.either().get(table.key()));
      if (step.current == null && actual != null && !isSame(step.edit.before(), actual)) {
        attempt(() -> write(step.edit.before(), actual));
      }
    }
    Map<List<@Nullable String>, Row> now = table.triggered() ? read(edits) : first;
    for (Step step : written) {
      List<@Nullable String> key = step.edit.either().get(table.key());
      Row wanted = step.edit.before();
      Row actual = now.get(key);
      if (isSame(wanted, actual)) {
        continue;
      }
      if (wanted != null
          && actual != null
          && isUpkeep(wanted, actual, step.current == null ? first.get(key) : null)) {
        drift.add(table.name(), wanted, actual);
      } else {
        fail(step, "the database does not take it back as it was");
      }
    }
  }

  /**
   * Whether a trigger has kept only times and columns of its own from going back.
   *
   * @param inserted what it made of the row on its insert, if it was deleted
   */
  private boolean isUpkeep(Row wanted, Row actual, @Nullable Row inserted) {
    return table.triggered()
        && columns.stream()
            .filter(column -> !Objects.equals(wanted.get(column), actual.get(column)))
            .allMatch(
                column ->
                    TIME.matcher(column.type()).lookingAt()
                        || !(change.set().contains(column.name())
                            || (inserted != null
                                && !Objects.equals(wanted.get(column), inserted.get(column)))));
  }

  private Map<List<@Nullable String>, Row> read(List<Change.Edit> edits) throws SQLException {
    return table.byKey(access.lock(edits.stream().map(Change.Edit::either).toList()));
  }

  private boolean isSame(@Nullable Row one, @Nullable Row other) {
    return (one == null || other == null)
        ? Objects.equals(one, other)
        : one.get(columns).equals(other.get(columns));
  }

  private void fail(Step step, String problem) {
    left.failed(
        id(step.edit), LockNames.of(table, step.edit.either()), problem, step.edit, step.current);
  }

  private Object id(Change.Edit edit) {
    return List.of(table.name(), edit.either().get(table.key()));
  }
}
