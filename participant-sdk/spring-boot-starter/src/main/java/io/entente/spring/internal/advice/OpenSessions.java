package io.entente.spring.internal.advice;

import static java.util.Objects.requireNonNull;

import jakarta.persistence.EntityManager;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.ibatis.session.SqlSession;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.support.ResourceHolderSupport;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** The JPA sessions that open-in-view keeps on a thread from one local transaction to the next. */
public final class OpenSessions implements AutoCloseable {
  private static final String HOLDER = "org.springframework.orm.jpa.EntityManagerHolder";

  private static final String MYBATIS_HOLDER = "org.mybatis.spring.SqlSessionHolder";

  private final Map<Object, Object> sessions = new HashMap<>();

  private OpenSessions() {}

  /**
   * Takes them off the thread until the result is closed. The next local transaction would
   * otherwise take one over, and write the request's changed entities as if they were its own.
   */
  public static OpenSessions setAside() {
    OpenSessions aside = new OpenSessions();
    TransactionSynchronizationManager.getResourceMap()
        .forEach(
            (key, resource) -> {
              if (resource instanceof ResourceHolderSupport holder
                  && !(holder instanceof ConnectionHolder)
                  && !holder.isSynchronizedWithTransaction()) {
                aside.sessions.put(key, resource);
              }
            });
    aside.sessions.keySet().forEach(TransactionSynchronizationManager::unbindResource);
    return aside;
  }

  @Override
  public void close() {
    sessions.forEach(TransactionSynchronizationManager::bindResource);
    sessions.clear();
  }

  /**
   * Forgets their entities, as Spring does after a local rollback. They hold what a global rollback
   * has undone, and the request's next update would write that back.
   */
  static void clear() {
    for (Object resource : TransactionSynchronizationManager.getResourceMap().values()) {
      if (resource.getClass().getName().equals(HOLDER)
          && !TransactionSynchronizationManager.isActualTransactionActive()) {
        Jpa.clear(resource);
      }
    }
  }

  /** Writes what the local transaction's sessions hold back, and empties their caches. */
  static void flushAndClear() {
    for (Object resource :
        List.copyOf(TransactionSynchronizationManager.getResourceMap().values())) {
      if (resource.getClass().getName().equals(HOLDER)) {
        Jpa.flush(resource);
        Jpa.clear(resource);
      } else if (resource.getClass().getName().equals(MYBATIS_HOLDER)) {
        MyBatis.flushAndClear(resource);
      }
    }
  }

  /** Whether the local transaction's session has rows to insert or delete at its next flush. */
  static boolean haveQueuedRows() {
    return TransactionSynchronizationManager.getResourceMap().values().stream()
        .anyMatch(
            resource ->
                resource.getClass().getName().equals(HOLDER) && Jpa.hasQueuedRows(resource));
  }

  private static @Nullable Object ask(Object target, String name) {
    Method method = ClassUtils.getMethodIfAvailable(target.getClass(), name);
    return method == null ? null : ReflectionUtils.invokeMethod(method, target);
  }

  /** Loaded only where the application has JPA. */
  private static final class Jpa {
    private Jpa() {}

    static void clear(Object holder) {
      ((EntityManagerHolder) holder).getEntityManager().clear();
    }

    static void flush(Object holder) {
      EntityManager entities = ((EntityManagerHolder) holder).getEntityManager();
      if (entities.isJoinedToTransaction()) {
        entities.flush();
      }
    }

    /** JPA has no way to ask, so this asks Hibernate. */
    static boolean hasQueuedRows(Object holder) {
      EntityManager entities = ((EntityManagerHolder) holder).getEntityManager();
      if (!entities.isJoinedToTransaction()) {
        return false;
      }
      Object queue = ask(entities.getDelegate(), "getActionQueue");
      return queue != null && Boolean.TRUE.equals(ask(queue, "areInsertionsOrDeletionsQueued"));
    }
  }

  /** The same for MyBatis. */
  private static final class MyBatis {
    private MyBatis() {}

    static void flushAndClear(Object holder) {
      SqlSession session = (SqlSession) requireNonNull(ask(holder, "getSqlSession"));
      session.flushStatements();
      session.clearCache();
    }
  }
}
