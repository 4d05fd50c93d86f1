package io.entente.spring.internal.undo;

import io.entente.protocol.internal.Text;
import io.entente.sdk.Entente;
import io.entente.sdk.EntenteException;
import io.entente.sdk.UndoLog;
import io.entente.spring.internal.advice.SetUpException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.Advised;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.util.ClassUtils;

/**
 * Puts each data source bean behind an undo log, once, and refuses to start if SQL could go past
 * them.
 */
public final class UndoSources implements BeanPostProcessor, SmartInitializingSingleton {
  /** The kinds of bean that run SQL, each with the path to its data source. */
  private static final Map<String, String> USERS =
      Map.of(
          "org.springframework.transaction.PlatformTransactionManager", "dataSource",
          "org.springframework.jdbc.core.JdbcTemplate", "dataSource",
          "org.springframework.jdbc.core.namedparam.NamedParameterJdbcTemplate",
              "jdbcOperations.dataSource",
          "org.springframework.orm.jpa.EntityManagerFactoryInfo", "dataSource",
          "org.apache.ibatis.session.SqlSessionFactory", "configuration.environment.dataSource");

  private final ConfigurableListableBeanFactory beans;
  private final Set<String> excluded;
  private final Supplier<Entente> client;
  private final BiFunction<String, DataSource, DataSource> wrap;
  private final List<UndoDataSourceProxy> switches = new CopyOnWriteArrayList<>();
  private final List<DataSource> spared = new CopyOnWriteArrayList<>();
  private volatile boolean started;

  /** Takes what gives a bean, by its name, an undo log. */
  public UndoSources(
      ConfigurableListableBeanFactory beans,
      Set<String> excluded,
      Supplier<Entente> client,
      BiFunction<String, DataSource, DataSource> wrap) {
    this.beans = beans;
    this.excluded = excluded;
    this.client = client;
    this.wrap = wrap;
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (!(bean instanceof DataSource source)) {
      return bean;
    } else if (excluded.contains(name)) {
      spared.add(source);
      return bean;
    } else if (routes(source) || isCovered(source)) {
      return bean;
    }
    UndoDataSourceProxy log = new UndoDataSourceProxy(() -> open(name, source), client);
    switches.add(log);
    if (started) {
      log.open();
    }
    return UndoDataSourceProxy.proxy(source, log, beans.getBeanClassLoader());
  }

  private DataSource open(String name, DataSource source) {
    try {
      return wrap.apply(name, source);
    } catch (EntenteException e) {
      throw new SetUpException(
          "data source "
              + Text.quote(name)
              + " cannot have an undo log: "
              + e.getMessage()
              + "; mend that or, if its writes need no undo, name it in entente.undo.exclude");
    }
  }

  @Override
  public void afterSingletonsInstantiated() {
    Map<String, DataSource> sources = beans.getBeansOfType(DataSource.class);
    for (String name : excluded) {
      DataSource source = sources.get(name);
      if (source == null) {
        throw new SetUpException(
            "entente.undo.exclude names "
                + Text.quote(name)
                + ", and the data sources are "
                + sources.keySet());
      }
      spared.add(source);
    }
    sources.forEach(this::requireCovered);
    USERS.forEach(this::checkUsers);
    VersionColumns.read(beans);
    started = true;
    switches.forEach(UndoDataSourceProxy::open);
  }

  private void checkUsers(String type, String path) {
    if (ClassUtils.isPresent(type, beans.getBeanClassLoader())) {
      beans
          .getBeansOfType(ClassUtils.resolveClassName(type, beans.getBeanClassLoader()))
          .forEach(
              (name, bean) -> {
                BeanWrapper properties = new BeanWrapperImpl(bean);
                if (properties.isReadableProperty(path)
                    && properties.getPropertyValue(path) instanceof DataSource source) {
                  requireCovered(name, source);
                }
              });
    }
  }

  private void requireCovered(String user, DataSource source) {
    if (!isCovered(source)) {
      throw new SetUpException(
          "bean "
              + Text.quote(user)
              + " reaches a database with no undo log, so a rollback would leave its writes; make"
              + " that data source a bean that no BeanPostProcessor depends on, and if it needs no"
              + " undo, name it in entente.undo.exclude");
    }
  }

  /** An undo must go to the database that was written, so a router's targets get the logs. */
  private boolean isCovered(DataSource source) {
    if (spared.contains(source)) {
      return true;
    } else if (source instanceof AbstractRoutingDataSource router) {
      return Stream.concat(
              router.getResolvedDataSources().values().stream(),
              Stream.ofNullable(router.getResolvedDefaultDataSource()))
          .allMatch(this::isCovered);
    } else if (source instanceof DelegatingDataSource front
        && !(source instanceof Advised)
        && front.getTargetDataSource() != null) {
      return isCovered(front.getTargetDataSource());
    }
    try {
      return source.isWrapperFor(UndoLog.class);
    } catch (SQLException e) {
      return false; // Some pools answer only once they have started, and opening the log asks
      // again.
    }
  }

  /** Whether its connections may go to more than one database. */
  public static boolean routes(@Nullable DataSource source) {
    return source instanceof AbstractRoutingDataSource
        || (source instanceof DelegatingDataSource front && routes(front.getTargetDataSource()));
  }
}
