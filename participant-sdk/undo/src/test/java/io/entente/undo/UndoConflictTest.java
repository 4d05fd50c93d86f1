package io.entente.undo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.entente.jdbc.JdbcBarrier;
import io.entente.rigs.ApiTestClient;
import io.entente.sdk.Branch;
import io.entente.sdk.EntenteBuilder;
import io.entente.sdk.Resource;
import io.entente.sdk.Tcc;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Rows that others, or triggers, have changed. */
class UndoConflictTest extends UndoRig {
  private static final String ROWS = "SELECT id, n FROM stock ORDER BY id";

  @Override
  public EntenteBuilder client(String application) {
    return super.client(application).phaseTwoWait(Duration.ofMillis(200));
  }

  private JsonNode parked() {
    return eventually()
        .until(
            () -> entente("tx", "show", "x", "--json").json().at("/branches/0"),
            branch -> branch.get("parked").asBoolean());
  }

  private void rule(String act) {
    entente("tx", act, "x", "sql:1", "--note", "checked").ok();
  }

  private void awaitEnd() {
    eventually().until(() -> entente("tx", "show", "x").ok().contains("ROLLED_BACK"));
  }

  private void conflict(UndoDatabaseKind chosen) throws SQLException {
    open(chosen, STOCK, ITEMS);
    Running running =
        new Running(
                "x",
                tx -> {
                  try (Connection connection = wrapped.getConnection()) {
                    connection.setAutoCommit(false);
                    run(
                        connection,
                        "UPDATE stock SET n = n + 1",
                        "UPDATE stock SET n = n + 1 WHERE id = 2");
                    connection.commit();
                  }
                  return true;
                })
            .await();
    run(plain, "UPDATE stock SET n = 99 WHERE id = 2");
    running.rollBack();
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void aRowChangedFromOutsideParksTheBranchAndCanBeKept(UndoDatabaseKind chosen)
      throws SQLException {
    conflict(chosen);

    JsonNode row = parked().at("/conflict/rows/0");
    assertThat(
            Stream.of("before", "after", "current")
                .map(version -> row.get(version).elements().next().asText()))
        .containsExactly("20", "22", "99");
    assertThat(entente("tx", "show", "x").ok())
        .contains("(parked)", "changed from outside")
        .containsPattern("(?i)n +20 +22 +99");
    assertThat(
            new ApiTestClient(coordinator.httpAddress())
                .get("/v1/transactions/x")
                .at(200, "/stuck"))
        .isEqualTo("true");
    assertThat(query(ROWS)).containsExactly("1 11", "2 99", "3 31");
    assertThat(locks()).hasSize(3);

    coordinator.restart();
    assertThat(entente("tx", "keep", "x", "sql:1").error(2)).contains("--note");
    rule("keep");
    awaitEnd();
    assertThat(query(ROWS)).containsExactly("1 10", "2 99", "3 30");
    assertThat(locks()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void restoreOverwritesOnlyTheChangeThatWasShown(UndoDatabaseKind chosen) throws SQLException {
    conflict(chosen);
    String first = parked().at("/conflict/seal").asText();
    run(plain, "UPDATE stock SET n = 77 WHERE id = 2");
    rule("restore");
    assertThat(parked().at("/conflict/rows/0/current").toString()).contains("77");
    assertThat(query(ROWS)).containsExactly("1 11", "2 77", "3 31");

    for (String act : List.of("keep", "restore")) {
      assertThat(entente("tx", act, "x", "sql:1", "--note", "late", "--seal", first).error(1))
          .contains("no longer those that were shown");
    }
    assertThat(entente("tx", "keep", "--stuck", "--note", "all", "--seal", first).error(2))
        .contains("name the transaction and the branch");
    String second = parked().at("/conflict/seal").asText();
    assertThat(entente("tx", "show", "x").ok()).contains("--seal " + second).doesNotContain("late");
    entente("tx", "restore", "x", "sql:1", "--note", "checked", "--seal", second).ok();
    awaitEnd();
    assertThat(query(ROWS)).containsExactly("1 10", "2 20", "3 30");
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void aRowThatIsBackAtItsOldValueIsAChangeAllTheSame(UndoDatabaseKind chosen) throws SQLException {
    open(chosen, STOCK, ITEMS);
    Running running = start("x", "UPDATE stock SET n = n - 5 WHERE id = 1").await();
    run(plain, "UPDATE stock SET n = n + 5 WHERE id = 1");
    running.rollBack();
    assertThat(parked().get("lastError").asText()).contains("changed from outside");
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void anUndoNeitherCascadesToOthersRowsNorBreaksAConstraint(UndoDatabaseKind chosen)
      throws SQLException {
    open(
        chosen,
        STOCK,
        "CREATE TABLE part (id INT PRIMARY KEY, item INT, FOREIGN KEY (item) REFERENCES stock (id)"
            + " ON DELETE CASCADE)",
        "CREATE TABLE note (id INT PRIMARY KEY, item INT, FOREIGN KEY (item) REFERENCES stock"
            + " (id))");
    Running running = start("x", ITEMS).await();
    run(plain, "INSERT INTO part VALUES (1, 1)", "INSERT INTO note VALUES (1, 2)");
    running.rollBack();

    assertThat(parked().get("conflict").findValuesAsText("problem"))
        .satisfiesExactlyInAnyOrder(
            problem -> assertThat(problem).contains("refer to it"),
            problem -> assertThat(problem).contains("the database refuses"));
    rule("keep");
    awaitEnd();
    assertThat(query(ROWS)).containsExactly("1 10", "2 20");
    assertThat(query("SELECT * FROM part")).hasSize(1);
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void columnsThatTheDatabaseMaintainsAreNoChangeFromOutside(UndoDatabaseKind chosen)
      throws SQLException {
    open(
        chosen,
        "CREATE TABLE t (id "
            + chosen.pick(
                "INT GENERATED ALWAYS AS IDENTITY",
                "INT GENERATED ALWAYS AS IDENTITY",
                "INT AUTO_INCREMENT")
            + " PRIMARY KEY, n INT, twice INT GENERATED ALWAYS AS (n * 2)"
            + (chosen == UndoDatabaseKind.H2 ? "" : " STORED")
            + ", at TIMESTAMP(6) DEFAULT '2020-01-01 00:00:00'"
            + (chosen == UndoDatabaseKind.POSTGRESQL ? "" : " ON UPDATE CURRENT_TIMESTAMP(6)")
            + ")",
        "INSERT INTO t (n) VALUES (1), (2)");
    List<String> before = dump("t");
    start("x", "UPDATE t SET n = 5", "UPDATE t SET n = 6, at = at", "DELETE FROM t WHERE id = 2")
        .await()
        .rollBack();
    awaitEnd();
    assertThat(dump("t")).isEqualTo(before);
  }

  private void trigger(String name, String event, String body) throws SQLException {
    if (kind == UndoDatabaseKind.POSTGRESQL) {
      run(
          plain,
          "CREATE FUNCTION "
              + name
              + "() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN "
              + body.replaceFirst("^SET ", "")
              + "; RETURN NEW; END'");
    }
    run(
        plain,
        "CREATE TRIGGER "
            + name
            + " BEFORE "
            + event
            + " ON t FOR EACH ROW "
            + kind.pick("", "EXECUTE FUNCTION " + name + "()", body));
  }

  @ParameterizedTest
  @EnumSource(value = UndoDatabaseKind.class, mode = EnumSource.Mode.EXCLUDE, names = "H2")
  void whatATriggerDoesToItsRowIsNoChangeFromOutside(UndoDatabaseKind chosen) throws SQLException {
    open(
        chosen,
        "CREATE TABLE t (id INT PRIMARY KEY, n INT, version INT, born INT)",
        "INSERT INTO t VALUES (1, 1, 0, 5), (2, 2, 0, 5)");
    trigger("counting", "UPDATE", "SET NEW.version = OLD.version + 1");
    trigger("dating", "INSERT", "SET NEW.born = 9");
    new Running(
            "x",
            tx -> {
              try (Connection connection = wrapped.getConnection()) {
                run(
                    connection,
                    "UPDATE t SET n = n + 1",
                    "UPDATE t SET n = n + 1",
                    "INSERT INTO t VALUES (3, 3, 0, 0)");
                connection.setAutoCommit(false);
                run(
                    connection,
                    "UPDATE t SET n = n + 1",
                    "UPDATE t SET n = n + 1",
                    "DELETE FROM t WHERE id = 2");
                connection.commit();
              }
              return true;
            })
        .await()
        .rollBack();
    awaitEnd();
    assertThat(query("SELECT id, n, born FROM t ORDER BY id")).containsExactly("1 1 5", "2 2 5");
  }

  @ParameterizedTest
  @EnumSource(value = UndoDatabaseKind.class, mode = EnumSource.Mode.EXCLUDE, names = "H2")
  void aTriggerOrAFunctionThatWritesOtherRowsIsRefusedUnlessItIsTrusted(UndoDatabaseKind chosen)
      throws SQLException {
    open(
        chosen,
        "CREATE TABLE t (id INT PRIMARY KEY)",
        "CREATE TABLE audit (id INT)",
        "CREATE FUNCTION noted(x INT) RETURNS INT "
            + chosen
                .pick("", "LANGUAGE plpgsql AS '%s'", "DETERMINISTIC %s")
                .formatted("BEGIN INSERT INTO audit VALUES (x); RETURN x; END"));
    trigger("auditing", "INSERT", "SET NEW.id = noted(NEW.id)");
    rollBack(
        connection -> {
          assertThatThrownBy(() -> run(connection, "INSERT INTO t VALUES (1)"))
              .hasMessageContaining("trigger \"auditing\"");
          assertThatThrownBy(() -> run(connection, "SELECT Noted (1)"))
              .hasMessageContaining("function \"noted\"");
        });
    assertThat(query("SELECT * FROM audit")).isEmpty();

    wrapped = caller.dataSource("trusting", JdbcUndoLog.builder(plain).trusting("noted").build());
    start("x", "INSERT INTO t VALUES (1)").await().rollBack();
    awaitEnd();
    assertThat(query("SELECT * FROM t")).isEmpty();
    assertThat(query("SELECT * FROM audit")).containsExactly("1");
  }

  @ParameterizedTest
  @EnumSource(value = UndoDatabaseKind.class, mode = EnumSource.Mode.EXCLUDE, names = "H2")
  void aTriggerThatKeepsARowFromGoingBackParksTheBranch(UndoDatabaseKind chosen)
      throws SQLException {
    open(chosen, "CREATE TABLE t (id INT PRIMARY KEY, n INT)", "INSERT INTO t VALUES (1, 1)");
    trigger("ratchet", "UPDATE", "SET NEW.n = GREATEST(OLD.n, NEW.n)");
    start("x", "UPDATE t SET n = 2").await().rollBack();
    assertThat(parked().get("lastError").asText()).contains("does not take it back");
  }

  @Test
  void aDeferredConstraintInTheWayParksTheBranch() throws SQLException {
    open(
        UndoDatabaseKind.POSTGRESQL,
        STOCK,
        "CREATE TABLE note (id INT PRIMARY KEY, item INT REFERENCES stock DEFERRABLE INITIALLY"
            + " DEFERRED)");
    Running running = start("x", ITEMS).await();
    run(plain, "INSERT INTO note VALUES (1, 2)");
    running.rollBack();
    assertThat(parked().get("lastError").asText()).contains("stock(2)");
    rule("keep");
    awaitEnd();
    assertThat(query(ROWS)).containsExactly("2 20");
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void theTransactionsOwnTryOnTheSameRowIsNoConflict(UndoDatabaseKind chosen) throws SQLException {
    open(chosen, STOCK, ITEMS);
    Resource<Integer, Void> take = Resource.of("take", Integer.class, Void.class);
    caller.serve(
        take,
        new Tcc<Integer, Void>() {
          @Override
          public Void reserve(Branch branch, Integer n) throws SQLException {
            run(branch.local(Connection.class), "UPDATE stock SET n = n - " + n);
            return null;
          }

          @Override
          public void confirm(Branch branch, Integer n, Void result) {}

          @Override
          public void cancel(Branch branch, Integer n, Void result) throws SQLException {
            run(branch.local(Connection.class), "UPDATE stock SET n = n + " + n);
          }
        },
        JdbcBarrier.of(plain));
    new Running(
            "x",
            tx -> {
              for (int i = 1; i <= 3; i++) {
                run(wrapped, "UPDATE stock SET n = n * 2");
                tx.call("take-" + i, take, i);
              }
              return true;
            })
        .await()
        .rollBack();

    awaitEnd();
    assertThat(query(ROWS)).containsExactly("1 10", "2 20", "3 30");
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void keepLeavesOnlyTheRowsThatWereShownEvenIfTheyWereCorrected(UndoDatabaseKind chosen)
      throws SQLException {
    conflict(chosen);
    parked();
    run(plain, "UPDATE stock SET n = 88 WHERE id = 3");
    rule("keep");
    assertThat(parked().at("/conflict/total").asInt()).isEqualTo(2);
    assertThat(query(ROWS)).containsExactly("1 11", "2 99", "3 88");
    assertThat(entente("tx", "resolve", "x", "sql:1", "--note", "n", "--dry-run").ok())
        .contains("undoes none of its rows");

    run(plain, "UPDATE stock SET n = 97 WHERE id = 2", "UPDATE stock SET n = 31 WHERE id = 3");
    rule("keep");
    awaitEnd();
    assertThat(query(ROWS)).containsExactly("1 10", "2 97", "3 30");
  }

  @Test
  void keepCoversMoreRowsThanAreListed() throws SQLException {
    open(
        UndoDatabaseKind.H2,
        STOCK,
        "INSERT INTO stock (id, n) SELECT x, 0 FROM SYSTEM_RANGE(1, 30)");
    Running running = start("x", "UPDATE stock SET n = 1").await();
    run(plain, "UPDATE stock SET n = 9 WHERE id <= 15");
    running.rollBack();
    parked();
    run(plain, "UPDATE stock SET n = 9 WHERE id = 16");
    rule("keep");
    assertThat(parked().at("/conflict/total").asInt()).isEqualTo(16);
    rule("keep");
    awaitEnd();
    assertThat(query("SELECT COUNT(*) FROM stock WHERE n = 0")).containsExactly("14");
  }
}
