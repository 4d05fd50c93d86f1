package io.entente.sharding.internal.rule;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;

/**
 * One physical database, as one rule uses it.
 *
 * @param source wrapped by the undo log
 * @param postgresql or else H2
 */
public record ShardDatabase(String rule, String name, DataSource source, boolean postgresql) {

  /** Work on one connection. */
  public interface Work<T> {
    T run(Connection connection) throws SQLException;
  }

  public static ShardDatabase of(String rule, String name, DataSource source) throws SQLException {
    try (Connection connection = source.getConnection()) {
      String product = connection.getMetaData().getDatabaseProductName();
      if (!product.equals("PostgreSQL") && !product.equals("H2")) {
        throw new SQLFeatureNotSupportedException(
            "database " + name + " is " + product + "; shards can be on PostgreSQL or H2");
      }
      return new ShardDatabase(rule, name, source, product.equals("PostgreSQL"));
    }
  }

  public static ShardDatabase named(Map<String, ShardDatabase> databases, String name) {
    ShardDatabase database = databases.get(name);
    if (database == null) {
      throw new IllegalArgumentException(
          "there is no database \"" + name + "\"; this instance has " + databases.keySet());
    }
    return database;
  }

  /** Runs work in a local transaction of its own. The thread must be in no global one. */
  public <T> T transact(Work<T> work) throws SQLException {
    try (Connection connection = source.getConnection()) {
      connection.setAutoCommit(false);
      try {
        T result = work.run(connection);
        connection.commit();
        return result;
      } catch (SQLException | RuntimeException | Error e) {
        try {
          connection.rollback();
        } catch (SQLException also) {
          e.addSuppressed(also);
        }
        throw e;
      }
    }
  }

  public int update(String sql, Object... values) throws SQLException {
    return transact(connection -> update(connection, sql, values));
  }

  public static int update(Connection connection, String sql, Object... values)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      bind(statement, values);
      return statement.executeUpdate();
    }
  }

  /** Returns the rows as text. None may hold a NULL. */
  public static List<List<String>> query(Connection connection, String sql, Object... values)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      bind(statement, values);
      List<List<String>> all = new ArrayList<>();
      try (ResultSet rows = statement.executeQuery()) {
        while (rows.next()) {
          List<String> row = new ArrayList<>();
          for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
            row.add(rows.getString(i));
          }
          all.add(row);
        }
      }
      return all;
    }
  }

  private static void bind(PreparedStatement statement, Object[] values) throws SQLException {
    for (int i = 0; i < values.length; i++) {
      statement.setObject(i + 1, values[i]);
    }
  }

  /** Runs DDL that says IF NOT EXISTS, which may still fail beside another instance's. */
  public void create(String ddl) throws SQLException {
    try {
      update(ddl);
    } catch (SQLException race) {
      update(ddl);
    }
  }

  public static boolean isDuplicate(SQLException e) {
    return "23505".equals(e.getSQLState());
  }
}
