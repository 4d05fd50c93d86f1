package io.entente.sharding.internal.rule;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The columns and the primary key of a physical table.
 *
 * @param key positions among the columns
 * @param obstacle why it cannot be moved to another database, or null
 */
public record TableLayout(List<Column> columns, List<Integer> key, @Nullable String obstacle) {

  /** A column, with its JDBC type. */
  public record Column(String name, int type, int size, int scale, boolean generated) {
    public boolean isBinary() {
      return Set.of(Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB).contains(type);
    }

    public String quoted() {
      return '"' + name.replace("\"", "\"\"") + '"';
    }
  }

  /** Throws an {@link IllegalArgumentException} if the table is missing, or has no primary key. */
  public static TableLayout of(ShardDatabase database, String table) throws SQLException {
    TableLayout shape = database.transact(connection -> read(connection, table));
    if (shape.columns.isEmpty()) {
      throw new IllegalArgumentException(
          "database " + database.name() + " has no table " + table + "; create it first");
    } else if (shape.key.isEmpty()) {
      throw new IllegalArgumentException(database.name() + "." + table + " has no primary key");
    }
    return shape;
  }

  public static boolean exists(ShardDatabase database, String table) throws SQLException {
    return !database.transact(connection -> read(connection, table)).columns.isEmpty();
  }

  /** Whether the user has the rights of its owner, on PostgreSQL. */
  public static boolean isOwn(Connection connection, String table) throws SQLException {
    String sql =
        "SELECT 1 FROM pg_class WHERE oid = to_regclass(?) AND pg_has_role(relowner, 'USAGE')";
    return !ShardDatabase.query(connection, sql, table).isEmpty();
  }

  private static TableLayout read(Connection connection, String table) throws SQLException {
    DatabaseMetaData about = connection.getMetaData();
    String name = about.storesUpperCaseIdentifiers() ? table.toUpperCase(Locale.ROOT) : table;
    String schema = connection.getSchema();
    List<Column> columns = new ArrayList<>();
    String obstacle = null;
    String pattern = name.replace("_", about.getSearchStringEscape() + "_");
    try (ResultSet rows = about.getColumns(null, schema, pattern, null)) {
      while (rows.next()) {
        columns.add(
            new Column(
                rows.getString("COLUMN_NAME"),
                rows.getInt("DATA_TYPE"),
                rows.getInt("COLUMN_SIZE"),
                rows.getInt("DECIMAL_DIGITS"),
                "YES".equals(rows.getString("IS_GENERATEDCOLUMN"))));
        if ("YES".equals(rows.getString("IS_AUTOINCREMENT"))) {
          obstacle = "a column that the database numbers, whose count would start again";
        }
      }
    }
    SortedMap<Integer, Integer> key = new TreeMap<>();
    List<String> names = columns.stream().map(Column::name).toList();
    try (ResultSet rows = about.getPrimaryKeys(null, schema, name)) {
      while (rows.next()) {
        key.put(rows.getInt("KEY_SEQ"), names.indexOf(rows.getString("COLUMN_NAME")));
      }
    }
    return new TableLayout(List.copyOf(columns), List.copyOf(key.values()), obstacle);
  }

  /** It is slow on PostgreSQL, so only a growth asks. */
  public static boolean hasForeignKeys(Connection connection, String table) throws SQLException {
    DatabaseMetaData about = connection.getMetaData();
    String name = about.storesUpperCaseIdentifiers() ? table.toUpperCase(Locale.ROOT) : table;
    try (ResultSet out = about.getImportedKeys(null, connection.getSchema(), name);
        ResultSet in = about.getExportedKeys(null, connection.getSchema(), name)) {
      return out.next() || in.next();
    }
  }
}
