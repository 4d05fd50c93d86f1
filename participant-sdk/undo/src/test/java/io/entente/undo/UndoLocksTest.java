package io.entente.undo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.entente.protocol.Reason;
import io.entente.sdk.RolledBackException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Transactions that want the same rows. */
class UndoLocksTest extends UndoRig {
  private static final String FIRST = "SELECT n FROM stock WHERE id = 1";
  private static final String DOUBLE = "UPDATE stock SET n = n * 2 WHERE id = 1";

  private static String add(int id, int amount) {
    return "UPDATE stock SET n = n + " + amount + " WHERE id = " + id;
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void waitersQueueInOrderAndOutlastAHoldersRollback(UndoDatabaseKind chosen) throws SQLException {
    open(chosen, STOCK, ITEMS);
    Running holder = start("holder", add(1, 1000), add(1, 1000)).await();
    Running second = start("second", add(1, 1));
    awaitWaiters("second");
    Running third = start("third", DOUBLE);
    awaitWaiters("second", "third");
    assertThat(entente("locks").ok())
        .containsPattern("(?i)stock\\(1\\) +holder +ACTIVE +second, third");

    holder.rollBack();
    second.await();
    awaitWaiters("third");
    second.commit();
    third.await().commit();
    assertThat(query(FIRST)).containsExactly("22");
    assertThat(entente("locks").ok()).contains("No row is locked");
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void manyTransactionsOnOneHotRowAllGetTheirTurn(UndoDatabaseKind chosen) throws Exception {
    open(chosen, STOCK, ITEMS);
    ExecutorService threads = Executors.newFixedThreadPool(12);
    own(threads::shutdown);
    List<Callable<Boolean>> all =
        IntStream.range(0, 120)
            .<Callable<Boolean>>mapToObj(
                i ->
                    () -> {
                      if (i % 3 == 0) {
                        rollBack(connection -> run(connection, add(1, 1000), add(1, 1000)));
                        return true;
                      }
                      return caller.inTransaction(
                          "x" + i, tx -> run(wrapped, add(1, 1), add(2, 1), add(1, 1)) == 1);
                    })
            .toList();
    for (Future<Boolean> each : threads.invokeAll(all)) {
      assertThat(each.get()).isTrue();
    }
    assertThat(query(FIRST)).containsExactly("170");
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void aDeadlockRollsOneBackAtOnce(UndoDatabaseKind chosen) throws SQLException {
    open(chosen, STOCK, ITEMS);
    CompletableFuture<Boolean> go = new CompletableFuture<>();
    Running victim =
        new Running(
            "victim",
            tx -> run(wrapped, add(2, 100)) + (go.join() ? run(wrapped, add(1, 100)) : 0));
    eventually().until(() -> query("SELECT n FROM stock WHERE id = 2").contains("120"));
    Running other = start("other", add(1, 1), add(2, 1));
    awaitWaiters("other");
    go.complete(true);

    assertThatThrownBy(victim.ended::join)
        .cause()
        .isInstanceOfSatisfying(
            RolledBackException.class,
            thrown -> assertThat(thrown.reason().code()).isEqualTo(Reason.Code.DEADLOCK));
    other.await().commit();
    assertThat(query("SELECT n FROM stock ORDER BY id")).containsExactly("11", "21", "30");
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void selectForUpdateReadsOnlyWhatHasCommittedGlobally(UndoDatabaseKind chosen)
      throws SQLException {
    open(
        chosen,
        STOCK,
        ITEMS,
        "CREATE TABLE part (id INT PRIMARY KEY, item INT)",
        "INSERT INTO part VALUES (7, 1)");
    Running holder = start("holder", add(1, 1000)).await();
    rollBack(
        connection ->
            assertThatThrownBy(() -> query(connection, FIRST + " FOR UPDATE NOWAIT"))
                .hasMessageContaining("rolled back: row"));
    List<String> seen = new ArrayList<>();
    Running reader =
        new Running(
            "reader",
            tx -> {
              try (Connection connection = wrapped.getConnection()) {
                assertThat(query(connection, FIRST)).containsExactly("1010");
                connection.setAutoCommit(false);
                seen.addAll(
                    query(
                        connection,
                        "SELECT p.id, s.* FROM part p JOIN stock s ON s.id = p.item ORDER BY 1"
                            + " LIMIT 1 FOR UPDATE"));
                seen.addAll(query(connection, FIRST));
                connection.commit();
              }
              return true;
            });
    awaitWaiters("reader");
    holder.rollBack();
    reader.await();
    assertThat(locks()).hasSize(2);
    reader.commit();
    assertThat(seen).containsExactly("7 1 book 10", "10");
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void aKeyOrAUniqueValueThatAnotherHasFreedCannotBeTakenYet(UndoDatabaseKind chosen)
      throws SQLException {
    open(chosen, STOCK, ITEMS);
    Running holder = start("holder", "DELETE FROM stock WHERE id = 1").await();
    rollBack(
        connection -> {
          connection.setAutoCommit(false);
          run(connection, add(2, 1), "INSERT INTO stock VALUES (1, 'other', 0)");
          assertThatThrownBy(connection::commit)
              .isInstanceOf(SQLTransactionRollbackException.class)
              .hasMessageContaining("\"holder\"");
        });
    Running taker = start("taker", "INSERT INTO stock VALUES (4, 'book', 0)");
    awaitWaiters("taker");
    holder.rollBack();

    assertThatThrownBy(taker::await)
        .cause()
        .isInstanceOfSatisfying(
            SQLException.class, error -> assertThat(error.getSQLState()).startsWith("23"));
    assertThat(query("SELECT n FROM stock ORDER BY id")).containsExactly("10", "20", "30");
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void aRowHasOneLockUnderEveryNameAndNoOtherRowHasThat(UndoDatabaseKind chosen)
      throws SQLException {
    String table = chosen.quote("Mixed.Case");
    String create =
        "CREATE TABLE " + table + " (a VARCHAR(300), b VARCHAR(9), n INT, PRIMARY KEY (a, b))";
    String fill =
        "INSERT INTO "
            + table
            + " VALUES ('x,y', 'z', 1), ('x', 'y,z', 2), ('x'',''y', 'z', 3), ('%1$s', '1', 4), ('%1$s', '2', 5)"
                .formatted("w".repeat(300));
    open(chosen, STOCK, ITEMS, create, fill);
    String schema =
        query(chosen.pick("SELECT SCHEMA()", "SELECT current_schema", "SELECT DATABASE()")).get(0);
    HikariDataSource second = pool(chosen.fresh());
    run(second, create, fill);
    DataSource elsewhere = caller.dataSource("elsewhere", JdbcUndoLog.of(second));

    Running holder =
        start(
                "holder",
                add(1, 1),
                "UPDATE "
                    + schema
                    + "."
                    + chosen.quote(chosen.pick("STOCK", "stock", "stock"))
                    + " s SET N = 0 WHERE s.ID = '1'",
                "UPDATE " + table + " SET n = -n",
                "UPDATE " + chosen.quote(schema) + " . " + table + " SET n = -n")
            .await();
    assertThat(locks()).hasSize(6);
    assertThat(caller.<Integer>inTransaction("free", tx -> run(elsewhere, "DELETE FROM " + table)))
        .isEqualTo(5);
    holder.rollBack();
  }

  @Test
  void aWriteThatChangesNothingStillWaitsForItsRow() throws SQLException {
    open(UndoDatabaseKind.POSTGRESQL, STOCK, ITEMS);
    Running holder = start("holder", "UPDATE stock SET n = 0").await();
    Running same = start("same", "UPDATE stock SET n = 0 WHERE id = 1");
    awaitWaiters("same");
    holder.rollBack();
    same.await().commit();
    assertThat(query(FIRST)).containsExactly("0");
  }

  @Test
  void keysThatTheCollationTakesForEqualShareALock() throws SQLException {
    open(
        UndoDatabaseKind.MARIADB,
        "CREATE TABLE t (id VARCHAR(9) PRIMARY KEY)",
        "INSERT INTO t VALUES ('caf\u00e9')");
    Running holder = start("holder", "DELETE FROM t").await();
    Running taker = start("taker", "INSERT INTO t VALUES ('CAFE ')");
    awaitWaiters("taker");
    holder.commit();
    taker.await().commit();
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void aLocalWriteCanRespectTheLocks(UndoDatabaseKind chosen) throws Exception {
    open(chosen, STOCK, ITEMS);
    Running holder = start("holder", add(1, 1000)).await();
    FutureTask<Integer> local =
        new FutureTask<>(() -> caller.respectingLocks(() -> run(wrapped, DOUBLE)));
    new Thread(local).start();
    eventually().until(() -> locks().at("/0/waiters").size() == 1);
    holder.rollBack();

    assertThat(local.get()).isOne();
    assertThatThrownBy(() -> caller.respectingLocks(() -> run(wrapped, DOUBLE, "nonsense")))
        .isInstanceOf(SQLException.class);
    assertThat(query(FIRST)).containsExactly("40");
    eventually().until(() -> locks().isEmpty());
  }

  @Test
  void aWaitEndsAtItsLimitAndTheTransactionMayGoOn() throws SQLException {
    open(UndoDatabaseKind.H2, options -> options.lockWait(Duration.ofMillis(50)), STOCK, ITEMS);
    Running holder = start("holder", add(1, 1)).await();
    caller.inTransaction(
        "late",
        tx -> {
          assertThatThrownBy(() -> run(wrapped, DOUBLE))
              .isInstanceOf(SQLTransactionRollbackException.class)
              .hasMessageContaining("STOCK(1) is locked by transaction \"holder\"");
          return run(wrapped, add(2, 1));
        });
    holder.commit();
    assertThat(query("SELECT n FROM stock ORDER BY id")).containsExactly("11", "21", "30");
  }

  @Test
  void waitersThatFillThePoolGiveWayToTheHoldersRollback() throws SQLException {
    open(UndoDatabaseKind.H2, STOCK, ITEMS);
    HikariConfig small = new HikariConfig();
    small.setJdbcUrl(plain.getJdbcUrl());
    small.setMaximumPoolSize(1);
    wrapped =
        caller.dataSource(
            "small", JdbcUndoLog.builder(pool(small)).lockWait(Duration.ofMinutes(5)).build());
    Running holder = start("holder", add(1, 1)).await();
    Running waiter = start("waiter", DOUBLE);
    awaitWaiters("waiter");
    holder.rollBack();

    assertThatThrownBy(waiter::await).hasMessageContaining("the pool is too small");
    assertThat(query(FIRST)).containsExactly("10");
  }

  @Test
  void locksAndWaitersSurviveARestart() throws SQLException {
    open(UndoDatabaseKind.H2, STOCK, ITEMS);
    Running holder = start("holder", add(1, 1000)).await();
    Running waiter = start("waiter", DOUBLE);
    awaitWaiters("waiter");
    coordinator.restart();
    awaitWaiters("waiter");
    holder.rollBack();
    waiter.await().commit();
    assertThat(query(FIRST)).containsExactly("20");
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void aRowThatIsNamedByItsKeyIsAwaitedEvenIfItDoesNotMatchNow(UndoDatabaseKind chosen)
      throws SQLException {
    open(chosen, STOCK, ITEMS);
    Running holder =
        start("holder", "UPDATE stock SET n = 0 WHERE id = 1", "DELETE FROM stock WHERE id = 2")
            .await();
    Running buyer =
        start("buyer", "UPDATE stock SET n = n - 1 WHERE (id = 1 AND (n > 0 OR n > 1))");
    List<String> seen = new ArrayList<>();
    Running reader =
        new Running(
            "reader",
            tx -> {
              try (Connection connection = wrapped.getConnection();
                  PreparedStatement query =
                      connection.prepareStatement(
                          "SELECT n FROM stock s WHERE s.id = ? FOR UPDATE")) {
                query.setLong(1, 2);
                return seen.addAll(rows(query.executeQuery()));
              }
            });
    eventually().until(() -> locks().at("/1/waiters").size() == 1);
    holder.rollBack();
    buyer.await().commit();
    reader.await().commit();
    assertThat(query(FIRST)).containsExactly("9");
    assertThat(seen).containsExactly("20");
  }

  @Test
  void aWaiterWhoseForeignKeyBlocksTheHoldersUndoYields() throws SQLException {
    open(
        UndoDatabaseKind.MARIADB,
        options -> options.lockWait(Duration.ofMinutes(5)),
        STOCK,
        ITEMS,
        "CREATE TABLE line (id INT PRIMARY KEY, item INT, FOREIGN KEY (item) REFERENCES stock"
            + " (id))");
    Running holder = start("holder", add(1, 1)).await();
    Running waiter =
        new Running(
            "waiter",
            tx -> {
              try (Connection connection = wrapped.getConnection()) {
                connection.setAutoCommit(false);
                return run(connection, "INSERT INTO line VALUES (1, 1)", DOUBLE);
              }
            });
    awaitWaiters("waiter");
    holder.rollBack();
    assertThatThrownBy(waiter::await).hasMessageContaining("which is rolling back");
    assertThat(query(FIRST)).containsExactly("10");
  }
}
