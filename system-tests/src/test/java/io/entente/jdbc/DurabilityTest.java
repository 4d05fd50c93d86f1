package io.entente.jdbc;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.entente.sdk.DataLoss;
import io.entente.sdk.Entente;
import io.entente.sdk.idempotence.Idempotence;
import io.entente.sdk.internal.barrier.BarrierStore;
import io.entente.testkit.TestCoordinator;
import io.entente.undo.JdbcUndoLog;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import javax.sql.DataSource;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A database that can lose a commit is refused, until that loss is accepted. */
class DurabilityTest {
  private static final Set<DataLoss> ON_CRASH = Set.of(DataLoss.ON_CRASH);

  @TempDir Path folder;

  private static void assertRefusedUntilAccepted(DataSource pool, String cause) {
    try (TestCoordinator coordinator = TestCoordinator.start()) {
      Entente entente = coordinator.connect("shop");
      List<ThrowingCallable> uses =
          List.of(
              () -> entente.outbox("outbox", JdbcBarrier.of(pool)),
              () -> entente.outbox("outbox", JdbcBarrier.onExistingTables(pool)),
              () -> entente.outbox("outbox", JdbcBarrier.of(pool, Set.of(DataLoss.ON_FAILOVER))),
              () -> entente.dataSource("db", JdbcUndoLog.of(pool)),
              () -> Idempotence.open(JdbcIdempotence.of(pool)));
      uses.forEach(
          use -> assertThatThrownBy(use).hasMessageContainingAll(cause, "DataLoss.ON_CRASH"));

      entente.outbox("outbox", JdbcBarrier.of(pool, ON_CRASH));
      entente.dataSource("db", JdbcUndoLog.builder(pool).accepting(ON_CRASH).build());
      Idempotence.open(JdbcIdempotence.onExistingTables(pool, ON_CRASH)).close();
    }
  }

  @Test
  void anH2File() {
    try (HikariDataSource pool = new HikariDataSource()) {
      pool.setJdbcUrl("jdbc:h2:" + folder.resolve("shop") + ";WRITE_DELAY=0");
      assertRefusedUntilAccepted(pool, "H2 does not sync its file");
    }
  }

  @Test
  void postgresqlThatDoesNotWaitForItsDisk() throws SQLException {
    HikariConfig config = Database.POSTGRESQL.fresh();
    config.setConnectionInitSql("SET synchronous_commit = off");
    try (HikariDataSource pool = new HikariDataSource(config)) {
      assertRefusedUntilAccepted(pool, "synchronous_commit is off");
    }
  }

  @Test
  void aPostgresqlTableThatACrashWouldEmpty() throws Exception {
    try (Shop shop = new Shop(Database.POSTGRESQL.fresh())) {
      Idempotence.open(JdbcIdempotence.of(shop.pool)).close();
      shop.execute("ALTER TABLE entente_barrier SET UNLOGGED");
      shop.execute("ALTER TABLE entente_idempotence SET UNLOGGED");
      assertRefusedUntilAccepted(shop.pool, "is UNLOGGED");
    }
  }

  /** The setting is global, so this has a server of its own. */
  @Test
  void mariadbThatDoesNotWaitForItsDisk() throws Exception {
    Database.url("MARIADB");
    int port;
    try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = probe.getLocalPort();
    }
    Process server =
        new ProcessBuilder(
                "mariadbd",
                "--no-defaults",
                "--datadir=" + folder,
                "--user=" + System.getProperty("user.name"),
                "--bind-address=127.0.0.1",
                "--port=" + port,
                "--socket=",
                "--skip-grant-tables",
                "--innodb-log-file-size=4M",
                "--innodb-flush-log-at-trx-commit=2")
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("log").toFile())
            .start();
    try (HikariDataSource pool = new HikariDataSource()) {
      pool.setJdbcUrl(
          "jdbc:mariadb://127.0.0.1:"
              + port
              + "/shop?user=root&sslMode=disable&createDatabaseIfNotExist=true");
      await()
          .atMost(Duration.ofMinutes(1))
          .ignoreExceptions()
          .untilAsserted(() -> DriverManager.getConnection(pool.getJdbcUrl()).close());
      assertRefusedUntilAccepted(pool, "innodb_flush_log_at_trx_commit is 2");
    } finally {
      server.destroyForcibly().onExit().join();
    }
  }

  @Test
  void aTableWithNoTransactionsCannotEvenBeAccepted() throws Exception {
    try (Shop shop = new Shop(Database.MARIADB.fresh())) {
      shop.execute("ALTER TABLE entente_barrier ENGINE=MyISAM");

      BarrierStore store = (BarrierStore) JdbcBarrier.of(shop.pool, EnumSet.allOf(DataLoss.class));

      assertThatThrownBy(store::open)
          .hasMessageContainingAll("MyISAM", "ALTER TABLE entente_barrier ENGINE=InnoDB");
    }
  }
}
