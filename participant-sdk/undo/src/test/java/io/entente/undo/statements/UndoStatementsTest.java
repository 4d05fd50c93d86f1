package io.entente.undo.statements;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.entente.undo.JdbcUndoLog;
import io.entente.undo.UndoDatabaseKind;
import io.entente.undo.UndoRig;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.sql.DataSource;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What is undone, and what is refused. */
class UndoStatementsTest extends UndoRig {
  private static final String COUNTS = "SELECT n FROM stock ORDER BY id";

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void aRowThatChangesManyTimesIsUndoneInReverseOrder(UndoDatabaseKind chosen) throws SQLException {
    open(chosen, STOCK, ITEMS);
    String[] steps = {
      "UPDATE stock SET n = n + 1 WHERE id = 1",
      "DELETE FROM stock WHERE id = 1",
      "UPDATE stock SET name = 'book' WHERE id = 2",
      "INSERT INTO stock VALUES (1, 'pen', 5)",
      "UPDATE stock SET n = n * 2"
    };
    assertUndone(connection -> run(connection, steps), "stock");
    assertUndone(
        connection -> {
          connection.setAutoCommit(false);
          run(connection, steps);
          connection.commit();
          run(connection, "UPDATE stock SET n = 0");
          connection.setAutoCommit(true);
        },
        "stock");
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void generatedKeysReachTheUserAndAreUndone(UndoDatabaseKind chosen) throws SQLException {
    open(chosen, "CREATE TABLE t (id " + chosen.serial() + " PRIMARY KEY, v INT)");
    assertUndone(
        connection -> {
          try (PreparedStatement insert =
                  connection.prepareStatement("INSERT INTO t (v) VALUES (?)", new String[] {"id"});
              Statement statement = connection.createStatement()) {
            for (int v = 1; v <= 3; v++) {
              insert.setInt(1, v);
              insert.addBatch();
            }
            assertThat(insert.executeBatch()).containsExactly(1, 1, 1);
            assertThat(rows(insert.getGeneratedKeys())).containsExactly("1", "2", "3");
            assertThat(
                    statement.executeUpdate(
                        "INSERT INTO t (id, v) VALUES (DEFAULT, 4), (DEFAULT, 5)",
                        Statement.RETURN_GENERATED_KEYS))
                .isEqualTo(2);
            assertThat(rows(statement.getGeneratedKeys()).get(0))
                .isEqualTo(chosen == UndoDatabaseKind.POSTGRESQL ? "4 4" : "4");
            assertThat(statement.executeUpdate("INSERT INTO t (v) SELECT v FROM t WHERE v > 1"))
                .isEqualTo(4);
          }
        },
        "t");
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void upsertsAndCompositeKeysAreUndone(UndoDatabaseKind chosen) throws SQLException {
    open(
        chosen,
        "CREATE TABLE t (a INT, b VARCHAR(9), v INT, PRIMARY KEY (b, a))",
        "INSERT INTO t VALUES (1, 'x', 1), (2, 'x', 2), (1, 'y', 3)",
        "CREATE TABLE u (id " + chosen.serial() + " PRIMARY KEY, code INT UNIQUE, v INT)",
        "INSERT INTO u (code, v) VALUES (7, 1)");
    assertUndone(
        connection -> {
          try (PreparedStatement upsert =
              connection.prepareStatement(
                  chosen.upsert(
                      "t", "a, b, v", "a, b", "(?, ?, ?), (9, 'x', 9), (2, 'x', 2)", "v"))) {
            upsert.setInt(1, 1);
            upsert.setString(2, "x");
            upsert.setInt(3, 8);
            assertThat(upsert.executeUpdate()).isEqualTo(chosen.isMySql() ? 4 : 3);
          }
          run(
              connection,
              chosen.upsert("u", "code, v", "code", "(7, 2), (8, 3)", "v"),
              "UPDATE t SET v = v + 1 WHERE a < 9",
              "DELETE FROM t WHERE b = 'y'");
          assertThat(query("SELECT a, v FROM t ORDER BY a")).containsExactly("1 9", "2 3", "9 9");
          assertThat(query("SELECT code, v FROM u ORDER BY code")).containsExactly("7 2", "8 3");
        },
        "t",
        "u");
  }

  @ParameterizedTest
  @EnumSource(
      value = UndoDatabaseKind.class,
      names = {"POSTGRESQL", "MARIADB"})
  void returningAndInsertsThatPassOverDuplicatesWork(UndoDatabaseKind chosen) throws SQLException {
    open(chosen, STOCK, ITEMS);
    assertUndone(
        connection -> {
          assertThat(
                  query(
                      connection,
                      "INSERT INTO stock VALUES (4, 'a', 1), (5, 'b', 2) RETURNING id, n + 1"))
              .containsExactly("4 2", "5 3");
          assertThat(query(connection, "DELETE FROM stock WHERE id = 2 RETURNING name"))
              .containsExactly("pen");
          assertThat(
                  run(
                      connection,
                      chosen
                          .pick(
                              "", "INSERT INTO %s ON CONFLICT DO NOTHING", "INSERT IGNORE INTO %s")
                          .formatted("stock VALUES (1, 'c', 0), (6, 'd', 0)")))
              .isOne();
        },
        "stock");
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void whatCannotBeUndoneIsRefusedBeforeItRuns(UndoDatabaseKind chosen) throws SQLException {
    open(
        chosen,
        STOCK,
        ITEMS,
        "CREATE VIEW seen AS SELECT * FROM stock",
        "CREATE TABLE part (id INT PRIMARY KEY, item INT)",
        "INSERT INTO part VALUES (1, 1)");
    List<String> before = dump("stock", "part");
    rollBack(
        connection -> {
          for (String line :
              """
              SAVEPOINT entente_statement | a savepoint's name
              TRUNCATE TABLE part | DDL
              DROP TABLE part | DDL
              CALL anything() | stored procedure
              UPDATE stock SET n = | has no value
              UPDATE stock SET n = (1 | not closed
              DELETE FROM stock WHERE id = 1) OR (1 = 1 | not open
              DELETE FROM stock WHERE | has no condition
              SELECT * FROM OLD TABLE (DELETE FROM part) | a write inside
              SELECT * INTO copy FROM stock | SELECT INTO
              EXPLAIN ANALYZE DELETE FROM part | only queries
              COMMIT | connection's own methods
              SET autocommit = 1 | only queries
              SELECT * FROM (SELECT * FROM stock FOR UPDATE) s | in a subquery
              DELETE FROM entente_barrier | Entente's own
              """
                  .lines()
                  .toList()) {
            String[] parts = line.split(" \\| ");
            assertThatThrownBy(() -> run(connection, parts[0]), line)
                .isInstanceOf(SQLFeatureNotSupportedException.class)
                .hasMessageContaining(parts[1]);
          }
          assertThatThrownBy(() -> run(connection, "UPDATE seen SET n = 0"))
              .isInstanceOf(SQLFeatureNotSupportedException.class);
          assertThatThrownBy(
                  () ->
                      connection
                          .createStatement(ResultSet.TYPE_FORWARD_ONLY, ResultSet.CONCUR_UPDATABLE)
                          .executeQuery(COUNTS))
              .hasMessageContaining("updatable");
          assertThatThrownBy(() -> connection.prepareCall("{call abs(1)}").execute())
              .hasMessageContaining("stored procedure");
          if (chosen.isMySql()) {
            assertThatThrownBy(() -> run(connection, "SELECT 1; DELETE FROM part"))
                .hasMessageContaining("its connection does not allow");
          }
          assertThat(dump("stock", "part")).isEqualTo(before);
        });
    assertUndone(
        connection -> run(connection, "DELETE FROM part", "DELETE FROM stock"), "stock", "part");
    assertThat(run(wrapped, "DROP TABLE part")).as("outside a transaction").isZero();
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void textThatLooksLikeSqlStaysText(UndoDatabaseKind chosen) throws SQLException {
    open(chosen, STOCK, ITEMS);
    String comment = chosen.pick("// '; DELETE\n", "/* /* ' */ ; DELETE */", "# '; DELETE\n");
    String text = chosen.pick("$$'?; WHERE --$$", "$a$'?; WHERE --$a$", "'\\'?; WHERE --'");
    assertUndone(
        connection -> {
          try (PreparedStatement update =
              connection.prepareStatement(
                  "/* ? */ UPDATE stock s "
                      + comment
                      + " SET name = "
                      + text
                      + ", n = ? WHERE s.id = ? -- ?")) {
            update.setInt(1, 7);
            update.setInt(2, 2);
            assertThat(update.executeUpdate()).isOne();
          }
          assertThat(query(connection, "SELECT name, n, 'DELETE' FROM stock WHERE id = 2"))
              .containsExactly("'?; WHERE -- 7 DELETE");
          if (chosen.isMySql()) {
            assertThatThrownBy(() -> run(connection, "SELECT 1 /*!80000 INTO @a */"))
                .hasMessageContaining("comment");
            assertThat(
                    run(
                        connection,
                        "UPDATE stock SET n = n--1 WHERE id > 0 ORDER BY id DESC LIMIT 1"))
                .isOne();
          } else if (chosen == UndoDatabaseKind.POSTGRESQL) {
            assertThat(run(connection, "UPDATE stock SET n = 0 WHERE '{\"ink\": 1}'::jsonb ? name"))
                .isOne();
          }
        },
        "stock");
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void theNextStatementSeesAColumnThatWasAddedOrDropped(UndoDatabaseKind chosen)
      throws SQLException {
    open(chosen, STOCK, ITEMS);
    for (int i = 0;
        i < 8;
        i++) { // PostgreSQL's driver prepares a statement on the server after five uses.
      rollBack(connection -> run(connection, "DELETE FROM stock"));
    }
    run(plain, "ALTER TABLE stock ADD colour VARCHAR(9)", "UPDATE stock SET colour = 'red'");
    assertUndone(connection -> run(connection, "DELETE FROM stock"), "stock");
    run(plain, "ALTER TABLE stock DROP COLUMN n");
    assertUndone(connection -> run(connection, "DELETE FROM stock"), "stock");

    Running open = start("x", "UPDATE stock SET colour = 'blue'").await();
    run(plain, "ALTER TABLE stock ADD size INT DEFAULT 3");
    open.rollBack();
    assertThat(query("SELECT DISTINCT colour, size FROM stock")).containsExactly("red 3");
  }

  /** Runs a statement from outside just before the one that starts with these words. */
  private DataSource meddled(String words, String outside) throws SQLException {
    HikariConfig settings = new HikariConfig();
    plain.copyStateTo(settings);
    settings.setPoolName("meddled");
    settings.setTransactionIsolation("TRANSACTION_READ_COMMITTED");
    AtomicBoolean due = new AtomicBoolean(true);
    HikariDataSource source =
        new HikariDataSource(settings) {
          @Override
          public Connection getConnection() throws SQLException {
            Connection real = super.getConnection();
            return (Connection)
                Proxy.newProxyInstance(
                    getClass().getClassLoader(),
                    new Class<?>[] {Connection.class},
                    (proxy, method, arguments) -> {
                      if (method.getName().equals("prepareStatement")
                          && arguments[0].toString().contains(words)
                          && due.getAndSet(false)) {
                        run(plain, outside);
                      }
                      return method.invoke(real, arguments);
                    });
          }
        };
    owned.addLast(source);
    return caller.dataSource("meddled", JdbcUndoLog.of(source));
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void aRowThatStartsToMatchAfterTheImageIsNotWritten(UndoDatabaseKind chosen) throws SQLException {
    open(chosen, STOCK, ITEMS);
    wrapped = meddled("UPDATE stock SET", "INSERT INTO stock VALUES (4, 'late', 99)");
    rollBack(
        connection -> {
          assertThat(run(connection, "UPDATE stock SET n = 0 WHERE n > 15")).isEqualTo(2);
          assertThat(query(COUNTS)).containsExactly("10", "0", "0", "99");
        });
    assertThat(query(COUNTS)).containsExactly("10", "20", "30", "99");
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void aRowThatAppearsUnderAnUpsertIsImaged(UndoDatabaseKind chosen) throws SQLException {
    open(chosen, STOCK, ITEMS);
    wrapped = meddled("INTO stock", "INSERT INTO stock VALUES (4, 'late', 99)");
    rollBack(
        connection -> {
          run(connection, chosen.upsert("stock", "id, n", "id", "(4, 1)", "n"));
          assertThat(query(COUNTS)).containsExactly("10", "20", "30", "1");
        });
    assertThat(query(COUNTS)).containsExactly("10", "20", "30", "99");
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void savepointsRollbacksAndFailedStatementsDropTheirImages(UndoDatabaseKind chosen)
      throws SQLException {
    open(chosen, STOCK, ITEMS);
    assertUndone(
        connection -> {
          connection.setAutoCommit(false);
          run(connection, "DELETE FROM stock");
          connection.rollback();
          run(connection, "UPDATE stock SET n = 11 WHERE id = 1");
          Savepoint mark = connection.setSavepoint();
          run(connection, "UPDATE stock SET n = 0", "INSERT INTO stock VALUES (4, 'x', 0)");
          assertThatThrownBy(() -> run(connection, "UPDATE stock SET name = 'same'"))
              .isInstanceOf(SQLException.class);
          connection.rollback(mark);
          run(connection, "UPDATE stock SET n = 33 WHERE id = 3");
          connection.commit();
          assertThat(query(COUNTS)).containsExactly("11", "20", "33");
        },
        "stock");
  }

  @ParameterizedTest
  @EnumSource(value = UndoDatabaseKind.class, mode = EnumSource.Mode.EXCLUDE, names = "H2")
  void tenThousandRowsAreUndoneAndOneMoreIsRefused(UndoDatabaseKind chosen) throws SQLException {
    String numbers =
        "(WITH RECURSIVE r (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM r WHERE i < 100) SELECT 101"
            + " * x.i + y.i AS seq FROM r x, r y) s WHERE seq <= 10000";
    open(
        chosen,
        "CREATE TABLE t (a INT, b INT, v INT, PRIMARY KEY (a, b))",
        "INSERT INTO t SELECT seq, 1, 0 FROM " + numbers);
    assertUndone(
        connection -> {
          for (String sql :
              List.of(
                  "UPDATE t SET v = 1",
                  "DELETE FROM t",
                  "SELECT * FROM t FOR UPDATE",
                  "INSERT INTO t SELECT a, 2, 0 FROM t")) {
            assertThatThrownBy(() -> run(connection, sql), sql)
                .hasMessageContaining("more than 10000 rows");
          }
          assertThat(run(connection, "UPDATE t SET v = 1 WHERE a > 0")).isEqualTo(10_000);
        },
        "t");
  }

  @ParameterizedTest
  @EnumSource(value = UndoDatabaseKind.class, mode = EnumSource.Mode.EXCLUDE, names = "H2")
  void rowsThatReferToOneAnotherComeBackInAnOrderThatWorks(UndoDatabaseKind chosen)
      throws SQLException {
    open(
        chosen,
        "CREATE TABLE t (id INT PRIMARY KEY, parent INT, FOREIGN KEY (parent) REFERENCES t (id))",
        "INSERT INTO t VALUES (1, NULL), (3, 1), (2, 3)");
    assertUndone(
        connection ->
            run(
                connection,
                chosen.pick("", "DELETE FROM t", "DELETE FROM t ORDER BY parent DESC"),
                "INSERT INTO t VALUES (6, NULL), (5, 6), (7, 5)"),
        "t");
  }
}
