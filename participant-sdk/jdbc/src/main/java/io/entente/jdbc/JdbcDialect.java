package io.entente.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;

/** What differs between the databases. */
enum JdbcDialect {
  H2(""),
  POSTGRESQL(" ON CONFLICT DO NOTHING"),
  // Not INSERT IGNORE: its shared lock on a duplicate deadlocks with the locking read that follows.
  MYSQL(" ON DUPLICATE KEY UPDATE state = state");

  private static final int MAX_RACES = 20;
  private static final int H2_LOCK_TIMEOUT = 50_200;
  private static final int H2_CONCURRENT_UPDATE = 90_131;
  private static final int MYSQL_RECORD_CHANGED = 1020;
  private static final int MYSQL_LOCK_TIMEOUT = 1205;
  private static final int MYSQL_IN_TRANSACTION = 1568;

  final String insert;

  JdbcDialect(String onConflict) {
    insert =
        "INSERT INTO entente_barrier (began, xid, branch, state) VALUES (?, ?, ?, 'NONE')"
            + onConflict;
  }

  static JdbcDialect of(Connection connection) throws SQLException {
    String product = connection.getMetaData().getDatabaseProductName();
    return switch (product) {
      case "H2" -> H2;
      case "PostgreSQL" -> POSTGRESQL;
      case "MariaDB", "MySQL" -> MYSQL;
      default ->
          throw new SQLException(
              "Entente supports H2, PostgreSQL, MariaDB and MySQL, and not " + product);
    };
  }

  /**
   * Text for a column that compares as bytes. H2 takes a string there only until it plans the
   * statement again, which any other connection can bring about. On MySQL a string would pass
   * through the connection's character set, which may turn different keys into the same "?".
   */
  Object exact(String text) {
    return this == POSTGRESQL ? text : text.getBytes(UTF_8);
  }

  /** Whether an insert's count of 1 shows that the row is new. MySQL's drivers count found rows. */
  boolean countsOnlyNewRows() {
    return this != MYSQL;
  }

  /**
   * Whether a deadlock's victim, which has lost all its work, goes on in a new transaction.
   * PostgreSQL refuses every further statement.
   */
  boolean goesOnAfterRollback() {
    return this != POSTGRESQL;
  }

  /**
   * Whether a local transaction is still open and whole, just after one statement has failed. MySQL
   * refuses to set a transaction's mode only while one is open.
   */
  boolean survives(Connection connection) {
    try (Statement probe = connection.createStatement()) {
      probe.execute(this == MYSQL ? "SET TRANSACTION READ WRITE" : "SELECT 1");
      return this == POSTGRESQL;
    } catch (SQLException e) {
      return this == MYSQL && e.getErrorCode() == MYSQL_IN_TRANSACTION;
    }
  }

  /** Whether a local transaction lost a race, and can simply be started again. */
  boolean isRace(SQLException error) {
    int code = error.getErrorCode();
    if (this == MYSQL && code == MYSQL_LOCK_TIMEOUT) {
      return false; // Connector/J gives it a deadlock's state, but each go would wait as long
      // again.
    }
    return String.valueOf(error.getSQLState()).startsWith("40")
        || (this == H2 && (code == H2_LOCK_TIMEOUT || code == H2_CONCURRENT_UPDATE))
        || (this == MYSQL && code == MYSQL_RECORD_CHANGED);
  }

  /** H2 has no insert that passes over a duplicate. */
  boolean isDuplicate(SQLException error) {
    return this == H2 && "23505".equals(error.getSQLState());
  }

  /**
   * Pauses before another go at a lost race, or throws the error if it is none or has come too
   * often.
   */
  void backOffOrThrow(SQLException error, int races) throws SQLException {
    if (!isRace(error) || races == MAX_RACES) {
      throw error;
    }
    LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(1, 1_000_000L * (races + 1)));
  }
}
