package io.entente.undo.internal.jdbc;

import io.entente.sdk.internal.undo.Enlistment;
import io.entente.undo.internal.record.local.UndoDatabase;
import io.entente.undo.internal.schema.OrmMappings;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** The data source that users get. */
public final class DataSourceWrapper extends JdbcWrapper {
  private final DataSource source;
  private final UndoDatabase database;

  private DataSourceWrapper(DataSource source, UndoDatabase database) {
    this.source = source;
    this.database = database;
  }

  public static DataSource wrap(DataSource source, UndoDatabase database) {
    return proxy(DataSource.class, new DataSourceWrapper(source, database));
  }

  /** Lets an ORM's integration reach the mappings through whatever stands in front of this. */
  @Override
  @Nullable Object unwrap(Class<?> type) {
    return type == OrmMappings.class ? database.mappings() : null;
  }

  public static boolean isWrapped(DataSource source) {
    return Proxy.isProxyClass(source.getClass())
        && Proxy.getInvocationHandler(source) instanceof DataSourceWrapper;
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
