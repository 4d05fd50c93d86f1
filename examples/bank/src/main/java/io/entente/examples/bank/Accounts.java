package io.entente.examples.bank;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;

/** The bank's one table. Its changes join the barrier's transaction, so each happens once. */
public final class Accounts {
  public static final String DDL =
      """
      CREATE TABLE IF NOT EXISTS demo_account (
        id VARCHAR(64) PRIMARY KEY,
        balance BIGINT NOT NULL,
        held BIGINT NOT NULL DEFAULT 0,
        incoming BIGINT NOT NULL DEFAULT 0)
      """;

  private static final String CHANGE =
      """
      UPDATE demo_account SET balance = balance + ?, held = held + ?, incoming = incoming + ?
      WHERE id = ? AND balance + ? >= 0
      """;

  private Accounts() {}

  /** Adds to an account's three sums, unless it does not exist or would be overdrawn. */
  public static boolean change(
      Connection local, String account, long balance, long held, long incoming)
      throws SQLException {
    try (PreparedStatement update = local.prepareStatement(CHANGE)) {
      update.setLong(1, balance);
      update.setLong(2, held);
      update.setLong(3, incoming);
      update.setString(4, account);
      update.setLong(5, balance);
      return update.executeUpdate() == 1;
    }
  }

  /** A change that Try has made sure of. If it fails all the same, the coordinator retries. */
  public static void settle(
      Connection local, String account, long balance, long held, long incoming)
      throws SQLException {
    if (!change(local, account, balance, held, incoming)) {
      throw new SQLException("account " + account + " has gone");
    }
  }
}
