package io.entente.undo.internal.jdbc;

import static java.util.Objects.requireNonNull;

import io.entente.undo.internal.record.local.RecordedTransaction;
import io.entente.undo.internal.record.local.UndoDatabase;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** A connection whose commit takes the images with it. */
final class ConnectionWrapper extends JdbcWrapper {
  private final Connection connection;
  private final RecordedTransaction local;

  ConnectionWrapper(Connection connection, UndoDatabase database) {
    this.connection = connection;
    local = new RecordedTransaction(connection, database);
  }

  @Override
  Object target() {
    return connection;
  }

  @Override
  @Nullable Object call(Object proxy, Method method, Object[] arguments) throws SQLException {
    if (method.getReturnType() == PreparedStatement.class && arguments.length == 1) {
      return proxy(
          PreparedStatement.class,
          new StatementWrapper(
              connection.prepareStatement((String) arguments[0]), proxy, local, arguments));
    } else if (Statement.class.isAssignableFrom(method.getReturnType())) {
      return proxy(
          method.getReturnType(),
          new StatementWrapper(
              (Statement) requireNonNull(pass(method, arguments)), proxy, local, arguments));
    } else if (method.getReturnType() == DatabaseMetaData.class) {
      return proxy(
          DatabaseMetaData.class,
          new BackReferenceWrapper(
              requireNonNull(pass(method, arguments)), "getConnection", proxy));
    } else if (method.getReturnType() == Savepoint.class) {
      Savepoint savepoint = (Savepoint) requireNonNull(pass(method, arguments));
      local.mark(savepoint, arguments.length == 0 ? null : (String) arguments[0]);
      return savepoint;
    }
    switch (method.getName()) {
      case "commit" -> local.commit();
      case "rollback" -> rollback(arguments);
      case "releaseSavepoint" -> local.release((Savepoint) arguments[0]);
      case "setAutoCommit" -> setAutoCommit((Boolean) arguments[0]);
      case "close" -> close();
      default -> {
        beforeOther(method.getName());
        return pass(method, arguments);
      }
    }
    return null;
  }

  private void rollback(Object[] arguments) throws SQLException {
    if (arguments.length == 0) {
      local.rollback();
    } else {
      local.rollback((Savepoint) arguments[0]);
    }
  }

  private void beforeOther(String name) throws SQLException {
    if (name.equals("setTransactionIsolation") && local.hasImages()) {
      throw new SQLException(
          "the isolation cannot change within a local transaction, which some drivers would commit",
          "25001");
    } else if (name.equals("setSchema") || name.equals("setCatalog")) {
      local.forgetTables();
      local.use(); // On PostgreSQL, a rollback would take it back.

    } else if (name.equals("abort")) {
      local.lose();
      local.reset();
    }
  }

  /** Turning it on commits. */
  private void setAutoCommit(boolean on) throws SQLException {
    if (on != connection.getAutoCommit()) {
      if (local.hasImages()) {
        local.commit();
      }
      local.reset();
      local.begin();
    }
    connection.setAutoCommit(on);
  }

  /** Some pools and drivers would commit what is pending, and without its images. */
  private void close() throws SQLException {
    try (connection) {
      local.forgetTables();
      if (local.hasImages()) {
        local.lose();
        local.rollback();
      }
    }
  }
}
