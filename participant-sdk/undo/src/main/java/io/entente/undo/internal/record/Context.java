package io.entente.undo.internal.record;

import static java.util.Objects.requireNonNull;

import io.entente.protocol.internal.Text;
import io.entente.sdk.internal.undo.Enlistment;
import io.entente.undo.internal.image.Change;
import io.entente.undo.internal.schema.Access;
import io.entente.undo.internal.schema.Column;
import io.entente.undo.internal.schema.Dialect;
import io.entente.undo.internal.schema.LockNames;
import io.entente.undo.internal.schema.Row;
import io.entente.undo.internal.schema.Table;
import io.entente.undo.internal.sql.Fragment;
import io.entente.undo.internal.sql.Parser;
import io.entente.undo.internal.sql.Refusal;
import io.entente.undo.internal.sql.Shape;
import io.entente.undo.internal.sql.Sql;
import io.entente.undo.internal.sql.Syntax;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One statement in its transactions, and what its kinds of work share.
 *
 * @param enlistment null if the statement is only checked
 */
record Context(Local local, @Nullable Enlistment enlistment, Order order, Parser.Parsed parsed) {
  Enlistment global() {
    return requireNonNull(enlistment);
  }

  /** The same for one part of the statement. */
  Context about(Shape part, Fragment text) {
    return new Context(
        local,
        enlistment,
        order,
        new Parser.Parsed(
            part, text, parsed.calls(), parsed.mentions(), parsed.assignsVariables()));
  }

  LocalTables tables() {
    return local.tables;
  }

  Dialect dialect() {
    return local.database.dialect();
  }

  boolean isOn(Syntax.Family family) {
    return dialect().syntax().family() == family;
  }

  Access access(Table table, List<Column> columns) {
    return new Access(local.connection, dialect(), table, columns, order.timeoutSeconds());
  }

  Sql sql(Fragment... pieces) throws SQLException {
    Sql sql = new Sql();
    for (Fragment piece : pieces) {
      sql.add(piece, order.values());
    }
    return sql;
  }

  /** A part of a write, so that by itself it reads the rows that it would read in the write. */
  Sql current(Shape.Query query) throws SQLException {
    return sql(
        query.current().equals(query.plain()) || local.readsCommitted()
            ? query.plain()
            : query.current());
  }

  @Nullable String constant(Shape.@Nullable Value value) {
    return value == null ? null : value.text().constant(order.values());
  }

  /** Whether working a value out once more gives the same, and has no effect. */
  boolean isRepeatable(Shape.Value value) {
    return value.repeatable() && !local.database.writers().hasFunctionAmong(value.names());
  }

  /** The same, but for the time. */
  boolean isSteady(Shape.Value value) {
    return value.steady() && !local.database.writers().hasFunctionAmong(value.names());
  }

  /** The columns that are set. Refuses a default that writes. */
  static List<Column> columns(Table table, List<Shape.Assignment> assignments) throws SQLException {
    List<Column> columns = new ArrayList<>();
    for (Shape.Assignment assignment : assignments) {
      Column column = table.require(assignment.column());
      if (assignment.value() != null && assignment.value().is("DEFAULT")) {
        requireHarmlessDefault(table, column);
      }
      columns.add(column);
    }
    return columns;
  }

  static void requireHarmlessDefault(Table table, Column column) throws SQLException {
    if (table.hooks().writingDefaults().contains(column.name())) {
      throw Refusal.because(
          "the default of "
              + Text.quote(column.name())
              + " in "
              + table.name()
              + " calls a function that may write rows; see JdbcUndoLog.trusting");
    }
  }

  /** The key that a WHERE names whole, if it does. */
  @Nullable Row named(Table table, Map<String, Fragment> equalities) {
    Map<String, @Nullable String> key = new HashMap<>();
    for (Column column : table.key()) {
      Fragment value = equalities.get(column.name().toLowerCase(Locale.ROOT));
      key.put(column.name(), value == null ? null : value.constant(order.values()));
    }
    return key.containsValue(null) ? null : new Row(key);
  }

  /**
   * The locks of the rows that have been found, or else of the one that a WHERE names. That no row
   * matches may be the work of a transaction that will be undone.
   */
  List<String> locksOrNamed(List<String> found, Table table, Map<String, Fragment> equalities) {
    Row key = found.isEmpty() ? named(table, equalities) : null;
    return key == null ? found : List.of(LockNames.of(table, key));
  }

  static List<String> locks(Table table, List<Row> rows) {
    return rows.stream().map(row -> LockNames.of(table, row)).toList();
  }

  /** A statement whose rows can be read here first, and by the user after that. */
  PreparedStatement scrollable(Sql sql) throws SQLException {
    return setUp(
        local.connection.prepareStatement(
            sql.text(), ResultSet.TYPE_SCROLL_INSENSITIVE, ResultSet.CONCUR_READ_ONLY),
        sql);
  }

  /** Gives a statement its values and its time limit, or else closes it. */
  PreparedStatement setUp(PreparedStatement statement, Sql sql) throws SQLException {
    try {
      sql.bind(statement);
      if (order.timeoutSeconds() > 0) {
        statement.setQueryTimeout(order.timeoutSeconds());
      }
      return statement;
    } catch (SQLException | RuntimeException e) {
      statement.close();
      throw e;
    }
  }

  /** Each takes the last one's place, except on PostgreSQL, where it must be released. */
  Savepoint mark() throws SQLException {
    return local.connection.setSavepoint("entente_statement");
  }

  /** Takes a write back, which has not been recorded. */
  void takeBack(Savepoint mark, Written written) throws SQLException {
    written.results().statement().close();
    if (parsed.assignsVariables()) {
      throw new Contention("it has assigned a variable, and so cannot run again", null);
    }
    local.connection.rollback(mark);
    local.setUnrecorded(false);
  }

  /** Pairs the rows from before a write with those after it, and leaves out the unchanged. */
  static List<Change.Edit> edits(Table table, List<Row> before, List<Row> after) {
    List<Change.Edit> edits = new ArrayList<>();
    if (table.keyless()) {
      table.without(before, after).forEach(row -> edits.add(new Change.Edit(row, null)));
      table.without(after, before).forEach(row -> edits.add(new Change.Edit(null, row)));
      return edits;
    }
    Map<List<@Nullable String>, Row> unpaired = table.byKey(after);
    for (Row old : before) {
      addIfChanged(old, unpaired.remove(table.keyOf(old)), edits);
    }
    unpaired.values().forEach(row -> edits.add(new Change.Edit(null, row)));
    return edits;
  }

  /** Two JSON values with one text may differ in their types, so a typed one counts as changed. */
  static void addIfChanged(Row before, @Nullable Row after, List<Change.Edit> edits) {
    if (!before.equals(after)) {
      edits.add(new Change.Edit(before, after));
    }
  }

  static SQLException untraceable(Table table) {
    return new SQLException(
        "the rows that the statement has written in "
            + table.name()
            + " cannot be found by their keys, so the local transaction has been rolled back",
        "0A000");
  }

  static Contention raced(Table table) {
    return new Contention(
        "rows of " + table.name() + " have appeared while the statement ran", List.of());
  }
}
