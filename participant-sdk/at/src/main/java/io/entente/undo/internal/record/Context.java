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
import io.entente.undo.internal.sql.Refusal;
import io.entente.undo.internal.sql.Shape;
import io.entente.undo.internal.sql.Sql;
import io.entente.undo.internal.sql.Syntax;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One order in its transactions, and the ways of running that its kinds of work share. */
record Context(Local local, Enlistment global, Order order) {
  /**
   * The end of a statement.
   *
   * @param rows those that it has written, if it could give them
   */
  record Written(Results results, @Nullable List<Row> rows) {}

  Dialect dialect() {
    return local.database.dialect();
  }

  Access access(Table table) {
    return new Access(local.connection, dialect(), table, order.timeoutSeconds());
  }

  Sql sql(Fragment... pieces) throws SQLException {
    Sql sql = new Sql();
    for (Fragment piece : pieces) {
      sql.add(piece, order.values());
    }
    return sql;
  }

  /**
   * Refuses assignments that would move a row to another key, or change the rows that refer to it.
   */
  static void check(Table table, List<Shape.Assignment> assignments) throws SQLException {
    for (Shape.Assignment assignment : assignments) {
      Column column = table.column(assignment.column());
      if (column == null) {
        throw Refusal.because(table.name() + " has no column " + Text.quote(assignment.column()));
      } else if (table.key().contains(column) && !assignment.toItself()) {
        throw Refusal.because(
            "it sets "
                + Text.quote(column.name())
                + ", which is in the primary key of "
                + table.name());
      }
      for (Table.Cascade cascade : table.cascades()) {
        if (cascade.onUpdate()
            && cascade.columns().contains(column)
            && !table.key().contains(column)) {
          throw Refusal.because(
              "a change of " + Text.quote(column.name()) + " would cascade to " + cascade.child());
        }
      }
    }
  }

  static List<String> names(Table table, List<Shape.Assignment> checked) {
    return checked.stream()
        .map(each -> requireNonNull(table.column(each.column())).name())
        .toList();
  }

  /**
   * The lock of the row that a WHERE names by its whole key, if it does. That no row matches may be
   * the work of a transaction that will be undone.
   */
  List<String> named(Table table, Map<String, Fragment> equalities) {
    Map<String, @Nullable String> key = new HashMap<>();
    for (Column column : table.key()) {
      Fragment value = equalities.get(column.name().toLowerCase(Locale.ROOT));
      key.put(column.name(), value == null ? null : value.constant(order.values()));
    }
    return key.containsValue(null) ? List.of() : List.of(LockNames.of(table, new Row(key)));
  }

  /** Runs a write that also gives what the user has asked for and, where it can, these columns. */
  Written write(Sql write, Shape shape, Fragment returning, Table table, List<Column> wanted)
      throws SQLException {
    boolean keyed =
        order.keys() != null && !(shape instanceof Shape.Modify modify && modify.deletes());
    boolean able = dialect().returnsRows(shape);
    if (!able && !returning.isEmpty()) {
      throw Refusal.because("this database has no RETURNING for it");
    }
    String keys = able && keyed && returning.isEmpty() ? keys(table) : "";
    List<Sql> list =
        Stream.of(
                returning.isEmpty() ? Sql.of(keys) : sql(returning),
                Sql.of(Row.select(wanted, "", 0)))
            .filter(part -> !part.text().isEmpty())
            .toList();
    if (!able || list.isEmpty()) {
      return new Written(plain(write, keyed), null);
    }
    return returning(dialect().returning(write, Sql.join(", ", list)), wanted, keyed);
  }

  private Written returning(Sql write, List<Column> wanted, boolean keyed) throws SQLException {
    PreparedStatement statement = scrollable(write);
    try {
      statement.setMaxRows(Access.MAX_ROWS + 1);
      execute(statement);
      ResultSet given = statement.getResultSet();
      int shown = given.getMetaData().getColumnCount() - wanted.size();
      List<Row> rows = Sql.all(given, row -> Row.read(row, shown, wanted));
      if (rows.size() > Access.MAX_ROWS) {
        throw new SQLException(
            "the statement has written more than "
                + Access.MAX_ROWS
                + " rows, which is the limit, so the local transaction has been rolled back",
            "54000");
      }
      given.beforeFirst();
      if (shown == 0) {
        statement.close();
      }
      return new Written(
          new Results(rows.size(), shown == 0 ? null : given, wanted.size(), keyed, statement),
          rows);
    } catch (SQLException | RuntimeException e) {
      statement.close();
      throw e;
    }
  }

  private Results plain(Sql write, boolean keyed) throws SQLException {
    PreparedStatement statement =
        keyed
            ? local.connection.prepareStatement(write.text(), Statement.RETURN_GENERATED_KEYS)
            : local.connection.prepareStatement(write.text());
    try {
      setUp(statement, write);
      execute(statement);
      Results results =
          new Results(
              statement.getUpdateCount(),
              keyed ? statement.getGeneratedKeys() : null,
              0,
              true,
              statement);
      if (!keyed) {
        statement.close();
      }
      return results;
    } catch (SQLException | RuntimeException e) {
      statement.close();
      throw e;
    }
  }

  /** A statement whose rows can be read here first, and by the user after that. */
  PreparedStatement scrollable(Sql sql) throws SQLException {
    PreparedStatement statement =
        local.connection.prepareStatement(
            sql.text(), ResultSet.TYPE_SCROLL_INSENSITIVE, ResultSet.CONCUR_READ_ONLY);
    try {
      setUp(statement, sql);
      return statement;
    } catch (SQLException | RuntimeException e) {
      statement.close();
      throw e;
    }
  }

  private void setUp(PreparedStatement statement, Sql sql) throws SQLException {
    sql.bind(statement);
    if (order.timeoutSeconds() > 0) {
      statement.setQueryTimeout(order.timeoutSeconds());
    }
  }

  /**
   * A statement that the database has refused has written nothing. After any other failure it may
   * have.
   */
  private void execute(PreparedStatement statement) throws SQLException {
    // On H2 the write is inside a query, and a query that fails is not rolled back.
    Savepoint mark =
        dialect().syntax().family() == Syntax.Family.H2 ? local.connection.setSavepoint() : null;
    local.setUnrecorded(true);
    try {
      statement.execute();
    } catch (SQLException e) {
      if (mark != null && !dialect().hasRolledBack(e)) {
        local.connection.rollback(mark);
      }
      local.setUnrecorded(!String.valueOf(e.getSQLState()).matches("(2|3|4|5|P0).*"));
      throw e;
    }
  }

  private String keys(Table table) throws SQLException {
    List<String> names = new ArrayList<>();
    for (Object key : requireNonNull(order.keys())) {
      Column column =
          key instanceof Integer number
              ? table.columns().stream().skip(Math.max(0, number - 1)).findFirst().orElse(null)
              : table.column(key.toString());
      if (column == null) {
        throw new SQLException(
            table.name()
                + " has no column "
                + Text.quote(key.toString())
                + " to give as a generated key",
            "42703");
      }
      names.add(column.quoted());
    }
    return names.isEmpty() ? dialect().generatedKeys(table) : String.join(", ", names);
  }

  /** Pairs the rows from before a write with those after it, and leaves out the unchanged. */
  static List<Change.Edit> edits(Table table, List<Row> before, List<Row> after) {
    Map<List<@Nullable String>, Row> unpaired = table.byKey(after);
    List<Change.Edit> edits = new ArrayList<>();
    for (Row old : before) {
      Row now = unpaired.remove(old.get(table.key()));
      if (!old.equals(now)) {
        edits.add(new Change.Edit(old, now));
      }
    }
    unpaired.values().forEach(row -> edits.add(new Change.Edit(null, row)));
    return edits;
  }

  static SQLException untraceable(Table table) {
    return new SQLException(
        "the rows that the statement has written in "
            + table.name()
            + " cannot be found by their keys, so the local transaction has been rolled back",
        "0A000");
  }
}
