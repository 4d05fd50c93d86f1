package io.entente.undo.internal.record.insert;

import static java.util.Objects.requireNonNull;

import io.entente.undo.internal.schema.Column;
import io.entente.undo.internal.schema.Row;
import io.entente.undo.internal.schema.RowReader;
import io.entente.undo.internal.schema.Table;
import io.entente.undo.internal.sql.SqlBuilder;
import io.entente.undo.internal.sql.SqlRefusals;
import io.entente.undo.internal.sql.SqlSyntax;
import io.entente.undo.internal.sql.StatementShape;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rows that an INSERT has added, on a database that cannot say. It goes by the values of
 * one key, and by the numbers that MySQL has given out. It takes no locks, since a lock on a
 * missing row is a lock on its gap, and two of those deadlock when both then insert.
 */
final class InsertedRowFinder {
  private final ProposedRows proposal;
  private final Table table;
  private final ProposedRows.Numbering numbering;

  /** The columns by which the rows are found. Null if there are none that will do. */
  private final @Nullable List<Column> identity;

  private List<SqlBuilder> conditions = List.of();
  private List<Row> earlier = List.of();

  /** Takes the table with the key that tells its rows apart. */
  InsertedRowFinder(ProposedRows proposal, Table table) throws SQLException {
    this.proposal = proposal;
    this.table = table;
    numbering = proposal.numbering();
    identity =
        numbering == ProposedRows.Numbering.ALL
            ? List.of()
            : table.keyless() ? comparable() : key();
  }

  private List<Column> comparable() throws SQLException {
    List<Column> columns = new ArrayList<>();
    for (Column column : table.key()) {
      if (column.type().matches("(?i).*(int|char|text|binary|date|timestamp|decimal).*")
          && column.conversion().cast() != null
          && !column.is(Column.Trait.SERIAL)
          && proposal.isSure(column)
          && (proposal.isRepeatable(column)
              || (!proposal.hasQuery() && proposal.context.isOn(SqlSyntax.Family.MYSQL)))) {
        columns.add(column);
      }
    }
    return columns;
  }

  private @Nullable List<Column> key() throws SQLException {
    if (isSure(table.key())
        && (proposal.context.isOn(SqlSyntax.Family.MYSQL) || isGiven(table.key()))) {
      return table.key();
    }
    for (Table.Unique unique : new RowLookups(proposal).keys()) {
      if (unique.tellsRowsApart() && isSure(unique.columns()) && isGiven(unique.columns())) {
        return unique.columns();
      }
    }
    return proposal.context.isOn(SqlSyntax.Family.MYSQL)
            && table.key().stream().allMatch(proposal::canKnow)
        ? table.key()
        : null;
  }

  private boolean isSure(List<Column> columns) throws SQLException {
    for (Column column : columns) {
      if (!proposal.isSure(column) || !proposal.isRepeatable(column)) {
        return false;
      }
    }
    return true;
  }

  /** Whether no row has NULL in these columns. */
  private boolean isGiven(List<Column> columns) throws SQLException {
    if (proposal.hasQuery()) {
      return proposal.listed.containsAll(columns)
          && (!proposal.context.isOn(SqlSyntax.Family.MYSQL)
              || columns.stream().noneMatch(column -> column.is(Column.Trait.NULLABLE)));
    }
    return allCells(columns, (column, cell) -> true);
  }

  private boolean allCells(List<Column> columns, BiPredicate<Column, ProposedRows.Cell> test)
      throws SQLException {
    for (Column column : columns) {
      for (int row = 0; row < proposal.size(); row++) {
        ProposedRows.Cell cell = proposal.cell(row, column);
        if (cell == null || !test.test(column, cell)) {
          return false;
        }
      }
    }
    return true;
  }

  /** The columns whose values it needs. Refuses if there are none that will do. */
  List<Column> identity() throws SQLException {
    if (identity == null) {
      throw SqlRefusals.because(
          "the rows that it writes could not be found, since the database alone knows their keys in"
              + " "
              + table.name()
              + "; give each row a unique value of its own");
    }
    return identity;
  }

  /**
   * Whether it can find no row but the statement's own, so that it need not look before that runs.
   */
  boolean isCertain() throws SQLException {
    return !proposal.hasQuery()
        && (numbering == ProposedRows.Numbering.ALL
            || (numbering == ProposedRows.Numbering.NONE
                && !table.keyless()
                && proposal.shape.conflict() == StatementShape.Conflict.FAIL
                && allCells(
                    identity(),
                    (column, cell) ->
                        proposal.isSure(column)
                            && cell.constant() != null
                            && column.keeps(cell.constant()))));
  }

  /** Comes once the proposal is settled. */
  void prepare() throws SQLException {
    List<Column> columns = new ArrayList<>();
    for (Column column : identity()) {
      if (!table.keyless() || allCells(List.of(column), (same, cell) -> true)) {
        columns.add(column);
      }
    }
    conditions =
        !columns.isEmpty()
            ? new RowLookups(proposal).matching(columns)
            : numbering == ProposedRows.Numbering.ALL ? List.of() : List.of(SqlBuilder.of("1 = 1"));
  }

  /** Notes the rows that are there already, and so fixes a snapshot that has no later ones. */
  void lookBefore(RowReader rowReader) throws SQLException {
    earlier = rowReader.find(conditions, "");
    if (conditions.isEmpty()) {
      rowReader.query(SqlBuilder.of("SELECT 1 FROM " + table.sql() + " LIMIT 1"), row -> true);
    }
  }

  /** The rows that its values lead to now, whether or not they are new. */
  List<Row> matching(RowReader rowReader) throws SQLException {
    return rowReader.find(conditions, "");
  }

  /**
   * The new rows, of which there should be so many, other than some that are known. Under READ
   * COMMITTED, it may also give rows that others have just inserted.
   */
  List<Row> find(RowReader rowReader, long count, BigDecimal firstId, List<Row> known)
      throws SQLException {
    if (count <= 0) {
      return List.of();
    }
    List<Row> matching = matching(rowReader);
    List<Row> rows = table.without(table.without(matching, earlier), known);
    if (rows.size() < count && hasNumbered(firstId, matching, known)) {
      rows.addAll(
          table.without(
              table.without(rowReader.find(List.of(numbered(firstId, count)), ""), matching),
              known));
    }
    if (rows.size() < count
        && !table.keyless()) { // An old snapshot may have had a row with the same key.
      Map<List<@Nullable String>, Row> old = table.byKey(earlier);
      matching.stream()
          .filter(row -> !row.equals(old.getOrDefault(table.keyOf(row), row)))
          .forEach(rows::add);
    }
    return rows;
  }

  /** If it has given out no number, MySQL tells that of a row which has brought its own. */
  private boolean hasNumbered(BigDecimal firstId, List<Row> matching, List<Row> known) {
    Column serial = proposal.serial();
    if (serial == null || numbering == ProposedRows.Numbering.NONE || firstId.signum() <= 0) {
      return false;
    }
    return Stream.concat(matching.stream(), known.stream())
        .noneMatch(row -> firstId.toPlainString().equals(row.get(serial)));
  }

  /**
   * The numbers of one statement with VALUES are set aside together. Others' may lie among those of
   * a query.
   */
  private SqlBuilder numbered(BigDecimal firstId, long count) throws SQLException {
    String id = requireNonNull(proposal.serial()).quoted();
    String first = firstId.toPlainString();
    return SqlBuilder.of(
        count == 1
            ? id + " = " + first
            : id
                + " >= "
                + first
                + (numbering == ProposedRows.Numbering.ALL && !proposal.hasQuery()
                    ? " AND %1$s < %2$s + %3$d * @@auto_increment_increment AND (%1$s - %2$s) %% @@auto_increment_increment = 0"
                        .formatted(id, first, count)
                    : ""));
  }
}
