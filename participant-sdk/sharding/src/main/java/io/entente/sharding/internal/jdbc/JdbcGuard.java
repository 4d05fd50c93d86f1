package io.entente.sharding.internal.jdbc;

import static java.util.Objects.requireNonNull;

import io.entente.sharding.internal.query.StatementCheck;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Statement;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Stands before one of ShardingSphere's JDBC objects, and takes whatever executes or commits to the
 * session. All that it hands out is guarded too, so that none leads round the session.
 */
final class JdbcGuard implements InvocationHandler {
  private static final Set<String> REFUSED =
      Set.of("unwrap", "prepareCall", "setSavepoint", "releaseSavepoint");

  private final LogicalConnection session;
  private final Object target;

  /** What made it; null for the connection. */
  private final @Nullable Object maker;

  /** That of a prepared statement. */
  private final StatementCheck.@Nullable Effect prepared;

  private JdbcGuard(
      LogicalConnection session,
      Object target,
      @Nullable Object maker,
      StatementCheck.@Nullable Effect prepared) {
    this.session = session;
    this.target = target;
    this.maker = maker;
    this.prepared = prepared;
  }

  static Connection connection(LogicalConnection session) {
    return new JdbcGuard(session, session.connection, null, null).as(Connection.class);
  }

  private <T> T as(Class<T> type) {
    return type.cast(
        Proxy.newProxyInstance(JdbcGuard.class.getClassLoader(), new Class<?>[] {type}, this));
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] given)
      throws SQLException {
    Object[] arguments = given == null ? new Object[0] : given;
    String name = method.getName();
    if (REFUSED.contains(name) || (name.equals("rollback") && arguments.length > 0)) {
      throw StatementCheck.refusal("sharded tables have no " + method.getName() + " of this kind");
    }
    return switch (name) {
      case "equals" -> proxy == arguments[0];
      case "hashCode" -> System.identityHashCode(proxy);
      case "isWrapperFor" -> false;
      case "getConnection" -> maker;
      case "getStatement" -> maker instanceof Statement ? maker : null;
      default ->
          maker == null
              ? onConnection(proxy, method, arguments)
              : onOther(proxy, method, arguments);
    };
  }

  private @Nullable Object onConnection(Object proxy, Method method, Object[] arguments)
      throws SQLException {
    switch (method.getName()) {
      case "commit" -> session.commit();
      case "rollback" -> session.rollback();
      case "setAutoCommit" -> session.setAutoCommit((Boolean) arguments[0]);
      case "close", "abort" -> session.close();
      case "prepareStatement" -> {
        StatementCheck.Effect effect =
            session.router.statementCheck.effectOf((String) arguments[0]);
        return new JdbcGuard(
                session, requireNonNull(pass(method, widened(arguments))), proxy, effect)
            .as(PreparedStatement.class);
      }
      default -> {
        return guard(proxy, method, pass(method, arguments));
      }
    }
    return null;
  }

  private @Nullable Object onOther(Object proxy, Method method, Object[] arguments)
      throws SQLException {
    String name = method.getName();
    if (name.equals("addBatch") && arguments.length > 0) {
      session.router.statementCheck.effectOf((String) arguments[0]);
    }
    if (!name.startsWith("execute")) {
      return guard(proxy, method, pass(method, arguments));
    }
    StatementCheck.Effect effect =
        arguments.length > 0
            ? session.router.statementCheck.effectOf((String) arguments[0])
            : Objects.requireNonNullElse(prepared, StatementCheck.Effect.LOCKS);
    return guard(proxy, method, session.execute(effect, () -> pass(method, widened(arguments))));
  }

  /** The SQL comes first, if there is any. */
  private Object[] widened(Object[] arguments) throws SQLException {
    Object[] copy = arguments.clone();
    try {
      if (copy.length > 0) {
        copy[0] = session.router.sums.widen((String) copy[0]);
      }
    } catch (RuntimeException e) {
      throw new SQLException(e);
    }
    return copy;
  }

  private @Nullable Object guard(Object proxy, Method method, @Nullable Object result) {
    Class<?> type = method.getReturnType();
    boolean leadsBack =
        type == Statement.class || type == ResultSet.class || type == DatabaseMetaData.class;
    return result != null && leadsBack
        ? new JdbcGuard(session, result, proxy, null).as(type)
        : result;
  }

  /** ShardingSphere throws unchecked exceptions too, where JDBC's users expect none. */
  private @Nullable Object pass(Method method, Object[] arguments) throws SQLException {
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      for (Throwable cause = e; cause != null; cause = cause.getCause()) {
        if (cause instanceof SQLFeatureNotSupportedException refusal) {
          throw refusal;
        }
      }
      throw e.getCause() instanceof SQLException sql ? sql : new SQLException(e.getCause());
    } catch (IllegalAccessException e) {
      throw new SQLException(e);
    }
  }
}
