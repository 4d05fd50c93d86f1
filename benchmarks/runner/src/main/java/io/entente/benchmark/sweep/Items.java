package io.entente.benchmark.sweep;

import static io.entente.benchmark.sweep.Checks.expect;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.sql.DataSource;

/** Statements on a table of items, which run alike on a bare pool and on a wrapped one. */
record Items(DataSource source) {
  static final int ROWS = 10_000;
  static final String UPDATE_ONE = "UPDATE item SET amount = amount + 1 WHERE id = ?";

  /** Makes a table that has every so-manyth row, from the first one on. */
  void create(String table, int first, int step) throws SQLException {
    try (Connection connection = source.getConnection();
        Statement statement = connection.createStatement()) {
      statement.execute(
          "CREATE TABLE %s (id INT PRIMARY KEY, amount BIGINT, note TEXT)".formatted(table));
      statement.execute(
          "INSERT INTO %s SELECT n, 0, 'item ' || n FROM generate_series(%s, %s, %s) n"
              .formatted(table, first, ROWS - 1, step));
      statement.execute("ANALYZE " + table);
    }
  }

  void updateRange(int rows) throws SQLException {
    expect(rows, write("UPDATE item SET amount = amount + 1 WHERE id < " + rows));
  }

  void updateByKeys(int rows) throws SQLException {
    expect(rows, write("UPDATE item SET amount = amount + 1 WHERE id IN " + keys(rows)));
  }

  void insertAndDelete(int rows) throws SQLException {
    String values =
        IntStream.range(ROWS, ROWS + rows)
            .mapToObj(id -> "(" + id + ", 0, 'new')")
            .collect(Collectors.joining(", "));
    expect(rows, write("INSERT INTO item (id, amount, note) VALUES " + values));
    expect(rows, write("DELETE FROM item WHERE id >= " + ROWS));
  }

  /** Runs a statement for each row, all in one local transaction. */
  void updateEach(int rows) throws SQLException {
    try (Connection connection = source.getConnection();
        PreparedStatement update = connection.prepareStatement(UPDATE_ONE)) {
      connection.setAutoCommit(false);
      for (int id = 0; id < rows; id++) {
        update.setInt(1, id);
        expect(1, update.executeUpdate());
      }
      connection.commit();
    }
  }

  void updateInBatch(int rows) throws SQLException {
    try (Connection connection = source.getConnection();
        PreparedStatement update = connection.prepareStatement(UPDATE_ONE)) {
      connection.setAutoCommit(false);
      for (int id = 0; id < rows; id++) {
        update.setInt(1, id);
        update.addBatch();
      }
      expect(rows, IntStream.of(update.executeBatch()).sum());
      connection.commit();
    }
  }

  /** Runs a local transaction for each row. */
  void commitEach(int rows) throws SQLException {
    for (int id = 0; id < rows; id++) {
      try (Connection connection = source.getConnection()) {
        update(connection, id);
      }
    }
  }

  static void update(Connection connection, int id) throws SQLException {
    try (PreparedStatement update = connection.prepareStatement(UPDATE_ONE)) {
      update.setInt(1, id);
      expect(1, update.executeUpdate());
    }
  }

  /** Reads the first rows in order, and gives the sum of their amounts. */
  long readRange(int rows) throws SQLException {
    return read("id < " + rows, rows);
  }

  long readByKeys(int rows) throws SQLException {
    return read("id IN " + keys(rows), rows);
  }

  private long read(String condition, int rows) throws SQLException {
    try (Connection connection = source.getConnection();
        PreparedStatement query =
            connection.prepareStatement(
                "SELECT id, amount FROM item WHERE " + condition + " ORDER BY id");
        ResultSet found = query.executeQuery()) {
      int count = 0;
      long sum = 0;
      while (found.next()) {
        expect(count++, found.getInt(1));
        sum += found.getLong(2);
      }
      expect(rows, count);
      return sum;
    }
  }

  private int write(String sql) throws SQLException {
    try (Connection connection = source.getConnection();
        PreparedStatement statement = connection.prepareStatement(sql)) {
      return statement.executeUpdate();
    }
  }

  private static String keys(int count) {
    return IntStream.range(0, count)
        .mapToObj(Integer::toString)
        .collect(Collectors.joining(", ", "(", ")"));
  }
}
