package io.entente.undo.internal.jdbc;

import io.entente.sdk.internal.undo.Enlistment;
import io.entente.undo.internal.record.Database;
import io.entente.undo.internal.schema.Mappings;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** The data source that users get. */
public final class SourceWrapper extends Wrapper {
  private final DataSource source;
  private final Database database;

  private SourceWrapper(DataSource source, Database database) {
    this.source = source;
    this.database = database;
  }

  public static DataSource wrap(DataSource source, Database database) {
    return proxy(DataSource.class, new SourceWrapper(source, database));
  }

  /** Lets an ORM's integration reach the mappings through whatever stands in front of this. */
  @Override
  @Nullable Object unwrap(Class<?> type) {
    return type == Mappings.class ? database.mappings() : null;
  }

  public static boolean isWrapped(DataSource source) {
    return Proxy.isProxyClass(source.getClass())
        && Proxy.getInvocationHandler(source) instanceof SourceWrapper;
  }

  @Override
  Object target() {
    return source;
  }

  @Override
  @Nullable Object call(Object proxy, Method method, Object[] arguments) throws SQLException {
    if (method.getName().equals("createConnectionBuilder")) {
      throw new SQLFeatureNotSupportedException(
          "a data source with an undo log has no connection builder");
    } else if (!method.getName().equals("getConnection")) {
      return pass(method, arguments);
    }
    Enlistment global = database.current().get();
    boolean awaited = global != null && global.holdsLocks();
    if (awaited) {
      database.demand().begin();
    }
    try {
      return proxy(
          Connection.class,
          new ConnectionWrapper(
              arguments.length == 0
                  ? source.getConnection()
                  : source.getConnection((String) arguments[0], (String) arguments[1]),
              database));
    } finally {
      if (awaited) {
        database.demand().end();
      }
    }
  }
}
