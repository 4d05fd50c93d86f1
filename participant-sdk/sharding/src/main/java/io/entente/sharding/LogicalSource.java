package io.entente.sharding;

import static java.util.Objects.requireNonNull;

import io.entente.sdk.Entente;
import io.entente.sdk.UndoLog;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** The data source that users get. Each connection keeps the rule that was in use as it opened. */
final class LogicalSource implements InvocationHandler {
  private final Entente entente;
  private final Follower follower;

  private LogicalSource(Entente entente, Follower follower) {
    this.entente = entente;
    this.follower = follower;
  }

  static DataSource of(Entente entente, Follower follower) {
    return (DataSource)
        Proxy.newProxyInstance(
            LogicalSource.class.getClassLoader(),
            new Class<?>[] {DataSource.class},
            new LogicalSource(entente, follower));
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments)
      throws SQLException {
    if (arguments == null && method.getName().equals("getConnection")) {
      return Guard.connection(new Session(entente, follower.enter()));
    }
    return switch (method.getName()) {
      case "equals" -> proxy == requireNonNull(arguments)[0];
      case "hashCode" -> System.identityHashCode(proxy);
      case "toString" -> "sharded tables";
      // Each database has an undo log, so this must not be given another.
      case "isWrapperFor" -> requireNonNull(arguments)[0] == UndoLog.class;
      case "getLoginTimeout" -> 0;
      case "getLogWriter" -> null;
      default -> throw Screen.refusal(method.getName() + " belongs to the pools of the databases");
    };
  }
}
