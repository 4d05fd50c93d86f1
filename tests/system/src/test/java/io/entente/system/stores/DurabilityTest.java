package io.entente.system.stores;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.entente.jdbc.BarrierFixture;
import io.entente.jdbc.JdbcBarrier;
import io.entente.jdbc.JdbcIdempotence;
import io.entente.jdbc.OwnMySqlServer;
import io.entente.sdk.DataLoss;
import io.entente.sdk.Entente;
import io.entente.sdk.idempotence.Idempotence;
import io.entente.sdk.internal.barrier.BarrierStore;
import io.entente.support.TestDatabase;
import io.entente.testkit.TestCoordinator;
import io.entente.undo.JdbcUndoLog;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import javax.sql.DataSource;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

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
    HikariConfig config = TestDatabase.POSTGRESQL.fresh();
    config.setConnectionInitSql("SET synchronous_commit = off");
    try (HikariDataSource pool = new HikariDataSource(config)) {
      assertRefusedUntilAccepted(pool, "synchronous_commit is off");
    }
  }

  @Test
  void aPostgresqlTableThatACrashWouldEmpty() throws Exception {
    try (BarrierFixture fixture = new BarrierFixture(TestDatabase.POSTGRESQL.fresh())) {
      Idempotence.open(JdbcIdempotence.of(fixture.pool)).close();
      fixture.execute("ALTER TABLE entente_barrier SET UNLOGGED");
      fixture.execute("ALTER TABLE entente_idempotence SET UNLOGGED");
      assertRefusedUntilAccepted(fixture.pool, "is UNLOGGED");
    }
  }

  @Test
  void mariadbThatDoesNotWaitForItsDisk() throws Exception {
    try (OwnMySqlServer server = OwnMySqlServer.mariadb(folder)) {
      assertBothLogsMustBeSynced(server);

      server.execute("SET GLOBAL sync_binlog = 0, GLOBAL innodb_flush_log_at_trx_commit = 3");
      Idempotence.open(JdbcIdempotence.of(server.pool)).close();
    }
  }

  @Test
  void mysqlThatDoesNotWaitForItsDisk() throws Exception {
    try (OwnMySqlServer server = OwnMySqlServer.mysql(folder)) {
      assertBothLogsMustBeSynced(server);

      server.execute("ALTER INSTANCE DISABLE INNODB REDO_LOG");
      assertRefusedUntilAccepted(server.pool, "the redo log is disabled");
    }
  }

  private static void assertBothLogsMustBeSynced(OwnMySqlServer server) throws SQLException {
    server.execute("SET GLOBAL sync_binlog = 1, GLOBAL innodb_flush_log_at_trx_commit = 2");
    assertRefusedUntilAccepted(server.pool, "innodb_flush_log_at_trx_commit is 2");
    for (int commits : List.of(0, 100)) {
      server.execute(
          "SET GLOBAL innodb_flush_log_at_trx_commit = 1, GLOBAL sync_binlog = " + commits);
      server.execute("DELETE FROM entente_barrier_store WHERE id = 2");
      assertRefusedUntilAccepted(server.pool, "sync_binlog is " + commits);
    }
    server.execute("SET GLOBAL sync_binlog = 1");
    server.execute("DELETE FROM entente_barrier_store WHERE id = 2");
    Idempotence.open(JdbcIdempotence.of(server.pool)).close();
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void aTableWithNoTransactionsCannotEvenBeAccepted(TestDatabase database) throws Exception {
    try (BarrierFixture fixture = new BarrierFixture(database.fresh())) {
      fixture.execute("ALTER TABLE entente_barrier ENGINE=MyISAM");

      BarrierStore store =
          (BarrierStore) JdbcBarrier.of(fixture.pool, EnumSet.allOf(DataLoss.class));

      assertThatThrownBy(store::open)
          .hasMessageContainingAll("MyISAM", "ALTER TABLE entente_barrier ENGINE=InnoDB");
    }
  }
}
