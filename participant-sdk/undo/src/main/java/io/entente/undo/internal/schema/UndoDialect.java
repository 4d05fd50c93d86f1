package io.entente.undo.internal.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.entente.undo.internal.sql.SqlBuilder;
import io.entente.undo.internal.sql.SqlSyntax;
import io.entente.undo.internal.sql.StatementShape;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTimeoutException;
import java.sql.SQLTransientException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What differs between the databases. */
public interface UndoDialect {
  /**
   * A table as a connection finds it now.
   *
   * @param version changes when its columns do
   * @param settings those of the session that the text of its values depends on
   * @param columns the names of its visible columns, or empty if finding it has not given them
   * @param stamp what {@link #stamp} gives for its rows, or null if that tells nothing
   */
  record TableLookup(
      Table.Name name,
      String version,
      List<String> settings,
      List<String> columns,
      @Nullable String stamp) {}

  /**
   * A trigger, a function, or an expression that the schema keeps. Its body is null if it cannot be
   * read.
   */
  record Routine(String name, @Nullable String body) {}

  /** The settings of a connection that restores rows. Closing it puts them back. */
  interface UndoSession extends AutoCloseable {
    /** Sets it up for rows that were read under these settings. */
    void prepare(Table table, List<String> settings) throws SQLException;

    @Override
    default void close() throws SQLException {}
  }

  static UndoDialect of(Connection connection) throws SQLException {
    return switch (connection.getMetaData().getDatabaseProductName()) {
      case "PostgreSQL" -> new PostgreSqlDialect(connection);
      case "H2" -> new H2Dialect();
      default -> new MySqlDialect(connection); // The barrier has refused all others.
    };
  }

  SqlSyntax syntax();

  default String quote(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  default String quote(Table.Name name) {
    return quote(name.schema()) + "." + quote(name.table());
  }

  /** Finds the table that a statement means by a name. */
  TableLookup find(Connection connection, String written) throws SQLException;

  /**
   * An expression on a row that shows which table a name has meant, and under which settings. The
   * qualifier is empty, or ends in a dot.
   */
  default String stamp(String qualifier) {
    return "NULL";
  }

  /** An expression for {@link TableLookup#version}, or null if only a query of its own can tell. */
  default @Nullable SqlBuilder version(String written) {
    return null;
  }

  /**
   * What changes with a table's triggers and with the foreign keys that refer to it, if its version
   * does not.
   */
  default String dependents(Connection connection, Table.Name table) throws SQLException {
    return "";
  }

  /** Whether only this connection has the table. */
  boolean isTemporary(Connection connection, Table.Name table) throws SQLException;

  /** Refuses a table of a kind that cannot be restored. */
  void requireRestorable(Connection connection, Table.Name table) throws SQLException;

  /** Refuses a table whose triggers the account may not see. */
  default void requireVisibleTriggers(Connection connection, Table.Name table)
      throws SQLException {}

  /** Whether a call that is no known function's may be that of one which the account cannot see. */
  default boolean isHiddenFunction(Connection connection, String name) throws SQLException {
    return false;
  }

  /**
   * For each part of each unique key, in order: the key's name, whether it is the primary one,
   * whether it is partial, and the part's column, expression and prefix length.
   */
  SqlBuilder uniqueKeys(Table.Name table);

  /**
   * For each column of each foreign key that refers to the table, in order: the key's name, its
   * schema, table and column, the column that it refers to, its rules on delete and on update, and
   * whether its table has row-level security.
   */
  SqlBuilder foreignKeys(Table.Name table);

  /** The defaults of a table, each under its column's name, and its checks under no name. */
  default List<Routine> expressions(Connection connection, Table.Name table) throws SQLException {
    return List.of();
  }

  /** The conditions of its row-level security, or null if that is off. */
  default @Nullable String policies(Connection connection, Table.Name table) throws SQLException {
    return null;
  }

  /**
   * How many of a table's rows have lately been updated or deleted on this connection, seen or not.
   */
  default long rowsChanged(Connection connection, Table.Name table) throws SQLException {
    return 0;
  }

  /** Each of these names, followed by the session's value for it. */
  default List<String> settings(Connection connection, List<String> names) throws SQLException {
    return List.of();
  }

  /** What runs a function when a statement only mentions it, such as a view or an operator. */
  List<Routine> callers(Connection connection) throws SQLException;

  List<Column> columns(Connection connection, Table.Name table) throws SQLException;

  List<Routine> triggers(Connection connection, Table.Name table) throws SQLException;

  /** The functions that users have defined. */
  List<Routine> functions(Connection connection) throws SQLException;

  /** The condition that some columns have the values that these rows have in others. */
  default SqlBuilder among(List<String> names, List<Column> columns, List<Row> rows) {
    if (rows.isEmpty()) {
      return SqlBuilder.of(
          names.get(0) + " = NULL"); // MariaDB's safe-update mode takes no plain falsehood.

    } else if (rows.size() == 1) {
      return SqlBuilder.join(
          " AND ",
          IntStream.range(0, names.size())
              .mapToObj(
                  i ->
                      SqlBuilder.of(names.get(i) + " = ")
                          .add(columns.get(i).value(rows.get(0).get(columns.get(i)))))
              .toList());
    }
    return SqlBuilder.of("(" + String.join(", ", names) + ") IN (")
        .add(
            syntax().family() == SqlSyntax.Family.POSTGRESQL
                ? values(columns, rows)
                : tuples(columns, rows))
        .add(")");
  }

  /** Rows as the source of an INSERT. */
  default SqlBuilder values(List<Column> columns, List<Row> rows) {
    return SqlBuilder.of("VALUES ").add(tuples(columns, rows));
  }

  private static SqlBuilder tuples(List<Column> columns, List<Row> rows) {
    return SqlBuilder.join(
        ", ",
        rows.stream()
            .map(
                row ->
                    SqlBuilder.of("(")
                        .add(
                            SqlBuilder.join(
                                ", ",
                                columns.stream()
                                    .map(column -> column.value(row.get(column)))
                                    .toList()))
                        .add(")"))
            .toList());
  }

  /** The text of a column's value as hexadecimal digits, in lower case. */
  String hex(Column column, String value);

  default String concat(List<String> parts) {
    return "(" + String.join(" || ", parts) + ")";
  }

  /** The digest of a text as hexadecimal digits, in lower case. */
  String sha256(String text);

  /** Deletes so many of the rows that meet a condition. */
  default SqlBuilder deleteSome(Table table, SqlBuilder condition, int count) {
    return SqlBuilder.of("DELETE FROM " + table.sql() + " WHERE ")
        .add(condition)
        .add(" LIMIT " + count);
  }

  /** The lock that a write with a join would take, given the aliases of its tables. */
  default String joinLock(List<String> written, List<String> read) {
    return " FOR UPDATE";
  }

  /** Whether the driver would join a batch of inserts into one statement. */
  default boolean rewritesBatches() {
    return false;
  }

  /** The lock that an UPDATE would take. */
  default String updateLock() {
    return " FOR UPDATE";
  }

  /** Whether a write of this shape can give the rows that it has written. */
  boolean returnsRows(StatementShape write);

  /** Whether a foreign key can come to refer to a table that an open transaction has written. */
  default boolean addsChildrenWithoutLock() {
    return false;
  }

  default SqlBuilder returning(SqlBuilder write, SqlBuilder list) {
    return write.add(" RETURNING ").add(list);
  }

  /** The list that gives what the driver would as generated keys. It may be empty. */
  String generatedKeys(Table table);

  /** What stands before VALUES, for an INSERT to set columns that are always generated. */
  default String overriding() {
    return " OVERRIDING SYSTEM VALUE";
  }

  UndoSession undoSession(Connection connection) throws SQLException;

  /** Whether the database has refused a statement, which has then written nothing. */
  default boolean hasRefused(SQLException error) {
    return !(error instanceof SQLTimeoutException)
        && String.valueOf(error.getSQLState()).matches("(0[^8]|[2-59PX]).*");
  }

  /**
   * Whether the same work may succeed later with nobody's help, as after a deadlock or a failover.
   */
  default boolean isTransient(SQLException error) {
    return error instanceof SQLTransientException
        || error instanceof SQLRecoverableException
        || String.valueOf(error.getSQLState()).matches("(08|25|40|53|55P03|57|58|70|HYT).*");
  }

  /** The most bytes of images that one statement can store. */
  default long maxImageBytes() {
    return 1L << 28;
  }

  /** Whether the database may have rolled the whole local transaction back. */
  default boolean hasRolledBack(SQLException error) {
    return String.valueOf(error.getSQLState()).startsWith("40");
  }

  /** Text for the barrier's columns that compare as bytes. */
  default Object exact(String text) {
    return text.getBytes(UTF_8);
  }

  static List<Routine> routines(Connection connection, SqlBuilder query) throws SQLException {
    return query.query(connection, row -> new Routine(row.getString(1), row.getString(2)));
  }

  /** Finds a table by the description of an empty query on it. */
  static TableLookup describe(Connection connection, String written) throws SQLException {
    try (Statement query = connection.createStatement();
        ResultSet none = query.executeQuery("SELECT * FROM " + written + " WHERE 1 = 0")) {
      ResultSetMetaData columns = none.getMetaData();
      StringBuilder version = new StringBuilder();
      List<String> names = new ArrayList<>();
      for (int i = 1; i <= columns.getColumnCount(); i++) {
        names.add(columns.getColumnName(i));
        version
            .append(columns.getColumnName(i))
            .append(' ')
            .append(columns.getColumnTypeName(i))
            .append(' ')
            .append(columns.getPrecision(i))
            .append(',');
      }
      String schema = columns.getSchemaName(1);
      boolean mysql = schema == null || schema.isEmpty();
      return new TableLookup(
          new Table.Name(mysql ? columns.getCatalogName(1) : schema, columns.getTableName(1)),
          version.toString(),
          List.of(),
          names,
          mysql ? columns.getCatalogName(1) : null);
    }
  }
}
