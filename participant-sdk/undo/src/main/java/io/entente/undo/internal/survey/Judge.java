package io.entente.undo.internal.survey;

import static java.util.Objects.requireNonNullElse;

import io.entente.protocol.internal.Text;
import io.entente.undo.internal.record.Database;
import io.entente.undo.internal.record.Demand;
import io.entente.undo.internal.record.Execution;
import io.entente.undo.internal.record.Local;
import io.entente.undo.internal.record.Order;
import io.entente.undo.internal.schema.Catalog;
import io.entente.undo.internal.schema.Dialect;
import io.entente.undo.internal.schema.Exemptions;
import io.entente.undo.internal.schema.Mappings;
import io.entente.undo.internal.schema.TableReader;
import io.entente.undo.internal.schema.Writers;
import io.entente.undo.internal.sql.Parser;
import io.entente.undo.internal.sql.Refusal;
import io.entente.undo.internal.sql.Syntax;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Applies the undo log's own rules to statements, and runs none. Safe for many threads. */
public final class Judge {
  private final Set<String> trusted;
  private final Mappings mappings;
  private final boolean assumesNoTriggers;
  private volatile @Nullable Dialect dialect;
  private volatile @Nullable Database database;

  /** One step of a check. */
  private interface Check {
    void run(Execution execution) throws SQLException;
  }

  public Judge(Set<String> trusted, Mappings mappings, boolean assumesNoTriggers) {
    this.trusted = trusted;
    this.mappings = mappings;
    this.assumesNoTriggers = assumesNoTriggers;
  }

  /** Runs no statement. Until the first check, it goes by the database's default settings. */
  Syntax syntax(Connection connection) throws SQLException {
    Dialect known = dialect;
    if (known != null) {
      return known.syntax();
    }
    return switch (connection.getMetaData().getDatabaseProductName()) {
      case "MySQL", "MariaDB" -> new Syntax(Syntax.Family.MYSQL, true, false, false, true);
      case "H2" -> new Syntax(Syntax.Family.H2, false, true, false, true);
      default -> new Syntax(Syntax.Family.POSTGRESQL, false, true, false, true);
    };
  }

  /** Forgets the schema, which tests change more often than services do. */
  void forget() {
    database = null;
  }

  /** What stands against its statements. It reads the catalog through the connection. */
  List<Verdict> judge(Connection connection, Sample sample) {
    List<Verdict> verdicts = new ArrayList<>();
    for (Order order : sample.orders()) {
      Verdict verdict =
          sample.refusal() != null
              ? new Verdict(order, true, sample.refusal())
              : attempt(connection, order, execution -> check(execution, order));
      if (verdict != null) {
        verdicts.add(verdict);
      }
    }
    Verdict together =
        sample.batch() && verdicts.isEmpty()
            ? attempt(
                connection,
                sample.orders().get(0),
                execution -> execution.addBatch(sample.orders()))
            : null;
    return together == null ? verdicts : List.of(together);
  }

  private static void check(Execution execution, Order order) throws SQLException {
    if (execution.add(order)) {
      execution.check();
    }
  }

  private @Nullable Verdict attempt(Connection connection, Order order, Check check) {
    try {
      Local local = new Local(connection, database(connection));
      try {
        check.run(new Execution(local, null));
      } finally {
        local.forgetTables();
      }
      return null;
    } catch (SQLException | RuntimeException e) {
      String reason = Refusal.reason(e);
      return reason != null
          ? new Verdict(order, true, reason)
          : new Verdict(
              order,
              false,
              // MariaDB's driver names the connection, which would make each one distinct.
              requireNonNullElse(e.getMessage(), e.toString())
                  .replaceFirst("^\\(conn=\\d+\\) ", "")
                  .replaceFirst("(?s)(; SQL statement:)?\n.*", ""));
    }
  }

  private Database database(Connection connection) throws SQLException {
    Database known = database;
    if (known == null) {
      Dialect spoken = dialect(connection);
      Writers writers = new Writers(spoken, trusted);
      String home =
          spoken.syntax().family() == Syntax.Family.MYSQL
              ? connection.getCatalog()
              : connection.getSchema();
      known =
          new Database(
              spoken,
              new Parser(spoken.syntax()),
              new Catalog(
                  spoken,
                  new TableReader(
                      spoken, writers, requireNonNullElse(home, ""), assumesNoTriggers)),
              writers,
              mappings,
              new Exemptions(spoken, mappings),
              null,
              new Demand(System::nanoTime),
              0,
              () -> null);
      database = known;
    }
    return known;
  }

  private Dialect dialect(Connection connection) throws SQLException {
    Dialect known = dialect;
    if (known == null) {
      String product = connection.getMetaData().getDatabaseProductName();
      if (!List.of("H2", "PostgreSQL", "MySQL", "MariaDB").contains(product)) {
        throw Refusal.because("the undo log does not support " + Text.quote(product));
      }
      known = Dialect.of(connection);
      dialect = known;
    }
    return known;
  }
}
