package io.entente.undo.internal.jdbc;

import io.entente.sdk.UndoLog;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Stands for a JDBC object, and passes on every call that it has no say in. The calls that every
 * query makes go to it directly, since reflection shows in their cost.
 */
abstract class JdbcWrapper implements InvocationHandler {
  private static final Object[] NONE = {};

  static <T> T proxy(Class<T> type, JdbcWrapper wrapper) {
    return type.cast(
        Proxy.newProxyInstance(JdbcWrapper.class.getClassLoader(), new Class<?>[] {type}, wrapper));
  }

  /** What it passes calls to. */
  abstract Object target() throws SQLException;

  /** What it has of its own to give for a type, or null. */
  @Nullable Object unwrap(Class<?> type) {
    return null;
  }

  boolean isUndoLog() {
    return true;
  }

  abstract @Nullable Object call(Object proxy, Method method, Object[] arguments)
      throws SQLException;

  @Override
  public final @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] given)
      throws SQLException {
    Object[] arguments = given == null ? NONE : given;
    return switch (method.getName()) {
      case "equals" -> proxy == arguments[0];
      case "hashCode" -> System.identityHashCode(proxy);
      case "unwrap" -> {
        Object own =
            ((Class<?>) arguments[0]).isInstance(proxy) ? proxy : unwrap((Class<?>) arguments[0]);
        yield own != null ? own : pass(method, arguments);
      }
      case "isWrapperFor" ->
          (arguments[0] == UndoLog.class && isUndoLog())
              || Boolean.TRUE.equals(pass(method, arguments));
      default -> call(proxy, method, arguments);
    };
  }

  final @Nullable Object pass(Method method, Object[] arguments) throws SQLException {
    return pass(target(), method, arguments);
  }

  static @Nullable Object pass(Object target, Method method, Object[] arguments)
      throws SQLException {
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      if (e.getCause() instanceof SQLException sql) {
        throw sql;
      } else if (e.getCause() instanceof RuntimeException unchecked) {
        throw unchecked;
      } else if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw new SQLException(e.getCause());
    } catch (IllegalAccessException e) {
      throw new SQLException(e);
    }
  }
}
