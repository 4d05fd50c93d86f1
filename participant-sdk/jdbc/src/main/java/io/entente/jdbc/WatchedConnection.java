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
      Pattern.compile("(?i)\\s*(select|insert|update|delete|with|merge|replace)\\b[^;]*;?\\s*");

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

    /** Comes before the handler gets the error, and so before it can run another statement. */
    void failed(SQLException error);
  }

  private final JdbcDialect dialect;
  private final Listener listener;
  private final Connection watched;

  private WatchedConnection(Connection connection, JdbcDialect dialect, Listener listener) {
    this.dialect = dialect;
    this.listener = listener;
    watched = (Connection) watch(Connection.class, connection);
  }

  static Connection of(Connection connection, JdbcDialect dialect, Listener listener) {
    return new WatchedConnection(connection, dialect, listener).watched;
  }

  private Object watch(Class<?> type, Object target) {
    return Proxy.newProxyInstance(
        WatchedConnection.class.getClassLoader(),
        new Class<?>[] {type},
        (proxy, method, arguments) ->
            method.getName().equals("equals") && arguments != null
                ? (Object) (proxy == arguments[0])
                : invoke(target, method, arguments));
  }

  private @Nullable Object invoke(Object target, Method method, Object @Nullable [] arguments)
      throws Throwable {
    if (arguments != null && TAKING_SQL.contains(method.getName())
        ? !PLAIN_SQL.matcher(String.valueOf(arguments[0])).matches()
        : method.getName().equals("unwrap") || method.getName().equals("setSavepoint")) {
      listener.losingSight();
    }
    Object value;
    try {
      value = method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      if (e.getCause() instanceof SQLException error) {
        listener.failed(error);
      }
      throw requireNonNull(e.getCause());
    }
    Class<?> type = method.getReturnType();
    if (value == null || type.isPrimitive()) {
      return value;
    } else if (type == Connection.class) {
      return watched;
    } else if (WATCHED.contains(type)) {
      return watch(type, value);
    } else if (dialect == JdbcDialect.POSTGRESQL
        && (value instanceof Blob || value instanceof Clob || value instanceof ResultSet)) {
      listener.losingSight(); // Large objects and cursors run statements of their own.
    }
    return value;
  }
}
