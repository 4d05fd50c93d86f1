package io.entente.examples.bank.audit;

import io.entente.examples.bank.Accounts;
import io.entente.examples.bank.Bank;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.TreeMap;

/** One bank's accounts, straight from its database and with no help from Entente. */
public record AuditedBank(Bank bank, String url) {
  public static final int ACCOUNTS = 20;
  public static final long OPENING_BALANCE = 1000;

  /** An account's sums. */
  public record Sums(long balance, long held, long incoming) {}

  public String account(int number) {
    return bank.name() + "-" + number;
  }

  public void reset() throws SQLException {
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement()) {
      statement.execute(Accounts.DDL);
      for (int number = 1; number <= ACCOUNTS; number++) {
        statement.execute("DELETE FROM demo_account WHERE id = '" + account(number) + "'");
        statement.execute(
            "INSERT INTO demo_account (id, balance) VALUES ('"
                + account(number)
                + "', "
                + OPENING_BALANCE
                + ")");
      }
    }
  }

  /**
   * Frees the barrier from a coordinator that will not run again, so that the next one may use it.
   */
  public void unbind() throws SQLException {
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement()) {
      statement.execute("DELETE FROM entente_barrier_store WHERE id = 2");
    }
  }

  public Map<String, Sums> read() throws SQLException {
    Map<String, Sums> accounts = new TreeMap<>();
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement();
        ResultSet rows =
            statement.executeQuery(
                "SELECT id, balance, held, incoming FROM demo_account WHERE id LIKE '"
                    + bank.name()
                    + "-%'")) {
      while (rows.next()) {
        accounts.put(
            rows.getString(1), new Sums(rows.getLong(2), rows.getLong(3), rows.getLong(4)));
      }
    }
    return accounts;
  }
}
