package io.entente.undo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.entente.rigs.CoordinatorRig;
import io.entente.sdk.Rejected;
import io.entente.sdk.RolledBackException;
import io.entente.sdk.Transaction;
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
public abstract class UndoRig extends CoordinatorRig {
  public static final String STOCK =
      "CREATE TABLE stock (id INT PRIMARY KEY, name VARCHAR(20) UNIQUE, n INT)";
  public static final String ITEMS =
      "INSERT INTO stock VALUES (1, 'book', 10), (2, 'pen', 20), (3, 'ink', 30)";

  public UndoDatabaseKind kind;
  public HikariDataSource plain;
  public DataSource wrapped;

  /** Statements on a connection. */
  public interface Use {
    void run(Connection connection) throws Exception;
  }

  /** A transaction in another thread, which has run its work and waits to be ended. */
  public final class Running {
    final CompletableFuture<Boolean> worked = new CompletableFuture<>();
    public final CompletableFuture<Boolean> commits = new CompletableFuture<>();
    final CompletableFuture<Boolean> ended;

    public Running(String xid, Transaction.Body<?> work) {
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

    public Running await() {
      worked.join();
      return this;
    }

    public void commit() {
      commits.complete(true);
      ended.join();
    }

    public void rollBack() {
      commits.complete(false);
      assertThatThrownBy(ended::join).hasCauseInstanceOf(RolledBackException.class);
    }
  }

  public void open(UndoDatabaseKind chosen, String... setUp) throws SQLException {
    open(chosen, builder -> builder, setUp);
  }

  public void open(
      UndoDatabaseKind chosen, UnaryOperator<JdbcUndoLog.Builder> options, String... setUp)
      throws SQLException {
    kind = chosen;
    plain = pool(kind.fresh());
    run(plain, setUp);
    wrapped =
        caller.dataSource(
            "db",
            options.apply(JdbcUndoLog.builder(plain).lockWait(Duration.ofMinutes(1))).build());
  }

  /** It closes after the clients that use it. */
  public HikariDataSource pool(HikariConfig settings) {
    HikariDataSource pool = new HikariDataSource(settings);
    owned.addLast(pool);
    return pool;
  }

  public static int run(DataSource source, String... statements) throws SQLException {
    try (Connection connection = source.getConnection()) {
      return run(connection, statements);
    }
  }

  /** Returns the last one's count. */
  public static int run(Connection connection, String... statements) throws SQLException {
    int count = 0;
    try (Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
        count = statement.getUpdateCount();
      }
    }
    return count;
  }

  public static List<String> rows(ResultSet rows) throws SQLException {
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

  public static List<String> query(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      return rows(statement.executeQuery(sql));
    }
  }

  public List<String> query(String sql) throws SQLException {
    try (Connection connection = plain.getConnection()) {
      return query(connection, sql);
    }
  }

  /**
   * Whole tables, as the driver shows them. MariaDB's text leaves digits out, and its checksum does
   * not.
   */
  public List<String> dump(String... tables) throws SQLException {
    List<String> all = new ArrayList<>();
    for (String table : tables) {
      query("SELECT * FROM " + table).stream().sorted().forEach(all::add);
      all.addAll(kind.isMySql() ? query("CHECKSUM TABLE " + table) : List.of());
    }
    return all;
  }

  public Running start(String xid, String... statements) {
    return new Running(xid, tx -> run(wrapped, statements));
  }

  /** Runs work in a transaction that then rolls back, and fails if the work does. */
  public void rollBack(Use work) {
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
  public void assertUndone(Use work, String... tables) throws SQLException {
    List<String> before = dump(tables);
    rollBack(
        connection -> {
          work.run(connection);
          assertThat(dump(tables)).isNotEqualTo(before);
        });
    assertThat(dump(tables)).isEqualTo(before);
    assertThat(locks()).isEmpty();
  }

  public JsonNode locks() {
    return entente("locks", "--json").json().get("locks");
  }

  public void awaitWaiters(String... xids) {
    eventually()
        .untilAsserted(
            () ->
                assertThat(locks().path(0).path("waiters"))
                    .map(JsonNode::asText)
                    .containsExactly(xids));
  }
}
