package io.entente.sharding.internal.jdbc;

import io.entente.sdk.Entente;
import io.entente.sdk.Transaction;
import io.entente.sharding.internal.query.StatementCheck;
import io.entente.sharding.internal.rule.ShardDatabase;
import io.entente.sharding.internal.rule.WriteFence;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import java.util.UUID;
import org.apache.shardingsphere.driver.jdbc.core.connection.DriverDatabaseConnectionManager;
import org.apache.shardingsphere.driver.jdbc.core.connection.ShardingSphereConnection;
import org.apache.shardingsphere.infra.executor.sql.execute.engine.ConnectionMode;
import org.apache.shardingsphere.infra.session.connection.transaction.TransactionConnectionContext;
import org.jspecify.annotations.Nullable;

/**
 * One logical connection. It keeps every write in a global transaction, and dooms that if a write
 * or a commit fails, since some shards may then have their part and others not.
 */
public final class LogicalConnection {
  static final String PINS = "entente_shard_pin";

  final ShardingSphereConnection connection;
  final ShardRouter router;
  private final Entente entente;

  /** Those that have written or locked since the last local commit or rollback. */
  private final List<Transaction> writers = new ArrayList<>();

  private boolean hasLocked;
  private boolean closed;

  /** A call on one of ShardingSphere's objects. */
  interface Call {
    @Nullable Object run() throws SQLException;
  }

  LogicalConnection(Entente entente, ShardRouter router) {
    this.entente = entente;
    this.router = router;
    connection = router.connect();
  }

  public static void createTable(ShardDatabase database) throws SQLException {
    database.create("CREATE TABLE IF NOT EXISTS " + PINS + " (id VARCHAR(36) PRIMARY KEY)");
  }

  @Nullable Object execute(StatementCheck.Effect effect, Call call) throws SQLException {
    if (closed) {
      throw new SQLException("the connection is closed", "08003");
    }
    boolean commits = effect != StatementCheck.Effect.READS && connection.getAutoCommit();
    if (effect != StatementCheck.Effect.READS) {
      writers.add(
          entente
              .currentTransaction()
              .orElseThrow(
                  () ->
                      StatementCheck.refusal(
                          "sharded tables are written and locked only in a global transaction")));
      hasLocked |= effect == StatementCheck.Effect.LOCKS;
    }
    try {
      if (commits) {
        connection.setAutoCommit(false);
      }
      Object result = inThisThread(call);
      if (commits) {
        commit();
      }
      return result;
    } catch (SQLException | RuntimeException | Error e) {
      abandon(e);
      throw e;
    } finally {
      if (commits) {
        connection.setAutoCommit(true);
      }
    }
  }

  /**
   * The undo log finds its transaction by the thread. ShardingSphere gives all databases but one to
   * a pool of its own, even in a local transaction, unless that is marked as a distributed one.
   */
  private @Nullable Object inThisThread(Call call) throws SQLException {
    if (writers.isEmpty() && entente.currentTransaction().isEmpty()) {
      return call.run();
    }
    TransactionConnectionContext context =
        connection.getDatabaseConnectionManager().getConnectionContext().getTransactionContext();
    context.beginTransaction("BASE", null);
    try {
      return call.run();
    } finally {
      context.close();
    }
  }

  void commit() throws SQLException {
    try {
      if (!writers.isEmpty()) {
        DriverDatabaseConnectionManager shards = connection.getDatabaseConnectionManager();
        for (String name : new TreeSet<>(shards.getConnectionContext().getUsedDataSourceNames())) {
          commit(
              ShardDatabase.named(router.databases, name),
              shards
                  .getConnections(
                      connection.getCurrentDatabaseName(),
                      name,
                      0,
                      1,
                      ConnectionMode.MEMORY_STRICTLY)
                  .get(0));
        }
      }
      connection.commit();
    } catch (SQLException | RuntimeException | Error e) {
      abandon(e);
      throw e;
    }
    forget();
  }

  private void commit(ShardDatabase database, Connection shard) throws SQLException {
    if (hasLocked) {
      // A switch waits for a transaction with images in any database, so one pin keeps all its
      // rows.
      hasLocked = false;
      String pin = UUID.randomUUID().toString();
      ShardDatabase.update(shard, "INSERT INTO " + PINS + " (id) VALUES (?)", pin);
      ShardDatabase.update(shard, "DELETE FROM " + PINS + " WHERE id = ?", pin);
    }
    WriteFence.State fence = new WriteFence(database).hold(shard);
    if (fence.phase() != WriteFence.Phase.OPEN || !fence.layout().equals(router.rule.databases())) {
      throw new SQLTransactionRollbackException(
          "the shards of "
              + database.rule()
              + " are moving or have moved; try again, in a new transaction and on a new"
              + " connection",
          "40001");
    }
    shard.commit();
  }

  /** Turning it on commits. */
  void setAutoCommit(boolean on) throws SQLException {
    if (on && !connection.getAutoCommit()) {
      commit();
    }
    connection.setAutoCommit(on);
  }

  void rollback() throws SQLException {
    try {
      connection.rollback();
    } catch (SQLException | RuntimeException | Error e) {
      doom(e);
      throw e;
    }
    forget();
  }

  void close() throws SQLException {
    if (closed) {
      return;
    }
    closed = true;
    try (connection) {
      abandon(new SQLException("a connection was closed with writes that were not committed"));
    } finally {
      router.leave();
    }
  }

  private void abandon(Throwable cause) {
    doom(cause);
    forget();
    try {
      if (!connection.getAutoCommit()) {
        connection.rollback();
      }
    } catch (SQLException | RuntimeException e) {
      cause.addSuppressed(e);
    }
  }

  private void doom(Throwable cause) {
    writers.forEach(writer -> writer.setRollbackOnly(cause));
  }

  private void forget() {
    writers.clear();
    hasLocked = false;
  }
}
