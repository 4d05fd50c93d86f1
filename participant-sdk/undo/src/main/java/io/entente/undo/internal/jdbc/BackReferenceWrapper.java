package io.entente.undo.internal.jdbc;

import java.lang.reflect.Method;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a result set or a database's description from leading back to the driver's own connection.
 */
final class BackReferenceWrapper extends JdbcWrapper {
  private final Object target;
  private final String wayBack;
  private final Object owner;

  BackReferenceWrapper(Object target, String wayBack, Object owner) {
    this.target = target;
    this.wayBack = wayBack;
    this.owner = owner;
  }

  @Override
  Object target() {
    return target;
  }

  @Override
  @Nullable Object call(Object proxy, Method method, Object[] arguments) throws SQLException {
    return method.getName().equals(wayBack) ? owner : pass(method, arguments);
  }
}
