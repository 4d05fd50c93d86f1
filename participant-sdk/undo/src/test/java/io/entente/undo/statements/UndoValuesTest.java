package io.entente.undo.statements;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariConfig;
import io.entente.undo.JdbcUndoLog;
import io.entente.undo.UndoDatabaseKind;
import io.entente.undo.UndoRig;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Large values, narrow connections, versions and id tables. */
class UndoValuesTest extends UndoRig {
  private void createFiles(UndoDatabaseKind chosen) throws SQLException {
    open(
        chosen,
        "CREATE TABLE file (id INT PRIMARY KEY, title VARCHAR(9), content "
            + chosen.pick("BLOB", "BYTEA", "LONGBLOB")
            + ")");
  }

  private static void store(Connection connection, int id, int size) throws SQLException {
    byte[] content = new byte[size];
    new Random(id).nextBytes(content);
    try (PreparedStatement insert =
        connection.prepareStatement("INSERT INTO file VALUES (?, 'draft', ?)")) {
      insert.setInt(1, id);
      insert.setBytes(2, content);
      insert.executeUpdate();
    }
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void aLargeValueIsImagedOnlyIfItIsTouched(UndoDatabaseKind chosen) throws SQLException {
    createFiles(chosen);
    try (Connection connection = plain.getConnection()) {
      store(connection, 1, 3_000_000);
      store(connection, 2, 10);
    }
    assertUndone(
        connection -> {
          run(
              connection,
              "UPDATE file SET title = 'final'",
              chosen.upsert("file", "id, title", "id", "(1, 'again')", "title"));
          assertThat(
                  query(
                      "SELECT COUNT(*) FROM entente_barrier WHERE state = 'TRIED' AND"
                          + " OCTET_LENGTH(answer) < 1000"))
              .containsExactly("2");
          run(connection, "DELETE FROM file");
        },
        "file");
  }

  @Test
  void imagesThatMySqlCannotStoreRollTheirLocalTransactionBack() throws SQLException {
    createFiles(UndoDatabaseKind.MARIADB);
    rollBack(
        connection -> {
          connection.setAutoCommit(false);
          for (int id = 1; id <= 3; id++) {
            store(connection, id, 3_000_000);
          }
          assertThatThrownBy(connection::commit).hasMessageContaining("raise max_allowed_packet");
        });
    assertThat(query("SELECT id FROM file")).isEmpty();
  }

  private void reconnect(String option) {
    HikariConfig settings = new HikariConfig();
    settings.setJdbcUrl(plain.getJdbcUrl() + "&" + option);
    settings.setMinimumIdle(0);
    wrapped = caller.dataSource("other", JdbcUndoLog.of(pool(settings)));
  }

  @Test
  void textSurvivesAConnectionWhoseCharacterSetLacksIt() throws SQLException {
    open(
        UndoDatabaseKind.MYSQL,
        "CREATE TABLE t (id VARCHAR(9) PRIMARY KEY, body TEXT, doc JSON)",
        "INSERT INTO t VALUES ('\u732b', '\uD83D\uDE00', '{\"\u732b\": 1.5}')");
    reconnect("characterEncoding=ISO-8859-1");
    assertUndone(connection -> run(connection, "UPDATE t SET body = 'x'", "DELETE FROM t"), "t");
  }

  @Test
  void aBatchThatTheDriverWouldJoinIsOneStatement() throws SQLException {
    open(
        UndoDatabaseKind.MYSQL,
        "CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, code INT UNIQUE)");
    reconnect("rewriteBatchedStatements=true");
    assertUndone(
        connection -> {
          connection.setAutoCommit(false);
          try (PreparedStatement insert =
              connection.prepareStatement(
                  "INSERT INTO t (code) VALUES (?)", Statement.RETURN_GENERATED_KEYS)) {
            addAll(insert, 1, 2, 3);
            assertThat(insert.executeBatch()).hasSize(3).containsOnly(Statement.SUCCESS_NO_INFO);
            assertThat(rows(insert.getGeneratedKeys())).containsExactly("1", "2", "3");
            assertThat(query(connection, "SELECT LAST_INSERT_ID()")).containsExactly("1");
            addAll(insert, 4, 5, 1);
            assertThatThrownBy(insert::executeBatch).isInstanceOf(BatchUpdateException.class);
          }
          connection.commit();
          assertThat(query("SELECT code FROM t ORDER BY code")).containsExactly("1", "2", "3");
        },
        "t");
  }

  private static void addAll(PreparedStatement batch, int... values) throws SQLException {
    for (int value : values) {
      batch.setInt(1, value);
      batch.addBatch();
    }
  }

  @Test
  void rowsWithNoKeyThatDifferOnlyInJsonTypesAreNeverConfused() throws SQLException {
    String date = "JSON_ARRAY(DATE '2020-01-02')";
    open(
        UndoDatabaseKind.MYSQL,
        "CREATE TABLE t (n INT, doc JSON)",
        "INSERT INTO t VALUES (1, '[\"2020-01-02\"]')");
    rollBack(
        connection -> {
          assertThatThrownBy(() -> run(connection, "UPDATE t SET doc = " + date))
              .hasMessageContaining("cannot be found");
          assertThatThrownBy(() -> run(connection, "INSERT INTO t VALUES (1, " + date + ")"))
              .hasMessageContaining("differ only in the types");
        });
    assertThat(query("SELECT JSON_TYPE(doc->'$[0]') FROM t")).containsExactly("STRING");
  }

  @Test
  void jsonThatSqlCannotWriteBackIsRefused() throws SQLException {
    open(
        UndoDatabaseKind.MYSQL,
        "CREATE TABLE t (id INT PRIMARY KEY, flag BIT, doc JSON)",
        "INSERT INTO t VALUES (1, 1, NULL)",
        "UPDATE t SET doc = JSON_ARRAY(flag)");
    rollBack(
        connection ->
            assertThatThrownBy(() -> run(connection, "DELETE FROM t"))
                .hasMessageContaining("SQL cannot write back"));
    assertUndone(connection -> run(connection, "UPDATE t SET flag = 0"), "t");
  }

  @ParameterizedTest
  @EnumSource(
      value = UndoDatabaseKind.class,
      names = {"MARIADB", "MYSQL"})
  void severalStatementsRunWhereTheConnectionAllowsThat(UndoDatabaseKind chosen)
      throws SQLException {
    open(chosen, STOCK, ITEMS);
    reconnect("allowMultiQueries=true");
    assertUndone(
        connection -> {
          try (PreparedStatement both =
              connection.prepareStatement(
                  "UPDATE stock SET n = ? WHERE id < ?; SELECT SUM(n) FROM stock WHERE id > ?;")) {
            both.setInt(1, 1);
            both.setInt(2, 3);
            both.setInt(3, 1);
            assertThat(both.execute()).isFalse();
            assertThat(both.getUpdateCount()).isEqualTo(2);
            assertThat(both.getMoreResults()).isTrue();
            assertThat(rows(both.getResultSet())).containsExactly("31");
            assertThat(both.getMoreResults()).isFalse();
            assertThat(both.getUpdateCount()).isEqualTo(-1);
          }
        },
        "stock");
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void aVersionNeverTakesAValueTwice(UndoDatabaseKind chosen) throws SQLException {
    open(
        chosen,
        options -> options.versioning("T", "Version"),
        "CREATE TABLE t (id INT PRIMARY KEY, n INT, version INT)",
        "INSERT INTO t VALUES (1, 0, 0), (2, 0, 0)");
    String counted = "UPDATE t SET n = n + 1, version = version + 1 WHERE id = 1";
    rollBack(
        connection -> run(connection, counted, "UPDATE t SET n = n + 1", counted, "DELETE FROM t"));

    assertThat(query("SELECT id, n FROM t WHERE version > 2")).containsExactly("1 0");
    assertThat(query("SELECT id, n FROM t WHERE version = 0")).containsExactly("2 0");
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void tablesThatHandOutIdsAreNotWoundBack(UndoDatabaseKind chosen) throws SQLException {
    open(
        chosen,
        "CREATE TABLE order_seq (next_val BIGINT)",
        "CREATE TABLE ids (sequence_name VARCHAR(9) PRIMARY KEY, next_val BIGINT)",
        "CREATE TABLE quota (name VARCHAR(9) PRIMARY KEY, next_val BIGINT)",
        "INSERT INTO order_seq VALUES (1)");
    rollBack(
        connection ->
            run(
                connection,
                "SELECT next_val FROM order_seq FOR UPDATE",
                "UPDATE order_seq SET next_val = 51",
                "INSERT INTO ids VALUES ('a', 50)",
                "INSERT INTO quota VALUES ('a', 50)"));

    assertThat(query("SELECT * FROM order_seq")).containsExactly("51");
    assertThat(query("SELECT * FROM ids")).containsExactly("a 50");
    assertThat(query("SELECT * FROM quota")).isEmpty();
  }

  /** The lock is what makes it safe to read the entries after it. */
  @ParameterizedTest
  @EnumSource(
      value = UndoDatabaseKind.class,
      names = {"MARIADB", "MYSQL"})
  void aPlainReadAfterALockSeesWhatWasCommittedDuringTheWait(UndoDatabaseKind chosen)
      throws SQLException {
    open(chosen, STOCK, ITEMS, "CREATE TABLE entry (id INT PRIMARY KEY)");
    List<String> seen = new ArrayList<>();
    try (Connection other = plain.getConnection()) {
      other.setAutoCommit(false);
      run(other, "UPDATE stock SET n = 0 WHERE id = 1", "INSERT INTO entry VALUES (1)");
      Running waiter =
          new Running(
              "waiter",
              tx -> {
                try (Connection connection = wrapped.getConnection()) {
                  connection.setAutoCommit(false);
                  run(connection, "UPDATE stock SET n = n + 1 WHERE id = 1");
                  seen.addAll(query(connection, "SELECT id FROM entry"));
                  connection.commit();
                }
                return true;
              });
      eventually()
          .until(
              () ->
                  !query(
                          "SELECT id FROM information_schema.processlist WHERE db = DATABASE() AND"
                              + " info LIKE 'SELECT CAST%FOR UPDATE'")
                      .isEmpty());
      other.commit();
      waiter.await().commit();
    }
    assertThat(seen).containsExactly("1");
  }
}
