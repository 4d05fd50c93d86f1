package io.entente.spring.internal.undo;

import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.sdk.UndoLog;
import io.entente.sdk.internal.barrier.BarrierStore;
import io.entente.sdk.internal.undo.Enlistment;
import io.entente.sdk.internal.undo.UndoStore;
import jakarta.persistence.EntityManagerFactory;
import java.lang.reflect.Method;
import java.util.Collection;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.apache.ibatis.cache.Cache;
import org.apache.ibatis.session.SqlSessionFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * An undo log that empties MyBatis's and JPA's shared caches after each undo, while its rows are
 * still locked. They do not see that SQL, and the next update would start from an undone value.
 */
public record CacheClearingLog(UndoStore log, ConfigurableListableBeanFactory beans)
    implements UndoLog, UndoStore {
  @Override
  public BarrierStore barrier() {
    return log.barrier();
  }

  @Override
  public Opened open(Supplier<@Nullable Enlistment> current) throws Exception {
    Opened database = log.open(current);
    return new Opened() {
      @Override
      public DataSource dataSource() {
        return database.dataSource();
      }

      @Override
      public Answer settle(Invocation call) throws Exception {
        Answer answer = database.settle(call);
        if (call.phase().isUndo()) {
          clearCaches();
        }
        return answer;
      }

      @Override
      public void close() {
        database.close();
      }
    };
  }

  private void clearCaches() {
    forEachBean("org.apache.ibatis.session.SqlSessionFactory", MyBatis::clear);
    forEachBean("jakarta.persistence.EntityManagerFactory", Jpa::clear);
  }

  private void forEachBean(String type, Consumer<Object> action) {
    ClassLoader loader = beans.getBeanClassLoader();
    if (ClassUtils.isPresent(type, loader)) {
      beans.getBeansOfType(ClassUtils.resolveClassName(type, loader)).values().forEach(action);
    }
  }

  /** Loaded with MyBatis's classes only where the application has them. */
  private static final class MyBatis {
    private MyBatis() {}

    static void clear(Object factory) {
      // A short name that two mappers share stands for an object that is no cache.
      Collection<?> caches = ((SqlSessionFactory) factory).getConfiguration().getCaches();
      for (Object each : caches) {
        if (each instanceof Cache cache) {
          cache.clear();
        }
      }
    }
  }

  /** The same for JPA. */
  private static final class Jpa {
    private Jpa() {}

    static void clear(Object factory) {
      jakarta.persistence.Cache cache = ((EntityManagerFactory) factory).getCache();
      if (cache != null) {
        // With Hibernate, the standard method leaves collections and queries.
        Method all = ClassUtils.getMethodIfAvailable(cache.getClass(), "evictAllRegions");
        if (all == null) {
          cache.evictAll();
        } else {
          ReflectionUtils.invokeMethod(all, cache);
        }
      }
    }
  }
}
