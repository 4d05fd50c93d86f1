package io.entente.undo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.entente.jdbc.JdbcBarrier;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.message.Invocation;
import io.entente.protocol.internal.plan.Phase;
import io.entente.rigs.EchoResources;
import io.entente.rigs.StockResource;
import io.entente.sdk.Barrier;
import io.entente.sdk.Entente;
import io.entente.sdk.Rejected;
import io.entente.sdk.RolledBackException;
import io.entente.sdk.internal.barrier.BarrierStore;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Local transactions as branches of a global one. */
class UndoBranchTest extends UndoRig {
  private static final String COUNTS = "SELECT n FROM stock ORDER BY id";

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void aCommitKeepsTheRowsAndDropsTheImages(UndoDatabaseKind chosen) throws SQLException {
    open(chosen, STOCK, ITEMS);
    start("x", "UPDATE stock SET n = 1 WHERE id = 1", "DELETE FROM stock WHERE id = 2")
        .await()
        .commit();

    assertThat(query(COUNTS)).containsExactly("1", "30");
    eventually()
        .untilAsserted(
            () ->
                assertThat(query("SELECT state FROM entente_barrier WHERE answer IS NULL"))
                    .containsExactly("CONFIRMED", "CONFIRMED"));
    assertThatThrownBy(
            () -> caller.inTransaction("x", tx -> run(wrapped, "UPDATE stock SET n = n + 1")))
        .hasMessageContaining("had already committed");
    assertThat(query(COUNTS)).containsExactly("1", "30");
  }

  @Test
  void aSecondRunOfABodyThatIsNotDecidedNeitherRepeatsItsSqlNorHarmsTheFirst() throws Exception {
    open(UndoDatabaseKind.H2, STOCK, ITEMS);
    Running first = start("x", "UPDATE stock SET n = n + 1 WHERE id = 1").await();
    CompletableFuture<Throwable> refused = new CompletableFuture<>();
    CompletableFuture<?> second =
        CompletableFuture.runAsync(
            () ->
                caller.inTransaction(
                    "x",
                    tx ->
                        refused.complete(
                            catchThrowable(
                                () -> run(wrapped, "UPDATE stock SET n = n + 1 WHERE id = 1")))),
            task -> new Thread(task).start());

    assertThat(refused.get()).hasMessageContaining("another run has begun");
    assertThat(second).isNotDone();
    first.commit();

    assertThatThrownBy(second::join).hasMessageContaining("had already committed");
    assertThat(query(COUNTS)).containsExactly("11", "20", "30");
  }

  @Test
  void aBodyThatEndsBeforeItsLocalCommitRollsBack() throws SQLException {
    open(UndoDatabaseKind.H2, STOCK, ITEMS);
    try (Connection connection = wrapped.getConnection()) {
      connection.setAutoCommit(false);
      assertThatThrownBy(
              () -> caller.inTransaction("x", tx -> run(connection, "DELETE FROM stock")))
          .isInstanceOf(RolledBackException.class)
          .hasMessageContaining("not committed");
      assertThatThrownBy(connection::commit).isInstanceOf(SQLTransactionRollbackException.class);
    }
    assertThat(query(COUNTS)).hasSize(3);
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void aLocalCommitAfterTheRollbackIsRefused(UndoDatabaseKind chosen) throws SQLException {
    open(chosen, STOCK, ITEMS);
    assertThatThrownBy(
            () ->
                caller.inTransaction(
                    "x",
                    tx -> {
                      try (Connection connection = wrapped.getConnection()) {
                        connection.setAutoCommit(false);
                        run(connection, "UPDATE stock SET n = 0");
                        entente("tx", "rollback", "x").ok();
                        assertThatThrownBy(connection::commit).hasMessageContaining("by operator");
                      }
                      return true;
                    }))
        .isInstanceOf(RolledBackException.class);
    assertThat(query(COUNTS)).containsExactly("10", "20", "30");
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void aCancelThatOvertakesTheLocalCommitFencesIt(UndoDatabaseKind chosen) throws SQLException {
    open(chosen, STOCK, ITEMS);
    assertThatThrownBy(
            () ->
                caller.inTransaction(
                    "x",
                    tx -> {
                      tx.xid();
                      long began =
                          entente("tx", "show", "x", "--json").json().get("began").asLong();
                      ((BarrierStore) opened())
                          .run(
                              new Invocation(
                                  "x",
                                  began,
                                  "sql:1",
                                  "db",
                                  Phase.CANCEL,
                                  true,
                                  Json.NULL,
                                  null,
                                  Map.of(),
                                  Map.of(),
                                  null),
                              false,
                              null);
                      assertThatThrownBy(() -> run(wrapped, "UPDATE stock SET n = 0"))
                          .isInstanceOf(SQLException.class);
                      return true;
                    }))
        .isInstanceOf(RolledBackException.class)
        .hasMessageContaining("local commit failed");
    assertThat(query(COUNTS)).containsExactly("10", "20", "30");
  }

  @ParameterizedTest
  @EnumSource(UndoDatabaseKind.class)
  void anUndoWhoseImagesAreGoneFailsAndDoesNotReportARollback(UndoDatabaseKind chosen)
      throws SQLException {
    open(chosen, STOCK, ITEMS);
    Entente hasty = own(client("hasty").phaseTwoWait(Duration.ofMillis(1)).connect());
    DataSource source = hasty.dataSource("hasty.db", JdbcUndoLog.of(plain));

    assertThatThrownBy(
            () ->
                hasty.inTransaction(
                    "x",
                    tx -> {
                      run(source, "UPDATE stock SET n = 0");
                      run(plain, "DELETE FROM entente_barrier");
                      throw new IllegalStateException("no");
                    }))
        .isInstanceOf(RolledBackException.class);

    eventually()
        .untilAsserted(
            () ->
                assertThat(entente("tx", "show", "x", "--json").json().toString())
                    .contains("ROLLING_BACK", "has lost its row"));
  }

  private Barrier opened() throws Exception {
    Barrier barrier = JdbcBarrier.of(plain);
    ((BarrierStore) barrier).open();
    return barrier;
  }

  @Test
  void undoLogTccAndSagaBranchesMixAcrossServicesAndThreads() throws SQLException {
    open(UndoDatabaseKind.H2, STOCK, ITEMS);
    stock.servedBy(caller);
    List<String> steps = new CopyOnWriteArrayList<>();
    EchoResources.serve(
        caller,
        JdbcBarrier.of(wrapped),
        (branch, what) -> "" + steps.add(what + " at " + assertDoesNotThrow(() -> query(COUNTS))));
    Entente other = own(client("other").connect());
    DataSource theirs = other.dataSource("other.db", JdbcUndoLog.of(plain));
    assertThatThrownBy(
            () ->
                caller.inTransaction(
                    "x",
                    tx -> {
                      run(wrapped, "UPDATE stock SET n = 1 WHERE id = 1");
                      tx.callLocal("step", EchoResources.STEP, "s");
                      tx.call("a", StockResource.RESERVE, StockResource.BOOK);
                      other.join(
                          tx.xid(),
                          joined -> run(theirs, "UPDATE stock SET n = n + 1 WHERE id < 3"));
                      FutureTask<Integer> elsewhere =
                          new FutureTask<>(
                              () ->
                                  tx.attach(() -> run(wrapped, "DELETE FROM stock WHERE id > 1")));
                      new Thread(elsewhere).start();
                      throw new Rejected("after deleting " + elsewhere.get());
                    }))
        .hasMessageContaining("after deleting 2");

    assertThat(steps).containsExactly("action s at [1, 20, 30]", "compensate s at [1, 20, 30]");
    assertThat(stock.effects()).containsExactly("x/a try", "x/a cancel");
    assertThat(query(COUNTS)).containsExactly("10", "20", "30");
    assertThat(entente("log", "verify").ok()).contains("1 transactions");
  }

  @Test
  void aConnectionThatIsClosedWithItsWritesPendingRollsEverythingBack() throws SQLException {
    open(UndoDatabaseKind.H2, STOCK, ITEMS);
    assertThatThrownBy(
            () ->
                caller.inTransaction(
                    "x",
                    tx -> {
                      try (Connection connection = wrapped.getConnection()) {
                        connection.setAutoCommit(false);
                        run(connection, "DELETE FROM stock WHERE id = 1");
                      }
                      return run(wrapped, "DELETE FROM stock WHERE id = 2");
                    }))
        .isInstanceOf(RolledBackException.class)
        .hasMessageContaining("not committed");
    assertThat(query(COUNTS)).hasSize(3);
  }
}
