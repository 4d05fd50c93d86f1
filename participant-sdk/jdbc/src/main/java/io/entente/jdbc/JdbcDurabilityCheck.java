package io.entente.jdbc;

import static java.util.Objects.requireNonNullElse;

import io.entente.protocol.internal.Text;
import io.entente.sdk.DataLoss;
import io.entente.sdk.internal.DurabilityFindings;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;

/** Refuses a database whose settings let it lose a commit, unless the user has accepted that. */
final class JdbcDurabilityCheck {
  private final BorrowedConnection session;
  private final DurabilityFindings findings;

  private JdbcDurabilityCheck(BorrowedConnection session, Set<DataLoss> accepted) {
    this.session = session;
    findings = new DurabilityFindings(accepted);
  }

  /** Checks the server, and the store's tables, which must exist. */
  static void run(
      BorrowedConnection session, JdbcDialect dialect, Set<DataLoss> accepted, String... tables)
      throws SQLException {
    JdbcDurabilityCheck check = new JdbcDurabilityCheck(session, accepted);
    switch (dialect) {
      case H2 -> check.h2();
      case POSTGRESQL -> check.postgresql(tables);
      case MYSQL -> {
        check.mysqlLogs();
        check.mysqlEngines(tables);
      }
    }
    check.findings.refuseUnaccepted(
        "this database",
        "JdbcBarrier.of, JdbcIdempotence.of or the undo log's accepting",
        "entente.accept-data-loss");
  }

  /** A database in memory promises nothing, and loses the user's data together with the rows. */
  private void h2() throws SQLException {
    if (text("SELECT DATABASE_PATH()").isEmpty()) {
      return;
    }
    String delay =
        "SELECT SETTING_VALUE FROM INFORMATION_SCHEMA.SETTINGS WHERE SETTING_NAME = 'WRITE_DELAY'"
            + " AND SETTING_VALUE <> '0'";
    if (!text(delay).isEmpty()) {
      // The remedy is free, so there is no reason to accept this.
      throw new SQLException(
          "this H2 file would lose its latest commits in a crash; add ;WRITE_DELAY=0 to its URL");
    }
    findings.add(
        DataLoss.ON_CRASH,
        "H2 does not sync its file at a commit, whatever its settings, so use PostgreSQL, MariaDB"
            + " or MySQL to survive a power cut");
  }

  private void postgresql(String... tables) throws SQLException {
    for (String setting : List.of("fsync", "synchronous_commit")) {
      if (text("SELECT current_setting(?)", setting).equals("off")) {
        findings.add(DataLoss.ON_CRASH, setting + " is off, and should be on");
      }
    }
    for (String table : tables) {
      if (text("SELECT relpersistence FROM pg_class WHERE oid = to_regclass(?)", table)
          .equals("u")) {
        findings.add(DataLoss.ON_CRASH, table + " is UNLOGGED, and should be LOGGED");
      }
    }
  }

  private void mysqlLogs() throws SQLException {
    String flush = text("SELECT @@innodb_flush_log_at_trx_commit");
    // MariaDB's 3 syncs at the prepare as well as at the commit.
    if (!flush.equals("1") && !flush.equals("3")) {
      findings.add(
          DataLoss.ON_CRASH, "innodb_flush_log_at_trx_commit is " + flush + ", and should be 1");
    }
    // After a crash, InnoDB rolls back a prepared transaction that the binary log has lost.
    String binlog = text("SELECT @@sync_binlog FROM DUAL WHERE @@log_bin AND @@sync_binlog <> 1");
    if (!binlog.isEmpty() && !flush.equals("3")) {
      findings.add(DataLoss.ON_CRASH, "sync_binlog is " + binlog + ", and should be 1");
    }
    if (!text("SHOW GLOBAL STATUS WHERE Variable_name = 'Innodb_redo_log_enabled' AND Value ="
            + " 'OFF'")
        .isEmpty()) {
      findings.add(
          DataLoss.ON_CRASH, "the redo log is disabled; run ALTER INSTANCE ENABLE INNODB REDO_LOG");
    }
  }

  private void mysqlEngines(String... tables) throws SQLException {
    for (String table : tables) {
      String engine =
          text(
              "SELECT ENGINE FROM information_schema.TABLES WHERE TABLE_SCHEMA = DATABASE() AND"
                  + " TABLE_NAME = ?",
              table);
      if (engine.equalsIgnoreCase("InnoDB")) {
        continue;
      }
      String cause =
          "%s has the engine %s; run ALTER TABLE %s ENGINE=InnoDB"
              .formatted(table, Text.quote(engine), table);
      if (text("SELECT TRANSACTIONS FROM information_schema.ENGINES WHERE ENGINE = ?", engine)
          .equals("NO")) {
        // Every rollback would go wrong, with no crash at all, so it cannot be accepted.
        throw new SQLException("a table with no transactions cannot be used: " + cause);
      }
      findings.add(DataLoss.UNKNOWN_SETTINGS, cause);
    }
  }

  /** Empty for no row, and for NULL. */
  private String text(String query, Object... parameters) throws SQLException {
    return session
        .first(query, row -> requireNonNullElse(row.getString(1), ""), parameters)
        .orElse("");
  }
}
