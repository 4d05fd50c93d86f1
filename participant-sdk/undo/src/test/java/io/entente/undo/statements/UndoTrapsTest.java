package io.entente.undo.statements;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.undo.JdbcUndoLog;
import io.entente.undo.UndoDatabaseKind;
import io.entente.undo.UndoRig;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLIntegrityConstraintViolationException;
import java.sql.Savepoint;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Ways in which a database, a driver or the parser could make an image differ from its write. */
class UndoTrapsTest extends UndoRig {
  @ParameterizedTest
  @EnumSource(value = UndoDatabaseKind.class, mode = EnumSource.Mode.EXCLUDE, names = "POSTGRESQL")
  void aStatementThatFailsHalfWayLeavesNothingToCommit(UndoDatabaseKind chosen)
      throws SQLException {
    open(chosen, STOCK, ITEMS);
    assertUndone(
        connection -> {
          connection.setAutoCommit(false);
          run(connection, "UPDATE stock SET n = 0");
          for (String sql :
              List.of(
                  "INSERT INTO stock VALUES (7, 'new', 7), (1, 'twice', 8)",
                  "UPDATE stock SET name = 'ink' WHERE id = 1",
                  chosen.upsert("stock", "id, name", "id", "(1, 'x'), (2, 'x')", "name"))) {
            assertThatThrownBy(() -> run(connection, sql), sql)
                .isInstanceOf(SQLIntegrityConstraintViolationException.class);
          }
          connection.commit();
          assertThat(query("SELECT name FROM stock ORDER BY id"))
              .containsExactly("book", "pen", "ink");
        },
        "stock");
  }

  @Test
  void aNameMeansAnotherTableOnceTheSearchPathHasChanged() throws SQLException {
    open(UndoDatabaseKind.POSTGRESQL, STOCK, ITEMS);
    String other = query("SELECT current_schema").get(0) + "_other";
    run(
        plain,
        "CREATE SCHEMA " + other,
        STOCK.replace("stock", other + ".stock"),
        "INSERT INTO " + other + ".stock VALUES (5, 'x', 5)");
    assertUndone(
        connection -> {
          connection.setAutoCommit(false);
          run(
              connection,
              "UPDATE stock SET n = 0",
              "SET LOCAL search_path = " + other,
              "DELETE FROM stock");
          connection.commit();
        },
        "stock",
        other + ".stock");
  }

  @ParameterizedTest
  @EnumSource(value = UndoDatabaseKind.class, mode = EnumSource.Mode.EXCLUDE, names = "H2")
  void aTableUnderAnotherBarrierIsRefused(UndoDatabaseKind chosen) throws SQLException {
    open(chosen, STOCK, ITEMS);
    String table =
        query(chosen.pick("", "SELECT current_schema", "SELECT DATABASE()")).get(0) + ".stock";
    wrapped = caller.dataSource("other", JdbcUndoLog.of(pool(chosen.fresh())));
    rollBack(
        connection ->
            assertThatThrownBy(() -> run(connection, "DELETE FROM " + table))
                .hasMessageContaining("a barrier of its own"));
  }

  @ParameterizedTest
  @EnumSource(
      value = UndoDatabaseKind.class,
      names = {"MARIADB", "MYSQL"})
  void aZeroAsksForANumberAndASubqueryReadsTheLatestRows(UndoDatabaseKind chosen)
      throws SQLException {
    open(
        chosen,
        STOCK,
        ITEMS,
        "CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, at TIMESTAMP NULL)",
        "INSERT IGNORE INTO t VALUES (1, 0), (2, 0)",
        "UPDATE t SET id = 0 WHERE id = 1",
        "CREATE TABLE hold (item INT PRIMARY KEY)");
    assertUndone(
        connection -> {
          run(
              connection,
              "INSERT INTO t VALUES (0, NULL)",
              "INSERT INTO t () VALUES ()",
              "DELETE FROM t WHERE id = 2",
              "UPDATE stock FORCE INDEX (name) SET n = 0 WHERE name = 'pen'");
          connection.setAutoCommit(false);
          query(connection, "SELECT * FROM hold");
          run(plain, "INSERT INTO hold VALUES (1)");
          assertThat(
                  run(
                      connection,
                      "DELETE FROM stock WHERE NOT EXISTS (SELECT 1 FROM hold WHERE item = id)"))
              .isEqualTo(2);
          assertThat(query(connection, "SELECT COALESCE(SUM(n), 0) FROM stock FOR UPDATE"))
              .containsExactly("10");
          connection.commit();
        },
        "t",
        "stock");
  }

  @Test
  void aColumnThatTheSnapshotDoesNotShowFailsTheStatement() throws SQLException {
    open(UndoDatabaseKind.POSTGRESQL, STOCK, ITEMS);
    rollBack(
        connection -> {
          connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
          connection.setAutoCommit(false);
          query(connection, "SELECT 1");
          run(plain, "ALTER TABLE stock ADD size INT DEFAULT 7");
          assertThatThrownBy(() -> run(connection, "DELETE FROM stock"))
              .hasMessageContaining("has got a column");
        });
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void resultSetsAndMetadataLeadBackToTheWrapper(UndoDatabaseKind chosen) throws SQLException {
    open(chosen, STOCK, ITEMS);
    assertUndone(
        connection -> {
          run(connection.getMetaData().getConnection(), "DELETE FROM stock WHERE id = 1");
          run(
              connection.createStatement().executeQuery("SELECT 1").getStatement().getConnection(),
              "DELETE FROM stock WHERE id = 2");
        },
        "stock");
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void namesThatOnlyTheParserReservesAreNames(UndoDatabaseKind chosen) throws SQLException {
    String names = "number, settings, output, final, sample, prior, absent";
    open(
        chosen,
        "CREATE TABLE history (id INT PRIMARY KEY, at TIMESTAMP NULL, "
            + names.replace(",", " INT,")
            + " INT)");
    assertUndone(
        connection ->
            run(
                connection,
                "INSERT INTO history (id, at, "
                    + names
                    + ") VALUES (1, {ts '2026-01-01 00:00:00'}, 1, 2, 3, 4, 5, 6, 7)",
                "UPDATE history SET number = number + 1, final = output, prior = NULL WHERE"
                    + " settings = 2 AND sample IS NOT NULL AND absent IN (7)"),
        "history");
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void aRowThatIsItsOwnParentIsUndone(UndoDatabaseKind chosen) throws SQLException {
    open(
        chosen,
        "CREATE TABLE t (id INT PRIMARY KEY, parent INT, FOREIGN KEY (parent) REFERENCES t (id) ON"
            + " DELETE CASCADE)");
    assertUndone(connection -> run(connection, "INSERT INTO t VALUES (1, 1), (2, 1)"), "t");
  }

  @Test
  void aRingOfRowsInAnyOrderIsUndone() throws SQLException {
    String ring =
        "INSERT INTO t SELECT i, (i + 1) % 2000 FROM generate_series(0, 1999) i ORDER BY"
            + " md5(i::text)";
    open(
        UndoDatabaseKind.POSTGRESQL,
        "CREATE TABLE t (id INT PRIMARY KEY, next INT REFERENCES t)",
        "CREATE INDEX ON t (next)",
        ring);
    assertUndone(connection -> run(connection, "DELETE FROM t", ring, "DELETE FROM t"), "t");
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void statementsOnAnIgnoredTableRunAsTheyAre(UndoDatabaseKind chosen) throws SQLException {
    open(
        chosen,
        options -> options.ignoring("Ids"),
        "CREATE TABLE ids (next_val INT)",
        "INSERT INTO ids VALUES (1)");
    rollBack(
        connection -> {
          try (PreparedStatement update =
              connection.prepareStatement("UPDATE ids SET next_val = next_val + ?")) {
            assertThat(query(connection, "SELECT next_val FROM ids FOR UPDATE"))
                .containsExactly("1");
            update.setInt(1, 10);
            update.executeUpdate();
            update.setInt(1, 100);
            update.addBatch();
            update.executeBatch();
          }
        });
    assertThat(query("SELECT * FROM ids")).containsExactly("111");
  }

  @Test
  void aSchemaThatWasSetInTheLocalTransactionIsTheOneThatIsWritten() throws SQLException {
    open(UndoDatabaseKind.POSTGRESQL, STOCK, ITEMS);
    String home = query("SELECT current_schema").get(0);
    run(
        plain,
        "CREATE SCHEMA " + home + "_b",
        STOCK.replace("stock", home + "_b.stock"),
        ITEMS.replace("stock", home + "_b.stock"));
    assertUndone(
        connection -> {
          run(connection, "UPDATE stock SET n = n");
          connection.setAutoCommit(false);
          connection.setSchema(home + "_b");
          run(connection, "UPDATE stock SET n = 0");
          connection.setSchema(home);
          connection.commit();
        },
        home + "_b.stock");
  }

  @ParameterizedTest
  @EnumSource(value = UndoDatabaseKind.class, mode = EnumSource.Mode.EXCLUDE, names = "H2")
  void aSavepointWhoseNameHasBeenTakenCannotBeRolledBackTo(UndoDatabaseKind chosen)
      throws SQLException {
    open(chosen, STOCK, ITEMS);
    assertUndone(
        connection -> {
          connection.setAutoCommit(false);
          Savepoint first = connection.setSavepoint("same");
          run(connection, "DELETE FROM stock WHERE id = 1");
          Savepoint second = connection.setSavepoint("same");
          run(connection, "DELETE FROM stock WHERE id = 2");
          assertThatThrownBy(() -> connection.rollback(first)).hasMessageContaining("has its name");
          connection.rollback(second);
          connection.commit();
        },
        "stock");
  }
}
