package io.entente.sharding.internal.jdbc;

import static java.util.Objects.requireNonNull;

import io.entente.sdk.Entente;
import io.entente.sdk.UndoLog;
import io.entente.sharding.internal.query.StatementCheck;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** The data source that users get. Each connection keeps the rule that was in use as it opened. */
public final class LogicalDataSource implements InvocationHandler {
  private final Entente entente;
  private final RuleFollower follower;

  private LogicalDataSource(Entente entente, RuleFollower follower) {
    this.entente = entente;
    this.follower = follower;
  }

  public static DataSource of(Entente entente, RuleFollower follower) {
    return (DataSource)
        Proxy.newProxyInstance(
            LogicalDataSource.class.getClassLoader(),
            new Class<?>[] {DataSource.class},
            new LogicalDataSource(entente, follower));
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments)
      throws SQLException {
    if (arguments == null && method.getName().equals("getConnection")) {
      return JdbcGuard.connection(new LogicalConnection(entente, follower.enter()));
    }
    return switch (method.getName()) {
      case "equals" -> proxy == requireNonNull(arguments)[0];
      case "hashCode" -> System.identityHashCode(proxy);
      case "toString" -> "sharded tables";
      // Each database has an undo log, so this must not be given another.
      case "isWrapperFor" -> requireNonNull(arguments)[0] == UndoLog.class;
      case "getLoginTimeout" -> 0;
      case "getLogWriter" -> null;
      default ->
          throw StatementCheck.refusal(method.getName() + " belongs to the pools of the databases");
    };
  }
}
