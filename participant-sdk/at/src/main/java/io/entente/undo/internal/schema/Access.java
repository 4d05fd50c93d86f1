package io.entente.undo.internal.schema;

import io.entente.undo.internal.sql.Refusal;
import io.entente.undo.internal.sql.Sql;
import io.entente.undo.internal.sql.Syntax;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes the rows of one table by their keys.
 *
 * @param timeoutSeconds for each query, or 0
 */
public record Access(Connection connection, Dialect dialect, Table table, int timeoutSeconds) {
  /** The most rows that one statement may write or lock. */
  public static final int MAX_ROWS = 10_000;

  public static SQLException tooMany() {
    return Refusal.because(
        "it reaches more than " + MAX_ROWS + " rows, which is the limit for one statement");
  }

  /** Selects columns, and refuses more rows than the limit. What follows FROM is the source. */
  public List<Row> select(List<Column> columns, Sql source) throws SQLException {
    List<Row> rows =
        query(
            Sql.of("SELECT " + Row.select(columns, "", 0) + " FROM ").add(source),
            row -> Row.read(row, 0, columns));
    if (rows.size() > MAX_ROWS) {
      throw tooMany();
    }
    return rows;
  }

  /** Gives up to one row more than the limit. */
  public <T> List<T> query(Sql query, Sql.Reader<T> reader) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(query.text())) {
      query.bind(statement);
      statement.setMaxRows(MAX_ROWS + 1);
      if (timeoutSeconds > 0) {
        statement.setQueryTimeout(timeoutSeconds);
      }
      try (ResultSet rows = statement.executeQuery()) {
        return Sql.all(rows, reader);
      }
    }
  }

  /** Locks the rows that meet a condition. A plain read might see an older snapshot. */
  public List<Row> lock(Sql condition) throws SQLException {
    return select(
        table.columns(), Sql.of(table.sql() + " WHERE ").add(condition).add(dialect.updateLock()));
  }

  /** The rows that have the keys of these, as they are now. */
  public List<Row> lock(List<Row> rows) throws SQLException {
    return rows.isEmpty() ? List.of() : lock(dialect.among(table, "", rows));
  }

  /** A table in which deleting these rows, which must be locked for that, would change others. */
  public Table.@Nullable Name cascade(List<Row> rows) throws SQLException {
    for (Table.Cascade cascade : table.cascades()) {
      // The rows may refer to themselves. Only PostgreSQL counts those that refer to one another.
      boolean own =
          cascade.child().equals(table.name())
              && (rows.size() == 1 || dialect.syntax().family() == Syntax.Family.POSTGRESQL);
      Sql others =
          own ? Sql.of(" AND NOT (").add(dialect.among(table, "", rows)).add(")") : new Sql();
      if (cascade.onDelete()
          && !query(
                  Sql.of("SELECT 1 FROM " + cascade.childSql() + " WHERE ")
                      .add(dialect.among(cascade.childColumns(), cascade.columns(), rows))
                      .add(others)
                      .add(" LIMIT 1 FOR UPDATE"),
                  row -> true)
              .isEmpty()) {
        return cascade.child();
      }
    }
    return null;
  }

  public void insert(List<Column> columns, List<Row> rows) throws SQLException {
    Sql.of(
            "INSERT INTO "
                + table.sql()
                + columns.stream().map(Column::quoted).collect(Collectors.joining(", ", " (", ")"))
                + dialect.overriding()
                + " ")
        .add(dialect.values(columns, rows))
        .update(connection);
  }

  public void update(List<Column> columns, Row row) throws SQLException {
    if (!columns.isEmpty()) {
      Sql.of("UPDATE " + table.sql() + " SET ")
          .add(
              Sql.join(
                  ", ",
                  columns.stream()
                      .map(
                          column ->
                              Sql.of(column.quoted() + " = ").add(column.value(row.get(column))))
                      .toList()))
          .add(where(List.of(row)))
          .update(connection);
    }
  }

  /** Deletes rows unless that would cascade, and otherwise returns the table that is in the way. */
  public Table.@Nullable Name delete(List<Row> rows) throws SQLException {
    if (!table.cascades().isEmpty()) {
      query(
          Sql.of("SELECT 1 FROM " + table.sql()).add(where(rows)).add(" FOR UPDATE"),
          found -> true);
    }
    Table.Name child = cascade(rows);
    if (child == null) {
      Sql.of("DELETE FROM " + table.sql()).add(where(rows)).update(connection);
    }
    return child;
  }

  private Sql where(List<Row> rows) {
    return Sql.of(" WHERE ").add(dialect.among(table, "", rows));
  }
}
