package io.entente.undo.internal.survey;

import static java.util.Objects.requireNonNullElse;

import io.entente.protocol.internal.Text;
import io.entente.undo.internal.record.StatementRunner;
import io.entente.undo.internal.record.local.PoolDeadlockDetector;
import io.entente.undo.internal.record.local.RecordedTransaction;
import io.entente.undo.internal.record.local.UndoDatabase;
import io.entente.undo.internal.record.statement.StatementRequest;
import io.entente.undo.internal.schema.ExemptTables;
import io.entente.undo.internal.schema.OrmMappings;
import io.entente.undo.internal.schema.TableCache;
import io.entente.undo.internal.schema.TableReader;
import io.entente.undo.internal.schema.UndoDialect;
import io.entente.undo.internal.schema.WritingFunctions;
import io.entente.undo.internal.sql.SqlParser;
import io.entente.undo.internal.sql.SqlRefusals;
import io.entente.undo.internal.sql.SqlSyntax;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Applies the undo log's own rules to statements, and runs none. Safe for many threads. */
public final class StatementChecker {
  private final Set<String> trusted;
  private final OrmMappings mappings;
  private final boolean assumesNoTriggers;
  private volatile @Nullable UndoDialect dialect;
  private volatile @Nullable UndoDatabase database;

  /** One step of a check. */
  private interface Check {
    void run(StatementRunner execution) throws SQLException;
  }

  public StatementChecker(Set<String> trusted, OrmMappings mappings, boolean assumesNoTriggers) {
    this.trusted = trusted;
    this.mappings = mappings;
    this.assumesNoTriggers = assumesNoTriggers;
  }

  /** Runs no statement. Until the first check, it goes by the database's default settings. */
  SqlSyntax syntax(Connection connection) throws SQLException {
    UndoDialect known = dialect;
    if (known != null) {
      return known.syntax();
    }
    return switch (connection.getMetaData().getDatabaseProductName()) {
      case "MySQL", "MariaDB" -> new SqlSyntax(SqlSyntax.Family.MYSQL, true, false, false, true);
      case "H2" -> new SqlSyntax(SqlSyntax.Family.H2, false, true, false, true);
      default -> new SqlSyntax(SqlSyntax.Family.POSTGRESQL, false, true, false, true);
    };
  }

  /** Forgets the schema, which tests change more often than services do. */
  void forget() {
    database = null;
  }

  /** What stands against its statements. It reads the catalog through the connection. */
  List<FailedCheck> judge(Connection connection, StatementSample sample) {
    List<FailedCheck> verdicts = new ArrayList<>();
    for (StatementRequest request : sample.orders()) {
      FailedCheck verdict =
          sample.refusal() != null
              ? new FailedCheck(request, true, sample.refusal())
              : attempt(connection, request, execution -> check(execution, request));
      if (verdict != null) {
        verdicts.add(verdict);
      }
    }
    FailedCheck together =
        sample.batch() && verdicts.isEmpty()
            ? attempt(
                connection,
                sample.orders().get(0),
                execution -> execution.addBatch(sample.orders()))
            : null;
    return together == null ? verdicts : List.of(together);
  }

  private static void check(StatementRunner execution, StatementRequest request)
      throws SQLException {
    if (execution.add(request)) {
      execution.check();
    }
  }

  private @Nullable FailedCheck attempt(
      Connection connection, StatementRequest request, Check check) {
    try {
      RecordedTransaction local = new RecordedTransaction(connection, database(connection));
      try {
        check.run(new StatementRunner(local, null));
      } finally {
        local.forgetTables();
      }
      return null;
    } catch (SQLException | RuntimeException e) {
      String reason = SqlRefusals.reason(e);
      return reason != null
          ? new FailedCheck(request, true, reason)
          : new FailedCheck(
              request,
              false,
              // MariaDB's driver names the connection, which would make each one distinct.
              requireNonNullElse(e.getMessage(), e.toString())
                  .replaceFirst("^\\(conn=\\d+\\) ", "")
                  .replaceFirst("(?s)(; SQL statement:)?\n.*", ""));
    }
  }

  private UndoDatabase database(Connection connection) throws SQLException {
    UndoDatabase known = database;
    if (known == null) {
      UndoDialect spoken = dialect(connection);
      WritingFunctions writers = new WritingFunctions(spoken, trusted);
      String home =
          spoken.syntax().family() == SqlSyntax.Family.MYSQL
              ? connection.getCatalog()
              : connection.getSchema();
      known =
          new UndoDatabase(
              spoken,
              new SqlParser(spoken.syntax()),
              new TableCache(
                  spoken,
                  new TableReader(
                      spoken, writers, requireNonNullElse(home, ""), assumesNoTriggers)),
              writers,
              mappings,
              new ExemptTables(spoken, mappings),
              null,
              new PoolDeadlockDetector(System::nanoTime),
              0,
              () -> null);
      database = known;
    }
    return known;
  }

  private UndoDialect dialect(Connection connection) throws SQLException {
    UndoDialect known = dialect;
    if (known == null) {
      String product = connection.getMetaData().getDatabaseProductName();
      if (!List.of("H2", "PostgreSQL", "MySQL", "MariaDB").contains(product)) {
        throw SqlRefusals.because("the undo log does not support " + Text.quote(product));
      }
      known = UndoDialect.of(connection);
      dialect = known;
    }
    return known;
  }
}
