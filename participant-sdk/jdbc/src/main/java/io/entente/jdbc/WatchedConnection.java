package io.entente.jdbc;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Blob;
import java.sql.CallableStatement;
import java.sql.Clob;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Stands around a handler's connection and all that comes from it, and tells of whatever could end
 * the local transaction. If it has told of nothing, the transaction is still the one that it was.
 */
final class WatchedConnection {
  /** No database lets one of these commit or roll back, unless it fails. */
  private static final Pattern PLAIN_SQL =
      Pattern.compile(
          "(?is)\\s*(/\\*[^!M*/][^*/]*\\*/\\s*)?(select|insert|update|delete|with|merge|replace)\\b[^;]*;?\\s*");

  private static final Set<String> TAKING_SQL =
      Set.of(
          "prepareStatement",
          "prepareCall",
          "addBatch",
          "execute",
          "executeQuery",
          "executeUpdate",
          "executeLargeUpdate");

  private static final Set<Class<?>> WATCHED =
      Set.of(
          Statement.class,
          PreparedStatement.class,
          CallableStatement.class,
          ResultSet.class,
          ResultSetMetaData.class,
          ParameterMetaData.class,
          DatabaseMetaData.class);

  /** Hears on the handler's thread. */
  interface Listener {
    /** Comes before something whose effects cannot be seen from here. */
    void losingSight() throws SQLException;

    /** Comes instead, if that may also commit, or roll back to a savepoint. */
    void leavingPlainSql(String what) throws SQLException;

    /** Comes before the handler gets the error, and so before it can run another statement. */
    void failed();
  }

  private final JdbcDialect dialect;
  private final Listener listener;
  private final Connection watched;

  private WatchedConnection(Connection connection, JdbcDialect dialect, Listener listener) {
    this.dialect = dialect;
    this.listener = listener;
    watched = (Connection) watch(Connection.class, connection, null);
  }

  static Connection of(Connection connection, JdbcDialect dialect, Listener listener) {
    return new WatchedConnection(connection, dialect, listener).watched;
  }

  /** Takes the watched object that has made the target. */
  private Object watch(Class<?> type, Object target, @Nullable Object maker) {
    return Proxy.newProxyInstance(
        WatchedConnection.class.getClassLoader(),
        new Class<?>[] {type},
        (proxy, method, arguments) -> {
          if (method.getName().equals("equals") && arguments != null) {
            return proxy == arguments[0];
          }
          Object value = invoke(target, method, arguments);
          return maker instanceof Statement && method.getName().equals("getStatement")
              ? maker
              : watchValue(method.getReturnType(), value, proxy);
        });
  }

  private @Nullable Object invoke(Object target, Method method, Object @Nullable [] arguments)
      throws Throwable {
    String name = method.getName();
    if (arguments != null
        && TAKING_SQL.contains(name)
        && !PLAIN_SQL.matcher(String.valueOf(arguments[0])).matches()) {
      listener.leavingPlainSql("SQL that is not one SELECT, INSERT, UPDATE or DELETE");
    } else if (name.equals("setSavepoint")) {
      listener.leavingPlainSql("a savepoint");
    } else if (name.equals("unwrap") || hidesRollbacks(target, name)) {
      listener.losingSight();
    }
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      if (e.getCause() instanceof SQLException) {
        listener.failed();
      }
      throw requireNonNull(e.getCause());
    }
  }

  /**
   * On MySQL, a batch may go on after a deadlock, in a new transaction. And if rows are streamed, a
   * driver may drop an error along with those that nobody has read.
   */
  private boolean hidesRollbacks(Object target, String method) throws SQLException {
    return dialect == JdbcDialect.MYSQL
        && method.startsWith("execute")
        && (method.endsWith("Batch") || ((Statement) target).getFetchSize() != 0);
  }

  private @Nullable Object watchValue(Class<?> type, @Nullable Object value, Object maker)
      throws SQLException {
    if (value == null || type.isPrimitive()) {
      return value;
    } else if (type == Connection.class) {
      return watched;
    } else if (WATCHED.contains(type)) {
      return watch(type, value, maker);
    } else if (dialect == JdbcDialect.POSTGRESQL
        && (value instanceof Blob || value instanceof Clob || value instanceof ResultSet)) {
      listener.losingSight(); // Large objects and cursors run statements of their own.
    }
    return value;
  }
}
