package io.entente.undo.internal.record.statement;

import static java.util.Objects.requireNonNull;

import io.entente.protocol.internal.Text;
import io.entente.sdk.internal.undo.Enlistment;
import io.entente.undo.internal.image.TableImages;
import io.entente.undo.internal.record.local.ContentionException;
import io.entente.undo.internal.record.local.RecordedTransaction;
import io.entente.undo.internal.record.local.ResolvedTables;
import io.entente.undo.internal.schema.Column;
import io.entente.undo.internal.schema.LockNames;
import io.entente.undo.internal.schema.Row;
import io.entente.undo.internal.schema.RowReader;
import io.entente.undo.internal.schema.Table;
import io.entente.undo.internal.schema.UndoDialect;
import io.entente.undo.internal.sql.SqlBuilder;
import io.entente.undo.internal.sql.SqlFragment;
import io.entente.undo.internal.sql.SqlParser;
import io.entente.undo.internal.sql.SqlRefusals;
import io.entente.undo.internal.sql.SqlSyntax;
import io.entente.undo.internal.sql.StatementShape;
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
public record StatementContext(
    RecordedTransaction local,
    @Nullable Enlistment enlistment,
    StatementRequest request,
    SqlParser.Parsed parsed) {
  public Enlistment global() {
    return requireNonNull(enlistment);
  }

  /** The same for one part of the statement. */
  public StatementContext about(StatementShape part, SqlFragment text) {
    return new StatementContext(
        local,
        enlistment,
        request,
        new SqlParser.Parsed(
            part, text, parsed.calls(), parsed.mentions(), parsed.assignsVariables()));
  }

  public ResolvedTables tables() {
    return local.tables;
  }

  public UndoDialect dialect() {
    return local.database.dialect();
  }

  public boolean isOn(SqlSyntax.Family family) {
    return dialect().syntax().family() == family;
  }

  public RowReader access(Table table, List<Column> columns) {
    return new RowReader(local.connection, dialect(), table, columns, request.timeoutSeconds());
  }

  public SqlBuilder sql(SqlFragment... pieces) throws SQLException {
    SqlBuilder sql = new SqlBuilder();
    for (SqlFragment piece : pieces) {
      sql.add(piece, request.values());
    }
    return sql;
  }

  /** A part of a write, so that by itself it reads the rows that it would read in the write. */
  public SqlBuilder current(StatementShape.Query query) throws SQLException {
    return sql(
        query.current().equals(query.plain()) || local.readsCommitted()
            ? query.plain()
            : query.current());
  }

  public @Nullable String constant(StatementShape.@Nullable Value value) {
    return value == null ? null : value.text().constant(request.values());
  }

  /** Whether working a value out once more gives the same, and has no effect. */
  public boolean isRepeatable(StatementShape.Value value) {
    return value.repeatable() && !local.database.writers().hasFunctionAmong(value.names());
  }

  /** The same, but for the time. */
  public boolean isSteady(StatementShape.Value value) {
    return value.steady() && !local.database.writers().hasFunctionAmong(value.names());
  }

  /** The columns that are set. Refuses a default that writes. */
  public static List<Column> columns(Table table, List<StatementShape.Assignment> assignments)
      throws SQLException {
    List<Column> columns = new ArrayList<>();
    for (StatementShape.Assignment assignment : assignments) {
      Column column = table.require(assignment.column());
      if (assignment.value() != null && assignment.value().is("DEFAULT")) {
        requireHarmlessDefault(table, column);
      }
      columns.add(column);
    }
    return columns;
  }

  public static void requireHarmlessDefault(Table table, Column column) throws SQLException {
    if (table.sideEffects().writingDefaults().contains(column.name())) {
      throw SqlRefusals.because(
          "the default of "
              + Text.quote(column.name())
              + " in "
              + table.name()
              + " calls a function that may write rows; see JdbcUndoLog.trusting");
    }
  }

  /** The key that a WHERE names whole, if it does. */
  public @Nullable Row named(Table table, Map<String, SqlFragment> equalities) {
    Map<String, @Nullable String> key = new HashMap<>();
    for (Column column : table.key()) {
      SqlFragment value = equalities.get(column.name().toLowerCase(Locale.ROOT));
      key.put(column.name(), value == null ? null : value.constant(request.values()));
    }
    return key.containsValue(null) ? null : new Row(key);
  }

  /**
   * The locks of the rows that have been found, or else of the one that a WHERE names. That no row
   * matches may be the work of a transaction that will be undone.
   */
  public List<String> locksOrNamed(
      List<String> found, Table table, Map<String, SqlFragment> equalities) {
    Row key = found.isEmpty() ? named(table, equalities) : null;
    return key == null ? found : List.of(LockNames.of(table, key));
  }

  public static List<String> locks(Table table, List<Row> rows) {
    return rows.stream().map(row -> LockNames.of(table, row)).toList();
  }

  /** A statement whose rows can be read here first, and by the user after that. */
  public PreparedStatement scrollable(SqlBuilder sql) throws SQLException {
    return setUp(
        local.connection.prepareStatement(
            sql.text(), ResultSet.TYPE_SCROLL_INSENSITIVE, ResultSet.CONCUR_READ_ONLY),
        sql);
  }

  /** Gives a statement its values and its time limit, or else closes it. */
  public PreparedStatement setUp(PreparedStatement statement, SqlBuilder sql) throws SQLException {
    try {
      sql.bind(statement);
      if (request.timeoutSeconds() > 0) {
        statement.setQueryTimeout(request.timeoutSeconds());
      }
      return statement;
    } catch (SQLException | RuntimeException e) {
      statement.close();
      throw e;
    }
  }

  /** Each takes the last one's place, except on PostgreSQL, where it must be released. */
  public Savepoint mark() throws SQLException {
    return local.connection.setSavepoint("entente_statement");
  }

  /** Takes a write back, which has not been recorded. */
  public void takeBack(Savepoint mark, WriteResult written) throws SQLException {
    written.results().statement().close();
    if (parsed.assignsVariables()) {
      throw new ContentionException("it has assigned a variable, and so cannot run again", null);
    }
    local.connection.rollback(mark);
    local.setUnrecorded(false);
  }

  /** Pairs the rows from before a write with those after it, and leaves out the unchanged. */
  public static List<TableImages.Edit> edits(Table table, List<Row> before, List<Row> after) {
    List<TableImages.Edit> edits = new ArrayList<>();
    if (table.keyless()) {
      table.without(before, after).forEach(row -> edits.add(new TableImages.Edit(row, null)));
      table.without(after, before).forEach(row -> edits.add(new TableImages.Edit(null, row)));
      return edits;
    }
    Map<List<@Nullable String>, Row> unpaired = table.byKey(after);
    for (Row old : before) {
      addIfChanged(old, unpaired.remove(table.keyOf(old)), edits);
    }
    unpaired.values().forEach(row -> edits.add(new TableImages.Edit(null, row)));
    return edits;
  }

  /** Two JSON values with one text may differ in their types, so a typed one counts as changed. */
  public static void addIfChanged(Row before, @Nullable Row after, List<TableImages.Edit> edits) {
    if (!before.equals(after)) {
      edits.add(new TableImages.Edit(before, after));
    }
  }

  public static SQLException untraceable(Table table) {
    return new SQLException(
        "the rows that the statement has written in "
            + table.name()
            + " cannot be found by their keys, so the local transaction has been rolled back",
        "0A000");
  }

  public static ContentionException raced(Table table) {
    return new ContentionException(
        "rows of " + table.name() + " have appeared while the statement ran", List.of());
  }
}
