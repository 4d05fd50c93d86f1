package io.entente.undo.statements;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.entente.undo.JdbcUndoLog;
import io.entente.undo.UndoDatabaseKind;
import io.entente.undo.UndoRig;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Writes that a statement does not show, and rows that a session cannot see. */
class UndoHiddenWritesTest extends UndoRig {
  private static final String COUNTER = "CREATE TABLE counter (id INT PRIMARY KEY, n INT)";
  private static final String TOUCH = "UPDATE stock SET n = n + 1 WHERE id = 1";

  private String schema() throws SQLException {
    return query(kind.pick("", "SELECT current_schema", "SELECT DATABASE()")).get(0);
  }

  private void createWriter() throws SQLException {
    run(
        plain,
        COUNTER,
        "INSERT INTO counter VALUES (1, 0)",
        "CREATE FUNCTION draw(x INT) RETURNS INT "
            + kind.pick("", "LANGUAGE plpgsql AS '%s'", "DETERMINISTIC %s")
                .formatted("BEGIN UPDATE counter SET n = n + 1; RETURN 1; END"));
  }

  private void assertRefused(String reason, String... statements) {
    rollBack(
        connection -> {
          for (String sql : statements) {
            assertThatThrownBy(() -> run(connection, sql), sql)
                .isInstanceOf(SQLFeatureNotSupportedException.class)
                .hasMessageContaining(reason);
          }
        });
  }

  @ParameterizedTest
  @EnumSource(value = UndoDatabaseKind.class, mode = EnumSource.Mode.EXCLUDE, names = "H2")
  void aNewFunctionThatWritesIsRefusedAtOnceAlsoBehindViews(UndoDatabaseKind chosen)
      throws SQLException {
    open(chosen, STOCK, ITEMS);
    assertUndone(connection -> run(connection, TOUCH), "stock");
    createWriter();
    run(
        plain,
        "CREATE VIEW drawn AS SELECT draw(1) AS n",
        "CREATE VIEW outer_view AS SELECT * FROM drawn");

    assertRefused(
        "may write rows",
        "SELECT draw(1)",
        "SELECT * FROM drawn",
        "UPDATE stock SET n = (SELECT n FROM outer_view)");
    assertThat(query("SELECT n FROM counter")).containsExactly("0");
  }

  @Test
  void soIsOneThatPostgreSqlReachesWithoutItsName() throws SQLException {
    open(UndoDatabaseKind.POSTGRESQL, STOCK, ITEMS);
    createWriter();
    run(
        plain,
        "CREATE TABLE bill (id INT PRIMARY KEY, number INT DEFAULT draw(1))",
        "CREATE TABLE checked (id INT PRIMARY KEY CHECK (draw(id) > 0))",
        "CREATE DOMAIN counted AS INT CHECK (draw(VALUE) > 0)",
        "CREATE TABLE typed (id counted PRIMARY KEY)",
        "CREATE OPERATOR ### (RIGHTARG = INT, FUNCTION = draw)",
        "CREATE FUNCTION next_number(stock) RETURNS INT LANGUAGE sql RETURN draw(1)");

    assertRefused(
        "may write rows",
        "INSERT INTO bill (id) VALUES (1)",
        "INSERT INTO bill VALUES (1)",
        "UPDATE bill SET number = DEFAULT",
        "INSERT INTO checked VALUES (1)",
        "INSERT INTO typed VALUES (1)",
        "SELECT 1::counted",
        "SELECT ### 1",
        "SELECT s.next_number FROM stock s");
    assertUndone(connection -> run(connection, "INSERT INTO bill VALUES (1, 7)"), "bill");
    assertThat(query("SELECT n FROM counter")).containsExactly("0");
  }

  @ParameterizedTest
  @EnumSource(value = UndoDatabaseKind.class, mode = EnumSource.Mode.EXCLUDE, names = "H2")
  void theNextStatementSeesANewForeignKeyAndANewTrigger(UndoDatabaseKind chosen)
      throws SQLException {
    open(chosen, STOCK, ITEMS, COUNTER);
    assertUndone(connection -> run(connection, TOUCH, "DELETE FROM stock"), "stock");
    run(
        plain,
        "CREATE TABLE part (id INT PRIMARY KEY, item INT, FOREIGN KEY (item) REFERENCES stock (id)"
            + " ON DELETE CASCADE)",
        "INSERT INTO part VALUES (1, 1)");
    assertUndone(connection -> run(connection, "DELETE FROM stock"), "stock", "part");

    if (chosen == UndoDatabaseKind.POSTGRESQL) {
      run(
          plain,
          "CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO counter"
              + " VALUES (1, 1); RETURN NEW; END'");
    }
    run(
        plain,
        "CREATE TRIGGER noting AFTER UPDATE ON stock FOR EACH ROW "
            + chosen.pick("", "EXECUTE FUNCTION note()", "INSERT INTO counter VALUES (1, 1)"));
    assertRefused("trigger \"noting\"", TOUCH);
  }

  /**
   * Its write shares the check of a local transaction that is open, but only for the same table.
   */
  @ParameterizedTest
  @EnumSource(value = UndoDatabaseKind.class, mode = EnumSource.Mode.EXCLUDE, names = "H2")
  void aNamesakeInAnotherSchemaIsNotTakenForATableThatIsHeld(UndoDatabaseKind chosen)
      throws SQLException {
    open(chosen, STOCK, ITEMS);
    String home = schema();
    String other = home + "_other";
    run(
        plain,
        "CREATE SCHEMA " + other,
        STOCK.replace("stock", other + ".stock"),
        ITEMS.replace("stock", other + ".stock"));
    String update = "UPDATE stock SET n = n + 1 WHERE id = ";
    assertUndone(
        holder -> {
          run(holder, update + 1);
          holder.setAutoCommit(false);
          run(holder, update + 1);
          try (Connection moved = wrapped.getConnection()) {
            moved.setSchema(other);
            moved.setCatalog(chosen.isMySql() ? other : moved.getCatalog());
            assertThat(run(moved, update + 2)).isEqualTo(1);
            moved.setSchema(home);
            moved.setCatalog(chosen.isMySql() ? home : moved.getCatalog());
          }
          holder.commit();
          assertThat(query("SELECT n FROM " + other + ".stock WHERE id = 2")).containsExactly("21");
        },
        home + ".stock",
        other + ".stock");
  }

  @Test
  void aWriteByKeySeesAColumnThatWasAddedSinceTheLastOne() throws SQLException {
    open(UndoDatabaseKind.POSTGRESQL, STOCK, ITEMS);
    Use byKey =
        connection ->
            run(
                connection,
                "UPDATE stock SET n = 0 WHERE id = 1",
                "DELETE FROM stock WHERE id = 2");
    assertUndone(byKey, "stock");
    run(plain, "ALTER TABLE stock ADD colour TEXT", "UPDATE stock SET colour = 'red'");
    assertUndone(connection -> run(connection, "DELETE FROM stock WHERE id = 2"), "stock");
  }

  @Test
  void aCascadeFromAComputedColumnIsNeverLeftUndone() throws SQLException {
    open(
        UndoDatabaseKind.POSTGRESQL,
        "CREATE TABLE parent (id INT PRIMARY KEY, n INT, m INT, twice INT GENERATED ALWAYS AS (2 *"
            + " n) STORED UNIQUE)",
        "CREATE TABLE child (id INT PRIMARY KEY, parent INT REFERENCES parent (twice) ON UPDATE SET"
            + " NULL)",
        "INSERT INTO parent VALUES (1, 1, 1)",
        "INSERT INTO child VALUES (1, 2)");
    assertUndone(connection -> run(connection, "UPDATE parent SET m = 2 WHERE id = 1"), "parent");
    String update = "UPDATE parent SET n = 2 WHERE id = 1";
    for (String sql : List.of(update, "WITH moved AS (" + update + ") SELECT 1")) {
      rollBack(
          connection ->
              assertThatThrownBy(() -> run(connection, sql))
                  .extracting("SQLState")
                  .isEqualTo("0A000"));
      assertThat(dump("child")).containsExactly("1 2");
    }
  }

  @Test
  void aWriteInsideWithWaitsForTheRowThatItNamesAndLocksNoOtherTable() throws SQLException {
    open(UndoDatabaseKind.POSTGRESQL, STOCK, ITEMS, COUNTER);
    Running deleter = start("deleter", "DELETE FROM stock WHERE id = 2").await();
    Running updater =
        start("updater", "WITH up AS (UPDATE stock SET n = n + 1 WHERE id = 2) SELECT 1");
    awaitWaiters("updater");
    deleter.rollBack();
    updater.await().commit();
    assertThat(query("SELECT n FROM stock WHERE id = 2")).containsExactly("21");
    assertRefused(
        "a table that it does not write",
        "WITH seen AS (SELECT n FROM stock FOR UPDATE), made AS (INSERT INTO counter SELECT n, n"
            + " FROM seen) SELECT 1");
  }

  /** A pool for a new account that has these privileges on the schema. */
  private HikariDataSource account(String privileges) throws SQLException {
    String user = "u" + UUID.randomUUID().toString().substring(0, 8);
    for (String host : List.of("%", "localhost")) {
      run(
          plain,
          "CREATE USER '" + user + "'@'" + host + "'",
          "GRANT " + privileges + " ON " + schema() + ".* TO '" + user + "'@'" + host + "'");
    }
    HikariConfig settings = new HikariConfig();
    settings.setJdbcUrl(plain.getJdbcUrl().replace("user=root", "user=" + user));
    settings.setMinimumIdle(0);
    return pool(settings);
  }

  @ParameterizedTest
  @EnumSource(
      value = UndoDatabaseKind.class,
      names = {"MARIADB", "MYSQL"})
  void anAccountThatCannotSeeTriggersOrTheirFunctionsIsRefused(UndoDatabaseKind chosen)
      throws SQLException {
    open(chosen, STOCK, ITEMS);
    String rows = "SELECT, INSERT, UPDATE, DELETE";
    HikariDataSource blind = account(rows);
    wrapped = caller.dataSource("blind", JdbcUndoLog.builder(blind).onExistingTables().build());
    assertRefused("GRANT TRIGGER ON", TOUCH);
    wrapped =
        caller.dataSource(
            "assuming", JdbcUndoLog.builder(blind).onExistingTables().assumingNoTriggers().build());
    assertUndone(connection -> run(connection, TOUCH), "stock");

    wrapped =
        caller.dataSource(
            "seeing", JdbcUndoLog.builder(account(rows + ", TRIGGER")).onExistingTables().build());
    run(
        plain,
        "CREATE TRIGGER tidy BEFORE UPDATE ON stock FOR EACH ROW SET NEW.name = IF((NEW.n > 0),"
            + " LOWER(NEW.name), CONCAT(NOW()))");
    assertUndone(connection -> run(connection, TOUCH), "stock");
    createWriter();
    run(plain, "CREATE TRIGGER drawing BEFORE INSERT ON stock FOR EACH ROW SET NEW.n = draw(1)");
    assertRefused("trigger \"drawing\"", "INSERT INTO stock VALUES (9, 'x', 0)");
  }

  @Test
  void aKeyThatATriggerGivesIsNotMistakenForAnEarlierOne() throws SQLException {
    open(
        UndoDatabaseKind.MYSQL,
        "CREATE TABLE visit (id INT AUTO_INCREMENT PRIMARY KEY)",
        "CREATE TABLE guest (id INT AUTO_INCREMENT PRIMARY KEY, name VARCHAR(9) UNIQUE, age INT)",
        "INSERT INTO guest VALUES (1, 'old', 0)",
        "CREATE TRIGGER numbering BEFORE INSERT ON guest FOR EACH ROW SET NEW.id = NEW.id + 500");

    assertRefused(
        "could not be found",
        "INSERT INTO guest (age) VALUES (1)",
        "INSERT INTO guest (id) VALUES (1)");
    assertUndone(
        connection ->
            run(
                connection,
                "INSERT INTO visit VALUES ()",
                "INSERT INTO guest (name) VALUES ('new')"),
        "visit",
        "guest");
  }

  private void tenants() throws SQLException {
    open(
        UndoDatabaseKind.POSTGRESQL,
        "CREATE TABLE folder (id INT PRIMARY KEY, tenant TEXT, n INT)",
        "CREATE TABLE file (id INT PRIMARY KEY, tenant TEXT, folder INT REFERENCES folder ON DELETE"
            + " CASCADE)",
        "INSERT INTO folder VALUES (1, 'a', 0), (2, 'a', 0), (3, 'b', 0)",
        "INSERT INTO file VALUES (1, 'a', 1), (2, 'b', 2)",
        "CREATE FUNCTION tenant() RETURNS TEXT LANGUAGE sql STABLE RETURN"
            + " current_setting('app.tenant', true)");
    String role = "r" + UUID.randomUUID().toString().substring(0, 8);
    run(
        plain,
        "CREATE ROLE " + role + " LOGIN",
        "GRANT USAGE ON SCHEMA " + schema() + " TO " + role,
        "GRANT ALL ON ALL TABLES IN SCHEMA " + schema() + " TO " + role);
    for (String table : List.of("folder", "file")) {
      run(
          plain,
          "ALTER TABLE " + table + " ENABLE ROW LEVEL SECURITY",
          "CREATE POLICY own ON " + table + " USING (tenant = tenant())");
    }
    HikariConfig settings = new HikariConfig();
    settings.setJdbcUrl(plain.getJdbcUrl().replace("user=postgres", "user=" + role));
    settings.setMinimumIdle(0);
    wrapped =
        caller.dataSource(
            "tenants", JdbcUndoLog.builder(pool(settings)).onExistingTables().build());
  }

  @Test
  void anUndoRunsAsTheTenantThatWrote() throws SQLException {
    tenants();
    assertUndone(
        connection -> {
          connection.setAutoCommit(false);
          run(
              connection,
              "SET LOCAL app.tenant = 'a'",
              "UPDATE folder SET n = 1",
              "DELETE FROM folder WHERE id = 1");
          run(
              connection,
              "SELECT set_config('app.tenant', 'b', true)",
              "UPDATE folder SET n = 2",
              "INSERT INTO folder VALUES (4, 'b', 0)");
          connection.commit();
        },
        "folder",
        "file");
  }

  @Test
  void anUndoDoesNotCascadeIntoAnotherTenantsRows() throws SQLException {
    tenants();
    Running running =
        new Running(
                "x",
                tx -> {
                  try (Connection connection = wrapped.getConnection()) {
                    connection.setAutoCommit(false);
                    run(
                        connection,
                        "SET LOCAL app.tenant = 'a'",
                        "INSERT INTO folder VALUES (4, 'a', 0)");
                    connection.commit();
                  }
                  return true;
                })
            .await();
    run(plain, "INSERT INTO file VALUES (3, 'b', 4)");
    running.commits.complete(false);

    eventually()
        .untilAsserted(() -> assertThat(entente("tx", "show", "x").ok()).contains("hidden rows"));
    assertThat(query("SELECT id FROM file")).hasSize(3);
    entente("tx", "keep", "x", "sql:1", "--note", "checked").ok();
  }

  @Test
  void aCascadeIntoAnotherTenantsRowsIsRolledBack() throws SQLException {
    tenants();
    rollBack(
        connection -> {
          connection.setAutoCommit(false);
          run(connection, "SET LOCAL app.tenant = 'a'");
          assertThatThrownBy(() -> run(connection, "DELETE FROM folder WHERE id = 2"))
              .hasMessageContaining("row-level security hides");
          assertThatThrownBy(connection::commit).hasMessageContaining("rolled back");
        });
    assertThat(query("SELECT id FROM file")).hasSize(2);
  }

  @Test
  void aCascadeThatMariaDbAddsUnderAnOpenTransactionFailsItsCommit() throws SQLException {
    open(
        UndoDatabaseKind.MARIADB,
        STOCK,
        ITEMS,
        "CREATE TABLE part (id INT PRIMARY KEY, item INT, KEY (item))",
        "INSERT INTO part VALUES (1, 1), (2, 2)");
    assertUndone(
        connection -> {
          connection.setAutoCommit(false);
          run(connection, "UPDATE stock SET n = 0 WHERE id = 3");
          run(
              plain,
              "SET STATEMENT foreign_key_checks = 0 FOR ALTER TABLE part ADD FOREIGN KEY (item)"
                  + " REFERENCES stock (id) ON DELETE CASCADE");
          run(connection, "DELETE FROM stock WHERE id = 1");
          assertThatThrownBy(connection::commit).hasMessageContaining("foreign keys");
          connection.rollback();
          run(connection, "DELETE FROM stock WHERE id = 1");
          connection.commit();
          assertThat(query("SELECT id FROM part")).containsExactly("2");
        },
        "stock",
        "part");
  }
}
