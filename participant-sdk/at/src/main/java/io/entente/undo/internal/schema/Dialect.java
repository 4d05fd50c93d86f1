package io.entente.undo.internal.schema;

import io.entente.undo.internal.sql.Binding;
import io.entente.undo.internal.sql.Shape;
import io.entente.undo.internal.sql.Sql;
import io.entente.undo.internal.sql.Syntax;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What differs between the databases. */
public interface Dialect {
  /**
   * A table as a connection finds it now.
   *
   * @param version changes when its columns do
   * @param settings those of the session that the text of its values depends on
   */
  record Sighting(Table.Name name, String version, List<String> settings) {
    String stamp() {
      return version + String.join("|", settings);
    }
  }

  /** A trigger or a function. Its body is null if it cannot be read. */
  record Routine(String name, @Nullable String body) {}

  /** Puts a session's settings back. */
  interface Reset extends AutoCloseable {
    @Override
    void close() throws SQLException;
  }

  static Dialect of(Connection connection) throws SQLException {
    return switch (connection.getMetaData().getDatabaseProductName()) {
      case "PostgreSQL" -> new PostgreSql(connection);
      case "H2" -> new H2();
      default -> new MySql(connection); // The barrier has refused all others.
    };
  }

  Syntax syntax();

  default String quote(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  default String quote(Table.Name name) {
    return quote(name.schema()) + "." + quote(name.table());
  }

  /** Finds the table that a statement means by a name. */
  Sighting find(Connection connection, String written) throws SQLException;

  /**
   * An expression for the {@link Sighting#stamp} of a table, or null if only a query of its own can
   * tell.
   */
  default @Nullable Sql stamp(String written) {
    return null;
  }

  /** Refuses a table of a kind that cannot be restored. */
  List<Column> columns(Connection connection, Table.Name table) throws SQLException;

  List<Routine> triggers(Connection connection, Table.Name table) throws SQLException;

  /** The functions that users have defined. */
  List<Routine> functions(Connection connection) throws SQLException;

  /** The condition that some columns have the values that these rows have in others. */
  default Sql among(List<String> names, List<Column> columns, List<Row> rows) {
    if (rows.isEmpty()) {
      return Sql.of("1 = 0");
    } else if (rows.size() == 1) {
      return Sql.join(
          " AND ",
          IntStream.range(0, names.size())
              .mapToObj(
                  i ->
                      Sql.of(names.get(i) + " = ")
                          .add(columns.get(i).value(rows.get(0).get(columns.get(i)))))
              .toList());
    }
    return Sql.of("(" + String.join(", ", names) + ") IN (")
        .add(
            syntax().family() == Syntax.Family.POSTGRESQL
                ? values(columns, rows)
                : tuples(columns, rows))
        .add(")");
  }

  /** Rows as the source of an INSERT. */
  default Sql values(List<Column> columns, List<Row> rows) {
    return Sql.of("VALUES ").add(tuples(columns, rows));
  }

  private static Sql tuples(List<Column> columns, List<Row> rows) {
    return Sql.join(
        ", ",
        rows.stream()
            .map(
                row ->
                    Sql.of("(")
                        .add(
                            Sql.join(
                                ", ",
                                columns.stream()
                                    .map(column -> column.value(row.get(column)))
                                    .toList()))
                        .add(")"))
            .toList());
  }

  /**
   * The condition that picks these rows by their keys. The qualifier is empty, or ends in a dot.
   */
  default Sql among(Table table, String qualifier, List<Row> rows) {
    return among(
        table.key().stream().map(column -> qualifier + column.quoted()).toList(),
        table.key(),
        rows);
  }

  /** A value from an INSERT, made fit to compare with its column. */
  default Sql comparable(Column column, Sql value) {
    return value;
  }

  /** The lock that an UPDATE would take. */
  default String updateLock() {
    return " FOR UPDATE";
  }

  /** Whether a write of this shape can give the rows that it has written. */
  boolean returnsRows(Shape write);

  default Sql returning(Sql write, Sql list) {
    return write.add(" RETURNING ").add(list);
  }

  /** The list that gives what the driver would as generated keys. It may be empty. */
  String generatedKeys(Table table);

  /** Ends an upsert so that it fails, rather than update a row that is not among the imaged. */
  Sql guard(
      Sql head,
      Shape.Upsert upsert,
      List<? extends @Nullable Binding> values,
      String anyKey,
      Sql imaged)
      throws SQLException;

  boolean isGuard(SQLException error);

  /** What stands before VALUES, for an INSERT to set columns that are always generated. */
  default String overriding() {
    return " OVERRIDING SYSTEM VALUE";
  }

  /** Sets a session up to restore rows that were read under these settings. */
  Reset prepareUndo(Connection connection, Table table, List<String> settings) throws SQLException;

  /** Whether the database may have rolled the whole local transaction back. */
  default boolean hasRolledBack(SQLException error) {
    return String.valueOf(error.getSQLState()).startsWith("40");
  }

  /** Text for the barrier's columns that compare as bytes. */
  default Object exact(String text) {
    return text;
  }

  /** Finds a table by the description of an empty query on it. */
  static Sighting describe(Connection connection, String written) throws SQLException {
    try (Statement query = connection.createStatement();
        ResultSet none = query.executeQuery("SELECT * FROM " + written + " WHERE 1 = 0")) {
      ResultSetMetaData columns = none.getMetaData();
      StringBuilder version = new StringBuilder();
      for (int i = 1; i <= columns.getColumnCount(); i++) {
        version
            .append(columns.getColumnName(i))
            .append(' ')
            .append(columns.getColumnTypeName(i))
            .append(' ')
            .append(columns.getPrecision(i))
            .append(',');
      }
      String schema = columns.getSchemaName(1);
      return new Sighting(
          new Table.Name(
              schema == null || schema.isEmpty() ? columns.getCatalogName(1) : schema,
              columns.getTableName(1)),
          version.toString(),
          List.of());
    }
  }
}
