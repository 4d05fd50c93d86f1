package io.entente.benchmark.load;

import com.zaxxer.hikari.HikariDataSource;
import io.entente.examples.bank.Accounts;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** The accounts that transfers run between, in a schema that is made anew for each system. */
public record BankDatabase(
    String url, BankDatabase.TransferMode transferMode, int payees, boolean manualCommit) {
  /** How the money moves. */
  public enum TransferMode {
    TCC,
    /** By two plain statements, under an undo log. */
    UNDO
  }

  public static final long AMOUNT = 100;

  public static final int ACCOUNTS = 10_000;
  private static final long OPENING_BALANCE = 1_000_000_000;
  private static final int CONNECTIONS = 32;

  public static String payer() {
    return "A-" + ThreadLocalRandom.current().nextInt(ACCOUNTS);
  }

  /** One of the first so many. */
  public static String payee(int payees) {
    return "B-" + ThreadLocalRandom.current().nextInt(payees);
  }

  /** From the end of an application's arguments, or null if they end before. */
  public static @Nullable BankDatabase from(String[] arguments, int first) {
    return arguments.length > first
        ? new BankDatabase(
            arguments[first],
            TransferMode.valueOf(arguments[first + 1]),
            Integer.parseInt(arguments[first + 2]),
            Boolean.parseBoolean(arguments[first + 3]))
        : null;
  }

  public List<String> arguments() {
    return List.of(
        url, transferMode.name(), Integer.toString(payees), Boolean.toString(manualCommit));
  }

  /** The two statements of a transfer, each a local transaction, which the counter counts. */
  public void transfer(DataSource database, LongAdder changes) throws SQLException {
    add(database, payer(), -AMOUNT);
    add(database, payee(payees), AMOUNT);
    changes.add(2);
  }

  private void add(DataSource database, String account, long amount) throws SQLException {
    try (Connection connection = database.getConnection();
        PreparedStatement update =
            connection.prepareStatement(
                "UPDATE demo_account SET balance = balance + ? WHERE id = ?")) {
      update.setLong(1, amount);
      update.setString(2, account);
      connection.setAutoCommit(!manualCommit);
      update.executeUpdate();
      if (manualCommit) {
        connection.commit();
      }
    }
  }

  public HikariDataSource configure(HikariDataSource pool) {
    pool.setJdbcUrl(inSchema());
    pool.setMaximumPoolSize(CONNECTIONS);
    return pool;
  }

  public boolean isMySql() {
    return url.startsWith("jdbc:mysql:");
  }

  public void reset() throws SQLException {
    try (Connection connection = DriverManager.getConnection(isMySql() ? url : inSchema());
        Statement statement = connection.createStatement()) {
      for (String sql : isMySql() ? mysqlSetUp() : postgresqlSetUp()) {
        statement.execute(sql);
      }
    }
  }

  private static List<String> postgresqlSetUp() {
    return List.of(
        "DROP SCHEMA IF EXISTS bench CASCADE; CREATE SCHEMA bench",
        Accounts.DDL,
        "INSERT INTO demo_account (id, balance) SELECT side || n, "
            + OPENING_BALANCE
            + " FROM generate_series(0, "
            + (ACCOUNTS - 1)
            + ") n, unnest(ARRAY['A-', 'B-']) side",
        "ANALYZE demo_account",
        "CHECKPOINT");
  }

  private static List<String> mysqlSetUp() {
    return List.of(
        "DROP SCHEMA IF EXISTS bench",
        "CREATE SCHEMA bench",
        "USE bench",
        Accounts.DDL,
        "SET cte_max_recursion_depth = " + ACCOUNTS,
        "INSERT INTO demo_account (id, balance) WITH RECURSIVE numbers (n) AS (SELECT 0 UNION ALL"
            + " SELECT n + 1 FROM numbers WHERE n < "
            + (ACCOUNTS - 1)
            + ") SELECT CONCAT(side, n), "
            + OPENING_BALANCE
            + " FROM numbers, (SELECT 'A-' AS side UNION SELECT 'B-') sides",
        "ANALYZE TABLE demo_account");
  }

  /** Fails unless exactly this many transfers have moved their money, and none is held. */
  public void audit(long transfers) throws SQLException {
    try (Connection connection = DriverManager.getConnection(inSchema());
        Statement statement = connection.createStatement();
        ResultSet sums =
            statement.executeQuery(
                "SELECT sum(CASE WHEN id LIKE 'A-%' THEN balance END), sum(CASE WHEN id LIKE 'B-%'"
                    + " THEN balance END), sum(abs(held) + abs(incoming)) FROM demo_account")) {
      sums.next();
      long paid = ACCOUNTS * OPENING_BALANCE - sums.getLong(1);
      long received = sums.getLong(2) - ACCOUNTS * OPENING_BALANCE;
      if (paid != transfers * AMOUNT || received != paid || sums.getLong(3) != 0) {
        throw new IllegalStateException(
            "the callers moved "
                + transfers * AMOUNT
                + ", but "
                + paid
                + " was paid, "
                + received
                + " received and "
                + sums.getLong(3)
                + " is held");
      }
    }
  }

  /** Every system gets the same driver options, which on MySQL are the usual ones for speed. */
  private String inSchema() {
    return isMySql()
        ? url.replace("/entente?", "/bench?")
            + "&useLocalSessionState=true&cachePrepStmts=true&prepStmtCacheSqlLimit=2048&rewriteBatchedStatements=true"
        : url + "&currentSchema=bench";
  }
}
