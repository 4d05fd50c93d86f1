package io.entente.undo.statements;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.undo.UndoDatabaseKind;
import io.entente.undo.UndoRig;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The query that picks a write's rows must not pick other rows than the write would. */
class UndoSelectionTest extends UndoRig {
  @ParameterizedTest
  @EnumSource(
      value = UndoDatabaseKind.class,
      names = {"MARIADB", "MYSQL"})
  void aComparisonThatStrictModeRefusesFailsAsItWould(UndoDatabaseKind chosen) throws SQLException {
    open(chosen, STOCK, ITEMS);
    caller.inTransaction(
        "x",
        tx ->
            assertThatThrownBy(() -> run(wrapped, "UPDATE stock SET n = 0 WHERE name = 0"))
                .hasMessageContaining("Truncated incorrect"));
    assertThat(query("SELECT n FROM stock ORDER BY id")).containsExactly("10", "20", "30");
  }

  @ParameterizedTest
  @EnumSource(value = UndoDatabaseKind.class, mode = EnumSource.Mode.EXCLUDE, names = "H2")
  void rowsThatArePickedByChanceArePickedOnce(UndoDatabaseKind chosen) throws SQLException {
    open(
        chosen,
        STOCK,
        ITEMS,
        "CREATE TABLE lot (n INT, won INT)",
        "INSERT INTO lot VALUES (1, 0), (1, 0), (2, 0), (3, 0), (4, 0), (5, 0), (6, 0), (7, 0)");
    String chance = chosen.pick("", "random()", "RAND()");
    String some = "(SELECT id FROM stock ORDER BY " + chance + " LIMIT 2) s";
    for (int round = 0; round < 5; round++) {
      assertUndone(
          connection -> {
            String update =
                chosen.pick(
                    "",
                    "UPDATE stock SET n = -s.id FROM %s WHERE s.id = stock.id",
                    "UPDATE stock JOIN %s USING (id) SET n = -s.id");
            assertThat(run(connection, update.formatted(some))).isEqualTo(2);
            assertThat(query("SELECT id FROM stock WHERE n = -id")).hasSize(2);
            String delete =
                chosen.pick(
                    "",
                    "DELETE FROM stock USING %s WHERE s.id = stock.id",
                    "DELETE stock FROM stock JOIN %s USING (id)");
            assertThat(run(connection, delete.formatted(some))).isEqualTo(2);
            int won = run(connection, "UPDATE lot SET won = n WHERE " + chance + " < 0.5");
            assertThat(query("SELECT n FROM lot WHERE won > 0")).hasSize(won);
            int gone = run(connection, "DELETE FROM lot WHERE " + chance + " < 0.5");
            assertThat(query("SELECT n FROM lot")).hasSize(8 - gone);
          },
          "stock",
          "lot");
    }
    assertUndone(
        connection -> {
          assertThatThrownBy(() -> run(connection, "(SELECT * FROM stock) FOR UPDATE"))
              .hasMessageContaining("no brackets around it");
          assertThat(
                  run(
                      connection,
                      "UPDATE stock SET n = 0 WHERE id IN (SELECT id FROM " + some + ")"))
              .isEqualTo(2);
        },
        "stock");
  }

  @ParameterizedTest
  @EnumSource(value = UndoDatabaseKind.class, mode = EnumSource.Mode.EXCLUDE, names = "H2")
  void anInsertThatIgnoresAnUndecidedRowWaitsForIt(UndoDatabaseKind chosen) throws SQLException {
    open(chosen, STOCK);
    Running holder = start("holder", "INSERT INTO stock VALUES (1, 'book', 1)").await();
    Running ensurer =
        start(
            "ensurer",
            chosen
                .pick("", "INSERT INTO %s ON CONFLICT DO NOTHING", "INSERT IGNORE INTO %s")
                .formatted("stock VALUES (2, 'book', 2)"));
    awaitWaiters("ensurer");
    holder.rollBack();
    ensurer.await().commit();
    assertThat(query("SELECT * FROM stock")).containsExactly("2 book 2");
  }

  @ParameterizedTest
  @EnumSource(value = UndoDatabaseKind.class, mode = EnumSource.Mode.EXCLUDE, names = "H2")
  void aLaterUpsertWaitsForAKeyThatTheClockGivesAlsoWhileItsRowIsGone(UndoDatabaseKind chosen)
      throws SQLException {
    String year = "EXTRACT(YEAR FROM CURRENT_DATE) > 2000";
    open(
        chosen,
        STOCK,
        "CREATE TABLE tally (recent BOOLEAN PRIMARY KEY, n INT)",
        "INSERT INTO tally VALUES (TRUE, 1)");
    for (String held : List.of("UPDATE tally SET n = 100", "DELETE FROM tally")) {
      Running holder = start("holder" + held.length(), held).await();
      Running waiter =
          new Running(
              "waiter" + held.length(),
              tx -> {
                try (Connection connection = wrapped.getConnection()) {
                  connection.setAutoCommit(false);
                  run(
                      connection,
                      "SELECT * FROM stock",
                      "INSERT INTO tally VALUES ("
                          + year
                          + ", 1) "
                          + chosen.pick(
                              "", "ON CONFLICT (recent) DO UPDATE SET", "ON DUPLICATE KEY UPDATE")
                          + " n = tally.n + 1");
                  connection.commit();
                }
                return true;
              });
      awaitWaiters("waiter" + held.length());
      holder.rollBack();
      waiter.await().commit();
    }
    assertThat(query("SELECT n FROM tally")).containsExactly("3");
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void rowsWithNoKeyMayNotFollowTheirParentToNull(UndoDatabaseKind chosen) throws SQLException {
    open(
        chosen,
        STOCK,
        ITEMS,
        "CREATE TABLE wish (name VARCHAR(20), FOREIGN KEY (name) REFERENCES stock (name) ON UPDATE"
            + " CASCADE)",
        "INSERT INTO wish VALUES ('book')");
    assertUndone(
        connection -> {
          assertThatThrownBy(() -> run(connection, "UPDATE stock SET name = NULL WHERE id = 1"))
              .hasMessageContaining("cannot be found");
          run(connection, "UPDATE stock SET name = 'novel' WHERE id = 1");
        },
        "stock",
        "wish");
  }

  @Test
  void aLongLogWithNoKeyTakesAnotherLine() throws SQLException {
    open(
        UndoDatabaseKind.MYSQL,
        "CREATE TABLE log (level INT, at DATETIME(6) DEFAULT CURRENT_TIMESTAMP(6))",
        "INSERT INTO log WITH RECURSIVE r (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM r WHERE i <"
            + " 100) SELECT 1, '2020-01-01' FROM r x, r y");
    assertUndone(connection -> run(connection, "INSERT INTO log (level) VALUES (1)"), "log");
  }

  @ParameterizedTest
  @EnumSource(value = UndoDatabaseKind.class, mode = EnumSource.Mode.EXCLUDE, names = "H2")
  void aLocalTransactionMaySayThatItOnlyReads(UndoDatabaseKind chosen) throws SQLException {
    open(chosen, STOCK, ITEMS);
    rollBack(
        connection -> {
          connection.setAutoCommit(false);
          run(connection, "SET TRANSACTION READ ONLY");
          assertThat(query(connection, "SELECT COUNT(*) FROM stock")).containsExactly("3");
          assertThatThrownBy(() -> run(connection, "DELETE FROM stock"))
              .hasMessageMatching("(?is).*read.only.*");
          connection.rollback();
        });
  }

  @ParameterizedTest
  @EnumSource(value = UndoDatabaseKind.class, mode = EnumSource.Mode.EXCLUDE, names = "POSTGRESQL")
  void aCheckThatTheApplicationCatchesLeavesItsLocalTransactionWhole(UndoDatabaseKind chosen)
      throws SQLException {
    open(chosen, STOCK, ITEMS, "ALTER TABLE stock ADD CHECK (n >= 0)");
    assertUndone(
        connection -> {
          connection.setAutoCommit(false);
          run(connection, "UPDATE stock SET n = 1 WHERE id = 1");
          assertThatThrownBy(() -> run(connection, "UPDATE stock SET n = n - 25"))
              .isInstanceOf(SQLException.class);
          connection.commit();
          assertThat(query("SELECT id, n FROM stock ORDER BY id"))
              .containsExactly("1 1", "2 20", "3 30");
        },
        "stock");
  }

  @ParameterizedTest
  @EnumSource(value = UndoDatabaseKind.class, mode = EnumSource.Mode.EXCLUDE, names = "H2")
  void aChildThatASparedParentLeavesToAnotherForeignKeyFailsTheDelete(UndoDatabaseKind chosen)
      throws SQLException {
    open(
        chosen,
        STOCK,
        ITEMS,
        "CREATE TABLE link (x INT, y INT, FOREIGN KEY (x) REFERENCES stock (id) ON DELETE CASCADE,"
            + " FOREIGN KEY (y) REFERENCES stock (id) ON DELETE SET NULL)",
        "INSERT INTO link VALUES (1, 2)");
    String second =
        "(SELECT 2 AS id ORDER BY " + chosen.pick("", "random()", "RAND()") + " LIMIT 1) s";
    String delete =
        chosen.pick(
            "",
            "DELETE FROM stock USING %s WHERE s.id = stock.id",
            "DELETE stock FROM stock JOIN %s USING (id)");
    assertUndone(
        connection -> {
          assertThatThrownBy(() -> run(connection, delete.formatted(second)))
              .hasMessageContaining("has been rolled back");
          assertThat(query("SELECT * FROM link")).containsExactly("1 2");
          assertThat(run(connection, "DELETE FROM stock WHERE id < 3")).isEqualTo(2);
        },
        "stock",
        "link");
  }

  @ParameterizedTest
  @EnumSource(
      value = UndoDatabaseKind.class,
      names = {"MYSQL", "MARIADB"})
  void aWriteThatCountsInAVariableCountsOnceThoughItWaits(UndoDatabaseKind chosen)
      throws SQLException {
    open(chosen, STOCK, ITEMS, "CREATE TABLE lot (n INT)", "INSERT INTO lot VALUES (1), (2), (3)");
    Map<String, String> writes =
        Map.of(
            "UPDATE stock SET n = 0 WHERE id = 2",
            "UPDATE stock SET n = (@n := @n + 1) ORDER BY id",
            "UPDATE lot SET n = 9 WHERE n = 1",
            "DELETE FROM lot WHERE (@n := @n + SIGN(n)) <= 2");
    writes.forEach(
        (held, counting) -> {
          Running holder = start(caller.newXid(), held).await();
          String xid = caller.newXid();
          Running counter = start(xid, "SET @n = 0", counting);
          awaitWaiters(xid);
          holder.commit();
          counter.await().commit();
        });
    assertThat(query("SELECT n FROM stock ORDER BY id")).containsExactly("1", "2", "3");
    assertThat(query("SELECT n FROM lot")).hasSize(1);
  }
}
