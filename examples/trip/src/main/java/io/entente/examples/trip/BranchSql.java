package io.entente.examples.trip;

import io.entente.sdk.Branch;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;

/** Statements in the barrier's local transaction. */
final class BranchSql {
  private BranchSql() {}

  /** Says whether a row changed. */
  static boolean update(Branch branch, String sql, Object... values) throws SQLException {
    try (PreparedStatement statement = prepare(branch, sql, values)) {
      return statement.executeUpdate() > 0;
    }
  }

  static long number(Branch branch, String sql, Object... values) throws SQLException {
    try (PreparedStatement statement = prepare(branch, sql, values);
        ResultSet row = statement.executeQuery()) {
      row.next();
      return row.getLong(1);
    }
  }

  private static PreparedStatement prepare(Branch branch, String sql, Object... values)
      throws SQLException {
    PreparedStatement statement = branch.local(Connection.class).prepareStatement(sql);
    for (int i = 0; i < values.length; i++) {
      statement.setObject(i + 1, values[i]);
    }
    return statement;
  }
}
