package io.entente.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.entente.sdk.Rejected;
import io.entente.sdk.RolledBackException;
import io.entente.sdk.Transaction;
import io.entente.undo.JdbcUndoLog;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import javax.sql.DataSource;

/** A coordinator, and a database both as it is and wrapped. */
abstract class UndoRig extends Rig {
  static final String STOCK =
      "CREATE TABLE stock (id INT PRIMARY KEY, name VARCHAR(20) UNIQUE, n INT)";
  static final String ITEMS =
      "INSERT INTO stock VALUES (1, 'book', 10), (2, 'pen', 20), (3, 'ink', 30)";

  Flavor flavor;
  HikariDataSource plain;
  DataSource wrapped;

  /** Statements on a connection. */
  interface Use {
    void run(Connection connection) throws Exception;
  }

  /** A transaction in another thread, which has run its work and waits to be ended. */
  final class Running {
    final CompletableFuture<Boolean> worked = new CompletableFuture<>();
    final CompletableFuture<Boolean> commits = new CompletableFuture<>();
    final CompletableFuture<Boolean> ended;

    Running(String xid, Transaction.Body<?> work) {
      own(() -> commits.complete(false));
      ended =
          CompletableFuture.supplyAsync(
              () ->
                  caller.inTransaction(
                      xid,
                      tx -> {
                        try {
                          work.run(tx);
                        } catch (Exception e) {
                          worked.completeExceptionally(e);
                          throw e;
                        }
                        worked.complete(true);
                        if (!commits.join()) {
                          throw new Rejected("no");
                        }
                        return true;
                      }),
              task -> new Thread(task).start());
    }

    Running await() {
      worked.join();
      return this;
    }

    void commit() {
      commits.complete(true);
      ended.join();
    }

    void rollBack() {
      commits.complete(false);
      assertThatThrownBy(ended::join).hasCauseInstanceOf(RolledBackException.class);
    }
  }

  void open(Flavor chosen, String... setUp) throws SQLException {
    open(chosen, builder -> builder, setUp);
  }

  void open(Flavor chosen, UnaryOperator<JdbcUndoLog.Builder> options, String... setUp)
      throws SQLException {
    flavor = chosen;
    plain = pool(flavor.fresh());
    run(plain, setUp);
    wrapped =
        caller.dataSource(
            "db",
            options.apply(JdbcUndoLog.builder(plain).lockWait(Duration.ofMinutes(1))).build());
  }

  /** It closes after the clients that use it. */
  HikariDataSource pool(HikariConfig settings) {
    HikariDataSource pool = new HikariDataSource(settings);
    owned.addLast(pool);
    return pool;
  }

  static int run(DataSource source, String... statements) throws SQLException {
    try (Connection connection = source.getConnection()) {
      return run(connection, statements);
    }
  }

  /** Returns the last one's count. */
  static int run(Connection connection, String... statements) throws SQLException {
    int count = 0;
    try (Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
        count = statement.getUpdateCount();
      }
    }
    return count;
  }

  static List<String> rows(ResultSet rows) throws SQLException {
    List<String> all = new ArrayList<>();
    while (rows.next()) {
      StringJoiner row = new StringJoiner(" ");
      for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
        boolean binary =
            rows.getMetaData().getColumnClassName(i).matches(".*(\\[B|byte\\[]|Blob)")
                && rows.getBytes(i) != null;
        row.add(binary ? HexFormat.of().formatHex(rows.getBytes(i)) : rows.getString(i));
      }
      all.add(row.toString());
    }
    return all;
  }

  static List<String> query(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      return rows(statement.executeQuery(sql));
    }
  }

  List<String> query(String sql) throws SQLException {
    try (Connection connection = plain.getConnection()) {
      return query(connection, sql);
    }
  }

  /**
   * Whole tables, as the driver shows them. MariaDB's text leaves digits out, and its checksum does
   * not.
   */
  List<String> dump(String... tables) throws SQLException {
    List<String> all = new ArrayList<>();
    for (String table : tables) {
      query("SELECT * FROM " + table).stream().sorted().forEach(all::add);
      all.addAll(flavor.isMySql() ? query("CHECKSUM TABLE " + table) : List.of());
    }
    return all;
  }

  Running start(String xid, String... statements) {
    return new Running(xid, tx -> run(wrapped, statements));
  }

  /** Runs work in a transaction that then rolls back, and fails if the work does. */
  void rollBack(Use work) {
    assertThatThrownBy(
            () ->
                caller.inTransaction(
                    caller.newXid(),
                    tx -> {
                      try (Connection connection = wrapped.getConnection()) {
                        work.run(connection);
                      }
                      throw new Rejected("no");
                    }))
        .isInstanceOf(RolledBackException.class)
        .satisfies(
            thrown -> {
              if (!(thrown.getCause() instanceof Rejected)) {
                throw new IllegalStateException(thrown);
              }
            });
  }

  /** The work must change the tables, and the rollback must put them back. */
  void assertUndone(Use work, String... tables) throws SQLException {
    List<String> before = dump(tables);
    rollBack(
        connection -> {
          work.run(connection);
          assertThat(dump(tables)).isNotEqualTo(before);
        });
    assertThat(dump(tables)).isEqualTo(before);
    assertThat(locks()).isEmpty();
  }

  JsonNode locks() {
    return entente("locks", "--json").json().get("locks");
  }

  void awaitWaiters(String... xids) {
    eventually()
        .untilAsserted(
            () ->
                assertThat(locks().path(0).path("waiters"))
                    .map(JsonNode::asText)
                    .containsExactly(xids));
  }
}
