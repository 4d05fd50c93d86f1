package io.entente.examples.undo;

import io.entente.sdk.Entente;
import io.entente.sdk.Rejected;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import javax.sql.DataSource;

/**
 * Takes orders. Each data source comes from {@link Entente#dataSource}, and the rest is plain JDBC.
 */
public record Shop(Entente entente, DataSource orders, DataSource stock, DataSource accounts) {
  private static final int PRICE = 10;

  /** Throws a {@code RolledBackException} once all that it had written has been undone. */
  public void order(String id, String customer, int count) {
    entente.inTransaction(
        id,
        tx -> {
          update(
              orders,
              "INSERT INTO orders (id, customer, books) VALUES (?, ?, ?)",
              id,
              customer,
              count);
          if (!update(
              stock,
              "UPDATE stock SET free = free - ? WHERE item = 'book' AND free >= ?",
              count,
              count)) {
            throw new Rejected("out of stock");
          }
          if (!update(
              accounts,
              "UPDATE account SET balance = balance - ? WHERE id = ? AND balance >= ?",
              count * PRICE,
              customer,
              count * PRICE)) {
            throw new Rejected("insufficient funds");
          }
          return id;
        });
  }

  /** Runs a statement that commits at once, and says whether it has found its row. */
  public static boolean update(DataSource database, String sql, Object... values)
      throws SQLException {
    try (Connection connection = database.getConnection();
        PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < values.length; i++) {
        statement.setObject(i + 1, values[i]);
      }
      return statement.executeUpdate() > 0;
    }
  }
}
