package io.entente.jdbc;

import static io.entente.protocol.internal.plan.Phase.CANCEL;
import static io.entente.protocol.internal.plan.Phase.CONFIRM;
import static io.entente.protocol.internal.plan.Phase.TRY;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.zaxxer.hikari.HikariDataSource;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.protocol.internal.plan.Phase;
import io.entente.sdk.internal.barrier.BarrierStore;
import io.entente.support.TestDatabase;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The way of a call whose row is as it usually is, which writes that row before its handler. */
@ParameterizedClass
@EnumSource(
    value = TestDatabase.class,
    names = {"POSTGRESQL", "MARIADB", "MYSQL"})
class ClaimedRowsTest {
  private static final Answer DONE = Answer.done(null);

  @Parameter TestDatabase database;
  @AutoClose private BarrierFixture fixture;

  @AutoClose("shutdownNow")
  private final ExecutorService threads = Executors.newCachedThreadPool();

  private final List<Future<?>> others = new ArrayList<>();

  @AfterEach
  void awaitOthers() throws Exception {
    for (Future<?> other : others) {
      other.get(1, MINUTES);
    }
  }

  private interface SqlWork {
    void run(Connection connection) throws SQLException;
  }

  @BeforeEach
  void open() throws Exception {
    fixture = new BarrierFixture(database.fresh());
    fixture.execute("CREATE TABLE pair (id INT PRIMARY KEY, n INT)");
    fixture.execute("INSERT INTO pair VALUES (1, 0), (2, 0)");
  }

  private static Invocation call(Phase phase) {
    return BarrierFixture.invocation(100, "x", phase, phase.isForward() ? null : Json.NULL);
  }

  private Answer run(Phase phase, BarrierStore.Work work) throws Exception {
    return fixture.store.run(call(phase), false, work);
  }

  private static BarrierStore.Work noting(String note) {
    return (local, result) -> {
      BarrierFixture.write(local, note);
      return Answer.done(result == null ? Json.NULL : null);
    };
  }

  private static void sql(Object local, String text) throws SQLException {
    try (Statement statement = ((Connection) local).createStatement()) {
      statement.execute(text);
    }
  }

  @Test
  void aPhaseWritesItsRowOnce() throws Exception {
    List<String> statements = new CopyOnWriteArrayList<>();
    try (HikariDataSource pool = new HikariDataSource()) {
      pool.setMaximumPoolSize(1);
      pool.setDataSource(
          observed(
              DataSource.class,
              fixture.pool,
              (argument, value) -> statements.add(argument.toString())));
      BarrierStore counted = (BarrierStore) JdbcBarrier.of(pool);
      counted.open();
      statements.clear();
      counted.run(call(TRY), false, noting("try"));
      counted.run(call(CONFIRM), false, noting("confirm"));
    }
    assertThat(
            statements.stream()
                .filter(sql -> sql.contains("entente_"))
                .map(sql -> sql.substring(0, 6)))
        .containsExactlyElementsOf(
            database == TestDatabase.POSTGRESQL
                ? List.of("INSERT", "UPDATE")
                : List.of("INSERT", "SELECT", "UPDATE"));
    assertThat(fixture.column("SELECT state FROM entente_barrier")).containsExactly("CONFIRMED");
  }

  /** Tells of the first argument and the value of each call, a connection's too. */
  private static <T> T observed(Class<T> type, T target, BiConsumer<Object, Object> observer) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              Object value = method.invoke(target, arguments);
              observer.accept(arguments == null ? "" : arguments[0], value);
              return value instanceof Connection connection
                  ? observed(Connection.class, connection, observer)
                  : value;
            }));
  }

  @Test
  void aConfirmGetsTheRowsResultIfTheCoordinatorHasAnother() throws Exception {
    run(TRY, (local, none) -> Answer.done(Json.of("7")));
    run(CONFIRM, (local, result) -> noting("of " + result).run(local, result));
    assertThat(fixture.effects()).containsExactly("of 7");
  }

  /** The copy has been waiting for the row, and commits it while the victim still runs. */
  @ParameterizedTest
  @EnumSource(names = {"TRY", "CONFIRM"})
  void theVictimOfADeadlockThatSwallowsItCommitsNothingEvenIfACopyHasFinished(Phase phase)
      throws Exception {
    if (phase == CONFIRM) {
      run(TRY, (local, none) -> Answer.done(Json.NULL));
    }
    AtomicReference<Future<Answer>> copy = new AtomicReference<>();
    BarrierStore.Work victim =
        (local, result) -> {
          BarrierFixture.write(local, "first half");
          copy.set(threads.submit(() -> run(phase, noting("whole"))));
          assertThatThrownBy(
                  () ->
                      loseADeadlock(local, () -> sql(local, "UPDATE pair SET n = 1 WHERE id = 2")))
              .isInstanceOf(SQLException.class);
          if (database != TestDatabase.POSTGRESQL) {
            copy.get().get();
            BarrierFixture.write(local, "second half");
          }
          return Answer.done(result == null ? Json.NULL : null);
        };
    assertThatThrownBy(() -> run(phase, victim)).hasMessageContaining("swallow");
    assertThat(copy.get().get().verdict()).isEqualTo(Answer.Verdict.DONE);
    assertThat(fixture.effects()).containsExactly("whole");
  }

  /** MariaDB's driver runs the rest of the batch, which begins a new transaction. */
  @Test
  void aDeadlockInTheMiddleOfABatchIsNoticed() throws Exception {
    assertThatAHiddenDeadlockCommitsNothing(
        connection -> {
          try (PreparedStatement batch =
              connection.prepareStatement("UPDATE pair SET n = 3 WHERE id = ?")) {
            for (int id : List.of(2, 1)) {
              batch.setInt(1, id);
              batch.addBatch();
            }
            batch.executeBatch();
          }
        });
  }

  /** Connector/J drops the error along with the rows that nobody has read. */
  @Test
  void aDeadlockAmongStreamedRowsThatAreNotReadIsNoticed() throws Exception {
    assumeTrue(database != TestDatabase.POSTGRESQL, "it locks only the rows that are fetched");
    assertThatAHiddenDeadlockCommitsNothing(
        connection -> {
          try (Statement query = connection.createStatement()) {
            query.setFetchSize(database == TestDatabase.MYSQL ? Integer.MIN_VALUE : 1);
            query.executeQuery("SELECT id FROM pair ORDER BY id FOR UPDATE").next();
          }
        });
  }

  private void assertThatAHiddenDeadlockCommitsNothing(SqlWork lockingRowTwo) throws Exception {
    run(TRY, noting("try"));
    BarrierStore.Work victim =
        (local, result) -> {
          BarrierFixture.write(local, "lost");
          try {
            loseADeadlock(local, () -> lockingRowTwo.run((Connection) local));
          } catch (SQLException e) {
            // The handler swallows it, if the driver has not.
          }
          return DONE;
        };
    assertThatThrownBy(() -> run(CONFIRM, victim)).hasMessageContaining("swallow");
    assertThat(run(CONFIRM, noting("confirm"))).isEqualTo(DONE);
    assertThat(fixture.effects()).containsExactlyInAnyOrder("try", "confirm");
  }

  /** InnoDB undoes the one that has written less, and PostgreSQL the one that looks first. */
  private void loseADeadlock(Object local, AutoCloseable lockingRowTwo) throws Exception {
    sql(local, "UPDATE pair SET n = 1 WHERE id = 1");
    CompletableFuture<Boolean> holding = new CompletableFuture<>();
    others.add(
        threads.submit(
            () -> {
              try (Connection other = fixture.pool.getConnection()) {
                other.setAutoCommit(false);
                if (database == TestDatabase.POSTGRESQL) {
                  sql(other, "SET LOCAL deadlock_timeout = '1min'");
                }
                for (int i = 0; i < 50; i++) {
                  BarrierFixture.write(other, "weight");
                }
                sql(other, "UPDATE pair SET n = 2 WHERE id = 2");
                holding.complete(true);
                sql(other, "UPDATE pair SET n = 2 WHERE id = 1");
                other.rollback();
              }
              return true;
            }));
    holding.get(1, MINUTES);
    lockingRowTwo.close();
  }

  @Test
  void anErrorThatUndoesOnlyItsStatementMayBeCaught() throws Exception {
    run(TRY, noting("try"));
    Answer answer =
        run(
            CONFIRM,
            (local, result) -> {
              BarrierFixture.write(local, "before");
              Savepoint saved =
                  database == TestDatabase.POSTGRESQL ? ((Connection) local).setSavepoint() : null;
              assertThatThrownBy(() -> sql(local, "INSERT INTO pair VALUES (1, 1)"))
                  .isInstanceOf(SQLException.class);
              if (saved != null) {
                ((Connection) local).rollback(saved);
              }
              return noting("after").run(local, result);
            });
    assertThat(answer).isEqualTo(DONE);
    assertThat(run(TRY, noting("again")).result()).isEqualTo(Json.NULL);
    assertThat(fixture.effects()).containsExactlyInAnyOrder("try", "before", "after");
  }

  @Test
  void aRollbackByAnyWayThatLeadsToTheConnectionIsNoticed() throws Exception {
    run(TRY, noting("try"));
    List<BarrierStore.Work> ways =
        List.of(
            (local, result) -> done(() -> sql(local, "/* by hand */ ROLLBACK")),
            (local, result) -> done(() -> ((Connection) local).unwrap(Connection.class).rollback()),
            (local, result) ->
                done(() -> ((Connection) local).createStatement().getConnection().rollback()),
            (local, result) ->
                done(() -> ((Connection) local).getMetaData().getConnection().rollback()),
            (local, result) ->
                done(
                    () ->
                        ((Connection) local)
                            .createStatement()
                            .executeQuery("SELECT 1")
                            .getStatement()
                            .execute("ROLLBACK")));
    for (BarrierStore.Work way : ways) {
      assertThatThrownBy(() -> run(CONFIRM, way)).isInstanceOf(SQLException.class);
    }
    assertThat(fixture.column("SELECT state FROM entente_barrier")).containsExactly("TRIED");
  }

  @Test
  void aResultLeadsBackToTheStatementThatMadeIt() throws Exception {
    run(
        TRY,
        (local, none) -> {
          try (PreparedStatement query = ((Connection) local).prepareStatement("SELECT 1")) {
            assertThat(query.executeQuery().getStatement()).isSameAs(query);
          }
          return Answer.done(Json.NULL);
        });
  }

  private static Answer done(AutoCloseable action) throws Exception {
    action.close();
    return DONE;
  }

  private static BarrierStore.Work committingAndThen(Answer answer) {
    return (local, result) -> {
      BarrierFixture.write(local, "committed");
      sql(local, "COMMIT");
      return answer;
    };
  }

  @Test
  void aConfirmThatCommitsByItselfAndThenFailsIsNotRunAgain() throws Exception {
    run(TRY, noting("try"));
    assertThat(run(CONFIRM, committingAndThen(Answer.failed("half way"))).detail())
        .isEqualTo("half way");
    assertThatThrownBy(() -> run(CONFIRM, noting("again"))).hasMessageContaining("by itself");
    assertThat(fixture.effects()).containsExactlyInAnyOrder("try", "committed");
  }

  @Test
  void aTryThatCommitsByItselfAndThenRejectsIsNeverTakenForUndone() throws Exception {
    assertThatThrownBy(() -> run(TRY, committingAndThen(Answer.rejected("no"))))
        .hasMessageContaining("by itself");
    assertThatThrownBy(() -> run(TRY, noting("again"))).hasMessageContaining("by itself");
    assertThatThrownBy(() -> fixture.call("x", CANCEL)).hasMessageContaining("by itself");
    assertThat(fixture.effects()).containsExactly("committed");
  }

  @Test
  void aHandlerThatCommitsByItselfAndSucceedsIsDone() throws Exception {
    run(TRY, committingAndThen(Answer.done(Json.NULL)));
    assertThat(run(CONFIRM, committingAndThen(DONE))).isEqualTo(DONE);
    assertThat(run(TRY, noting("again")).result()).isEqualTo(Json.NULL);
    assertThat(fixture.effects()).hasSize(2);
  }

  @Test
  void aRollbackThroughADataSourceThatSharesItsConnectionIsNoticed() throws Exception {
    AtomicReference<Connection> shared = new AtomicReference<>();
    BarrierStore store =
        (BarrierStore)
            JdbcBarrier.of(
                observed(
                    DataSource.class,
                    fixture.pool,
                    (argument, value) -> {
                      if (value instanceof Connection connection) {
                        shared.set(connection);
                      }
                    }));
    store.open();
    assertThatThrownBy(
            () -> store.run(call(TRY), false, (local, none) -> done(shared.get()::rollback)))
        .hasMessageContaining("swallow");
  }

  /** A trigger holds the Try's statement between its snapshot and its insert. */
  @Test
  void aTryWhoseFenceIsPurgedWhileItsInsertIsUnderWayIsRejected() throws Exception {
    assumeTrue(database == TestDatabase.POSTGRESQL, "elsewhere the horizon has its own statement");
    fixture.call("x", CANCEL);
    fixture.execute(
        "CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN UPDATE pair SET n = 1 WHERE id = 1; RETURN NEW; END $$");
    fixture.execute(
        "CREATE TRIGGER hold BEFORE INSERT ON entente_barrier FOR EACH ROW EXECUTE FUNCTION hold()");
    try (Connection holder = fixture.pool.getConnection()) {
      holder.setAutoCommit(false);
      sql(holder, "UPDATE pair SET n = 1 WHERE id = 1");
      Future<Answer> late = threads.submit(() -> run(TRY, noting("late")));
      await()
          .until(
              () ->
                  !fixture
                      .column(
                          "SELECT 1 FROM pg_locks WHERE relation = 'pair'::regclass AND locktype = 'tuple'")
                      .isEmpty());
      fixture.store.purge(101);
      holder.rollback();
      assertThat(late.get().detail()).contains("purge horizon");
    }
    assertThat(fixture.effects()).isEmpty();
  }
}
