package io.entente.undo;

import static org.assertj.core.api.Assertions.assertThat;

import io.entente.sdk.EntenteBuilder;
import java.sql.SQLException;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** An undo that cannot finish parks with the database's answer, and keeping it harms no row. */
class UndoParkingTest extends UndoRig {
  private static final String ROWS = "SELECT id, n FROM stock ORDER BY id";

  @Override
  public EntenteBuilder client(String application) {
    return super.client(application).phaseTwoWait(Duration.ofMillis(200));
  }

  /**
   * Runs the statement, and then the others from outside. Gives the problem that the undo parks
   * with.
   */
  private String problem(String statement, String... outside) throws SQLException {
    Running running = start("x", statement).await();
    run(plain, outside);
    running.rollBack();
    return eventually()
        .until(
            () -> entente("tx", "show", "x", "--json").json().at("/branches/0"),
            branch -> branch.get("parked").asBoolean())
        .at("/conflict/rows/0/problem")
        .asText();
  }

  private void rule(String act) {
    entente("tx", act, "x", "sql:1", "--note", "checked").ok();
  }

  private void keep() {
    rule("keep");
    eventually().until(() -> entente("tx", "show", "x").ok().contains("ROLLED_BACK"));
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void aCheckThatRefusesTheOldValue(UndoDatabaseKind chosen) throws SQLException {
    open(chosen, STOCK, ITEMS);
    assertThat(
            problem(
                "UPDATE stock SET n = n + 10",
                "ALTER TABLE stock ADD CONSTRAINT enough CHECK (n > 15)"))
        .containsIgnoringCase("enough");
    keep();
    assertThat(query(ROWS)).containsExactly("1 20", "2 20", "3 30");
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void aColumnThatHasBecomeTooNarrow(UndoDatabaseKind chosen) throws SQLException {
    open(chosen, STOCK, ITEMS);
    assertThat(
            problem(
                "DELETE FROM stock",
                chosen.pick(
                    "ALTER TABLE stock ALTER name VARCHAR(3)",
                    "ALTER TABLE stock ALTER name TYPE VARCHAR(3)",
                    "ALTER TABLE stock MODIFY name VARCHAR(3)")))
        .contains("the database");
    keep();
    assertThat(query("SELECT name FROM stock ORDER BY id")).containsExactly("pen", "ink");
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void aTableThatIsGone(UndoDatabaseKind chosen) throws SQLException {
    open(chosen, STOCK, ITEMS);
    assertThat(problem("UPDATE stock SET n = 0", "DROP TABLE stock"))
        .containsIgnoringCase("stock")
        .contains("the database refuses");
    keep();
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void aRowWithNoKeyThatIsGone(UndoDatabaseKind chosen) throws SQLException {
    open(chosen, "CREATE TABLE link (a INT, b INT)");
    assertThat(
            problem("INSERT INTO link VALUES (1, 1), (2, 2)", "UPDATE link SET b = 9 WHERE a = 1"))
        .contains("from outside");
    keep();
    assertThat(query("SELECT * FROM link")).containsExactly("1 9");
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void aDeletedRowWhoseImageLacksALargeValueIsNotInsertedWithoutIt(UndoDatabaseKind chosen)
      throws SQLException {
    open(
        chosen,
        "CREATE TABLE t (id INT PRIMARY KEY, n INT, body "
            + chosen.pick("CLOB", "TEXT", "TEXT")
            + ")",
        "INSERT INTO t VALUES (1, 1, REPEAT('x', 5000))");
    assertThat(problem("UPDATE t SET n = 2", "DELETE FROM t")).contains("deleted from outside");
    rule("restore");
    eventually()
        .untilAsserted(
            () -> assertThat(entente("tx", "show", "x").ok()).contains("lacks the large values"));
    assertThat(query("SELECT * FROM t")).isEmpty();
  }
}
