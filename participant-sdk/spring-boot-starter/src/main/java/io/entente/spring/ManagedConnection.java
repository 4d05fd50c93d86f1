package io.entente.spring;

import static java.util.Objects.requireNonNull;

import io.entente.spring.internal.advice.OpenSessions;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * A connection whose transactions are a manager's. The first statement begins one, which suspends
 * any that the thread is in, and a commit or a rollback ends it.
 */
final class ManagedConnection implements InvocationHandler {
  private final DataSource source;
  private final PlatformTransactionManager manager;
  private @Nullable OpenSessions setAside;
  private @Nullable TransactionStatus transaction;

  private ManagedConnection(DataSource source, PlatformTransactionManager manager) {
    this.source = source;
    this.manager = manager;
  }

  static Connection open(DataSource source, PlatformTransactionManager manager) {
    return (Connection)
        Proxy.newProxyInstance(
            ManagedConnection.class.getClassLoader(),
            new Class<?>[] {Connection.class},
            new ManagedConnection(source, manager));
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments)
      throws Throwable {
    String name = method.getName();
    if (name.equals("getAutoCommit")) {
      return false;
    } else if (name.equals("setAutoCommit")) {
      return null;
    } else if (arguments == null
        && (name.equals("commit") || name.equals("rollback") || name.equals("close"))) {
      end(name.equals("commit"));
      return null;
    }
    try {
      return method.invoke(current(), arguments);
    } catch (InvocationTargetException e) {
      throw requireNonNull(e.getCause());
    }
  }

  private Connection current() throws SQLException {
    if (transaction == null) {
      begin();
    }
    if (!(TransactionSynchronizationManager.getResource(source)
        instanceof ConnectionHolder holder)) {
      throw new SQLException(
          "the transaction manager, a "
              + manager.getClass().getSimpleName()
              + ", does not manage this data source; make the two primary together, or pair them with SpringStores.managed");
    }
    return holder.getConnection();
  }

  private void begin() {
    setAside = OpenSessions.setAside();
    try {
      transaction =
          manager.getTransaction(
              new DefaultTransactionDefinition(TransactionDefinition.PROPAGATION_REQUIRES_NEW));
    } finally {
      if (transaction == null) {
        putBack();
      }
    }
  }

  private void putBack() {
    requireNonNull(setAside).close();
  }

  private void end(boolean commit) throws SQLException {
    TransactionStatus ending = transaction;
    transaction = null;
    if (ending != null) {
      try {
        end(ending, commit);
      } finally {
        putBack();
      }
    }
  }

  private void end(TransactionStatus ending, boolean commit) throws SQLException {
    if (!commit) {
      manager.rollback(ending);
      return;
    }
    // Some managers roll such a transaction back without a word.
    if (ending.isRollbackOnly()) {
      manager.rollback(ending);
      throw new SQLException(
          "the local transaction was marked rollback-only; did the handler swallow an error?");
    }
    manager.commit(ending);
  }
}
