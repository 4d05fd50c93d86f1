package io.entente.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.entente.sdk.DataLoss;
import io.entente.sdk.idempotence.IdempotenceStore;
import io.entente.sdk.internal.idempotence.IdempotenceRecords;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Set;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Idempotence records in one table. */
final class JdbcRecords implements IdempotenceStore, IdempotenceRecords {
  private final DataSource source;
  private final boolean createTable;
  private final Set<DataLoss> accepted;
  private volatile @Nullable RecordSql statements;

  JdbcRecords(DataSource source, boolean createTable, Set<DataLoss> accepted) {
    this.accepted = Set.copyOf(accepted);
    this.source = requireNonNull(source, "dataSource");
    this.createTable = createTable;
  }

  @Override
  public void open() throws SQLException, IOException {
    try (BorrowedConnection session = new BorrowedConnection(source)) {
      RecordSql found = new RecordSql(JdbcDialect.of(session.connection));
      TableSetUp.setUp(
          session,
          found.dialect,
          "idempotence",
          createTable,
          probe ->
              probe.first(found.read + " AND expires_at = 0", row -> 0, found.dialect.exact("")));
      JdbcDurabilityCheck.run(session, found.dialect, accepted, "entente_idempotence");
      if (found.dialect == JdbcDialect.MYSQL) {
        requireUtf8Keys(session);
      }
      statements = found;
    }
  }

  /**
   * Release 1 stored keys in the connection's character set, and work under those would run again.
   */
  private static void requireUtf8Keys(BorrowedConnection session) throws SQLException {
    String charset =
        session.first("SELECT @@character_set_client", row -> row.getString(1)).orElseThrow();
    String foreign =
        "NOT CAST(CONVERT(CONCAT(id, ' ', status) USING utf8mb4) AS BINARY) <=> CONCAT(id, ' ',"
            + " status)";
    if (!charset.startsWith("utf8")
        && session
            .first("SELECT 1 FROM entente_idempotence WHERE " + foreign + " LIMIT 1", row -> true)
            .isPresent()) {
      throw new SQLException(
          "entente_idempotence has keys that release 1 stored in %1$s; stop the instances that still run it, and run this once: UPDATE entente_idempotence SET id = CONVERT(CONVERT(id USING %1$s) USING utf8mb4), status = CONVERT(CONVERT(status USING %1$s) USING utf8mb4)"
              .formatted(charset));
    }
  }

  private RecordSql sql() {
    return requireNonNull(statements);
  }

  @Override
  public boolean insert(String key, String status, long keepMs) throws SQLException {
    return update(sql().insert, key, status, keepMs) == 1;
  }

  @Override
  public boolean swap(String key, String expected, String next, long keepMs) throws SQLException {
    if (update(sql().swap, keepMs, next, key, expected) == 1) {
      return true;
    }
    // With useAffectedRows, a row that was given the values that it had is not counted.
    Entry entry = sql().dialect == JdbcDialect.MYSQL && expected.equals(next) ? read(key) : null;
    return entry != null && entry.status().equals(expected);
  }

  @Override
  public @Nullable Entry read(String key) throws SQLException {
    try (BorrowedConnection session = new BorrowedConnection(source)) {
      return session
          .first(
              sql().read,
              row ->
                  new Entry(
                      text(row, 1), text(row, 2), text(row, 3), row.getBoolean(4), text(row, 5)),
              exact(key))
          .orElse(null);
    }
  }

  private static String text(ResultSet row, int column) throws SQLException {
    byte[] bytes = row.getBytes(column);
    return bytes == null ? "" : new String(bytes, UTF_8);
  }

  @Override
  public boolean delete(String key) throws SQLException {
    return update(RecordSql.DELETE, key) == 1;
  }

  @Override
  public boolean claim(Claim claim) throws SQLException {
    return update(
            sql().claim,
            claim.key(),
            claim.request(),
            claim.holder(),
            claim.leaseMs(),
            claim.keepMs())
        == 1;
  }

  @Override
  public boolean takeOver(Claim claim, String from) throws SQLException {
    return update(
            sql().takeOver, claim.keepMs(), claim.leaseMs(), claim.holder(), claim.key(), from)
        == 1;
  }

  @Override
  public void renew(Claim claim) throws SQLException {
    update(sql().renew, claim.keepMs(), claim.leaseMs(), claim.key(), claim.holder());
  }

  @Override
  public void release(Claim claim) throws SQLException {
    update(sql().release, claim.key(), claim.holder());
  }

  @Override
  public boolean finish(Claim claim, String result) throws SQLException {
    return update(sql().finish, finishing(claim, result)) == 1;
  }

  private static Object[] finishing(Claim claim, String result) {
    return new Object[] {
      claim.keepMs() - claim.leaseMs(), result.getBytes(UTF_8), claim.key(), claim.holder()
    };
  }

  @Override
  public boolean hasTransactions() {
    return true;
  }

  @Override
  public boolean transact(Claim claim, Work work) throws Exception {
    for (int races = 0; ; races++) {
      try {
        return transactOnce(claim, work);
      } catch (SQLException e) {
        sql().dialect.backOffOrThrow(e, races);
        Entry entry = read(claim.key());
        if (entry == null || !entry.holder().equals(claim.holder())) {
          return false;
        } else if (entry.status().equals(DONE)) {
          return true;
        }
      }
    }
  }

  /** A marker row, which never commits, shows that the work's transaction is still the same one. */
  private boolean transactOnce(Claim claim, Work work) throws Exception {
    try (BorrowedConnection session = new BorrowedConnection(source)) {
      String marker = "\t" + claim.holder(); // No key has a control character.
      session.update(sql().insert, exact(marker, "marker", claim.keepMs()));
      String result = work.run(HandlerConnection.guard(session.connection));
      if (session.update(RecordSql.DELETE, exact(marker)) != 1) {
        throw new SQLException(
            "the local transaction was rolled back under the work; did it swallow an error?");
      }
      boolean held = session.update(sql().finish, exact(finishing(claim, result))) == 1;
      if (held) {
        session.commit();
      }
      return held;
    }
  }

  @Override
  public boolean lock(Claim claim, Object local) throws SQLException {
    return new BorrowedConnection((Connection) local)
        .first(
            "SELECT 1 FROM entente_idempotence WHERE id = ? AND holder = ? FOR UPDATE",
            row -> true,
            exact(claim.key(), claim.holder()))
        .isPresent();
  }

  @Override
  public void purge() throws SQLException {
    long now;
    try (BorrowedConnection session = new BorrowedConnection(source)) {
      now = session.first(sql().now, row -> row.getLong(1)).orElseThrow();
    }
    Object[] parameters =
        sql().dialect == JdbcDialect.POSTGRESQL ? new Object[] {now, now} : new Object[] {now};
    int deleted;
    do {
      deleted = update(sql().purge, parameters);
    } while (deleted == RecordSql.PURGE_BATCH);
  }

  /** Every text in this table compares as bytes. */
  private Object[] exact(Object... parameters) {
    return Arrays.stream(parameters)
        .map(each -> each instanceof String text ? sql().dialect.exact(text) : each)
        .toArray();
  }

  /** One statement as its own transaction, which with auto-commit is one round trip. */
  private int update(String statement, Object... parameters) throws SQLException {
    try (Connection connection = source.getConnection()) {
      boolean manual = !connection.getAutoCommit();
      for (int races = 0; ; races++) {
        try {
          int changed = BorrowedConnection.update(connection, statement, exact(parameters));
          if (manual) {
            connection.commit();
          }
          return changed;
        } catch (SQLException e) {
          if (manual) {
            connection.rollback();
          }
          if (sql().dialect.isDuplicate(e)) {
            return 0;
          }
          sql().dialect.backOffOrThrow(e, races);
        }
      }
    }
  }
}
