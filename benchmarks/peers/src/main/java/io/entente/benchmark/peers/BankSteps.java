package io.entente.benchmark.peers;

import com.zaxxer.hikari.HikariDataSource;
import io.entente.benchmark.load.BankDatabase;
import io.entente.benchmark.load.Transfer;
import io.entente.examples.bank.Accounts;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.atomic.LongAdder;

/**
 * The bank's two Tries and two Confirms as steps. A step may run twice, so each inserts its key in
 * the local transaction of its change, which is the least that makes it take effect once.
 */
final class BankSteps {
  final LongAdder confirms = new LongAdder();
  private final HikariDataSource pool;

  BankSteps(BankDatabase database) throws SQLException {
    pool = database.configure(new HikariDataSource());
    try (Connection connection = pool.getConnection();
        Statement sql = connection.createStatement()) {
      sql.execute("CREATE TABLE step_done (id VARCHAR(255) COLLATE \"C\" PRIMARY KEY)");
    }
  }

  Long tryOut(String id, Transfer transfer) throws SQLException {
    once(id + "/1", transfer.payer(), -transfer.amount(), transfer.amount(), 0);
    return transfer.amount();
  }

  Long tryIn(String id, Transfer transfer) throws SQLException {
    once(id + "/2", transfer.payee(), 0, 0, transfer.amount());
    return transfer.amount();
  }

  Long confirmOut(String id, Transfer transfer) throws SQLException {
    confirms.add(once(id + "/3", transfer.payer(), 0, -transfer.amount(), 0));
    return transfer.amount();
  }

  Long confirmIn(String id, Transfer transfer) throws SQLException {
    confirms.add(once(id + "/4", transfer.payee(), transfer.amount(), 0, -transfer.amount()));
    return transfer.amount();
  }

  /** Returns 1 if it has taken effect now, and 0 if it had before. */
  private int once(String key, String account, long balance, long held, long incoming)
      throws SQLException {
    try (Connection connection = pool.getConnection();
        PreparedStatement insert =
            connection.prepareStatement(
                "INSERT INTO step_done VALUES (?) ON CONFLICT DO NOTHING")) {
      connection.setAutoCommit(false);
      insert.setString(1, key);
      int fresh = insert.executeUpdate();
      if (fresh == 1) {
        Accounts.settle(connection, account, balance, held, incoming);
      }
      connection.commit();
      return fresh;
    }
  }
}
