package io.entente.system.sdk;

import static io.entente.rigs.CoordinatorRig.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.entente.compatibility.Directories;
import io.entente.jdbc.JdbcBarrier;
import io.entente.protocol.ErrorCode;
import io.entente.rigs.CommandRun;
import io.entente.rigs.InProcessCluster;
import io.entente.rigs.StockResource;
import io.entente.sdk.Entente;
import io.entente.sdk.EntenteException;
import io.entente.sdk.Outbox;
import io.entente.sdk.Outcome;
import io.entente.support.Logged;
import io.entente.testkit.TestCoordinator;
import io.entente.undo.JdbcUndoLog;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A barrier store has one coordinator. */
class StoreBindingTest {
  private static final String OWNER = "SELECT store_id FROM entente_barrier_store WHERE id = 2";
  private static final String OLD_ROW =
      "INSERT INTO entente_barrier (began, xid, branch, state) VALUES (1, X'78', X'61', 'TRIED')";
  private static final String OLD_ROWS = "SELECT state FROM entente_barrier WHERE began = 1";
  private static final Duration OFTEN = Duration.ofMillis(20);

  private final StockResource stock = new StockResource();
  private final Deque<AutoCloseable> owned = new ArrayDeque<>(List.of(stock));
  @TempDir Path folder;

  private <T extends AutoCloseable> T own(T resource) {
    owned.push(resource);
    return resource;
  }

  @AfterEach
  void closeAll() throws Exception {
    for (AutoCloseable each : owned) {
      each.close();
    }
  }

  private TestCoordinator start(String data) {
    return own(TestCoordinator.start(Map.of("data", folder.resolve(data).toString())));
  }

  /** Starts another coordinator where one has stopped. */
  private TestCoordinator replace(TestCoordinator stopped, String data) {
    return own(
        TestCoordinator.start(
            Map.of(
                "data", folder.resolve(data).toString(), "port", stopped.address().split(":")[1])));
  }

  private Entente client(String address) {
    return own(Entente.builder(address, "shop").purgeInterval(OFTEN).connect());
  }

  private void sql(String statement) throws SQLException {
    sql(stock.database, statement);
  }

  private static void sql(DataSource source, String statement) throws SQLException {
    try (Connection connection = source.getConnection()) {
      connection.createStatement().execute(statement);
    }
  }

  private void bindToACoordinatorThatIsGone() {
    TestCoordinator first = start("first");
    stock.servedBy(client(first.address())).close();
    first.stop();
  }

  private static String rebindCommand(Throwable refusal) {
    return refusal.getMessage().substring(refusal.getMessage().lastIndexOf(": ") + 2);
  }

  @Test
  void aSecondCoordinatorIsRefusedUntilAnOperatorRunsTheCommandInTheError() throws SQLException {
    bindToACoordinatorThatIsGone();
    Entente entente = client(start("second").address());

    EntenteException refusal =
        catchThrowableOfType(EntenteException.class, () -> stock.servedBy(entente));

    assertThat(refusal.code()).isEqualTo(ErrorCode.STORE_MISMATCH);
    assertThat(refusal)
        .hasMessageContainingAll(
            stock.column(OWNER).get(0), "log has been lost", "two coordinators share the database");
    assertThatThrownBy(() -> entente.outbox("outbox", JdbcBarrier.of(stock.database)))
        .hasMessage(refusal.getMessage());
    assertThatThrownBy(() -> entente.dataSource("db", JdbcUndoLog.of(stock.database)))
        .hasMessage(refusal.getMessage());

    sql(rebindCommand(refusal));

    StockResource.commit(stock.servedBy(entente), "x");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aRunningServiceDoesNothingForAnEmptyCoordinatorThatTakesThePlaceOfItsOwn(
      boolean startsWhileItIsDown) throws SQLException {
    TestCoordinator first = start("first");
    stock.servedBy(first.connect("binder")).close();
    if (startsWhileItIsDown) {
      first.stop();
    }
    Entente entente = stock.servedBy(client(first.address()));
    Outbox outbox = entente.outbox("outbox", JdbcBarrier.of(stock.database));
    DataSource undone = entente.dataSource("db", JdbcUndoLog.of(stock.database));
    first.stop();
    Logged log = own(new Logged("io.entente.sdk"));
    TestCoordinator second = replace(first, "second");
    awaitWarning(log, "cannot serve stock.reserve", "log has been lost");
    sql(OLD_ROW);
    log.warnings.clear();
    awaitWarning(log, "cannot purge", "log has been lost");

    Throwable refusal =
        catchThrowable(
            () ->
                entente
                    .message("m")
                    .to("a", StockResource.RESERVE, StockResource.BOOK)
                    .send(outbox, branch -> stock.note(branch, "sent")));
    assertThat(refusal).hasMessageContaining("log has been lost");
    assertThatThrownBy(
            () ->
                entente.inTransaction(
                    "local", tx -> tx.callLocal("a", StockResource.RESERVE, StockResource.BOOK)))
        .hasStackTraceContaining("log has been lost");
    assertThatThrownBy(
            () ->
                entente.inTransaction(
                    "sql",
                    tx -> {
                      sql(undone, "INSERT INTO effect (note) VALUES ('sql')");
                      return true;
                    }))
        .hasStackTraceContaining("log has been lost");
    assertThat(StockResource.order(second.connect("caller"), "called").timeout(OFTEN).run())
        .isNotInstanceOf(Outcome.Committed.class);
    assertThat(stock.effects()).isEmpty();
    assertThat(stock.column(OLD_ROWS)).hasSize(1);

    sql(rebindCommand(refusal));

    StockResource.commit(entente, "x");
    eventually().until(() -> stock.column(OLD_ROWS).isEmpty());
  }

  private static void awaitWarning(Logged log, String start, String cause) {
    eventually()
        .until(
            () ->
                log.warnings.stream()
                    .anyMatch(line -> line.startsWith(start) && line.contains(cause)));
  }

  @Test
  void aNewStoreIsBoundOnceItsCoordinatorComesUp() {
    TestCoordinator coordinator = start("first");
    coordinator.stop();
    stock.servedBy(own(Entente.connect(coordinator.address(), "shop")));
    assertThat(stock.column(OWNER)).isEmpty();

    coordinator.restart();

    eventually().until(() -> stock.column(OWNER).size() == 1);
  }

  @Test
  void aRestartABackupAndAClusterThatIsMadeOfItKeepTheId() {
    TestCoordinator first = start("first");
    StockResource.commit(stock.servedBy(first.connect("shop")), "first");
    first.restart();
    stock.servedBy(first.connect("shop"));
    String backup = folder.resolve("backup").toString();
    Map<String, String> server = Map.of("ENTENTE_SERVER", first.httpAddress().toString());
    CommandRun.run(server, "backup", backup).ok();
    first.close();
    InProcessCluster nodes = own(new InProcessCluster(folder, "127.0.0.1"));
    CommandRun.run(server, "restore", backup, "--data", folder.resolve("a").toString()).ok();

    TestCoordinator restored = start("a");
    StockResource.commit(stock.servedBy(restored.connect("shop")), "restored");
    restored.close();

    nodes.start("a", "b", "c").await("a", "b", "c");
    StockResource.commit(stock.servedBy(client(nodes.address("a", "b", "c"))), "cluster");
  }

  @Test
  void everyLeaderOfAClusterHasTheSameId() {
    InProcessCluster nodes = own(new InProcessCluster(folder, "127.0.0.1")).start("a", "b", "c");
    String leader = nodes.await("a", "b", "c");
    Entente entente = stock.servedBy(client(nodes.address("a", "b", "c")));
    StockResource.commit(entente, "before");
    assertThat(stock.column(OWNER)).hasSize(1);

    nodes.stop(leader);

    StockResource.commit(entente, "after");
  }

  @Test
  void aDirectoryFromBeforeThereWereIdsGetsOneAndKeepsIt() throws IOException {
    Directories.unpack("cache.zip", folder.resolve("old"));
    TestCoordinator coordinator = start("old");
    stock.servedBy(coordinator.connect("shop"));
    assertThat(stock.column(OWNER)).hasSize(1);

    coordinator.restart();

    stock.servedBy(coordinator.connect("shop"));
  }

  @Test
  void aRecordedIdIsRead() throws IOException {
    Directories.unpack("identity.zip", folder.resolve("recorded"));

    stock.servedBy(start("recorded").connect("shop"));

    assertThat(stock.column(OWNER)).containsExactly("d60d6913-6836-46ea-be76-fcb59b9aa7d0");
  }

  @Test
  void temporaryCoordinatorsTakeTurnsOnAStoreThatNobodyHasAndNeverPurgeIt() throws Exception {
    for (String xid : List.of("first", "second")) {
      try (TestCoordinator earlier = TestCoordinator.start()) {
        StockResource.commit(stock.servedBy(earlier.connect("shop")), xid);
      }
    }
    sql(OLD_ROW);
    AtomicInteger borrowed = new AtomicInteger();
    DataSource counted =
        (DataSource)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {DataSource.class},
                (proxy, method, arguments) -> {
                  borrowed.incrementAndGet();
                  return method.invoke(stock.database, arguments);
                });
    TestCoordinator temporary = own(TestCoordinator.start());
    // Its watermark moves past the old row only once it has had a transaction.
    StockResource.commit(stock.servedBy(temporary.connect("shop")), "third");
    client(temporary.address()).outbox("outbox", JdbcBarrier.of(counted));

    eventually().alias("several rounds of the purge").until(() -> borrowed.get() > 10);

    assertThat(stock.column(OWNER)).isEmpty();
    assertThat(stock.column(OLD_ROWS)).hasSize(1);
  }

  @Test
  void aTemporaryCoordinatorIsRefusedAStoreThatAnotherHas() throws SQLException {
    bindToACoordinatorThatIsGone();
    Entente entente = client(own(TestCoordinator.start()).address());

    Throwable refusal = catchThrowable(() -> stock.servedBy(entente));

    assertThat(refusal).hasMessageContaining("connected to a temporary one");
    sql(rebindCommand(refusal));
    StockResource.commit(stock.servedBy(entente), "x");
  }
}
