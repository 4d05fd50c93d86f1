package io.entente.spring.internal.config;

import io.entente.sdk.Barrier;
import io.entente.sdk.Entente;
import io.entente.sdk.idempotence.Idempotence;
import io.entente.sdk.internal.undo.UndoStore;
import io.entente.spring.SpringStores;
import io.entente.spring.TransactionalOutbox;
import io.entente.spring.internal.advice.SetUpException;
import io.entente.spring.internal.events.DeferredCallbacks;
import io.entente.spring.internal.handlers.HandlerRegistry;
import io.entente.spring.internal.undo.CacheClearingLog;
import io.entente.spring.internal.undo.UndoSources;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.env.Environment;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.util.function.SingletonSupplier;

/** What lives in the application's database. Each is made only if something needs it. */
@Configuration(proxyBeanMethods = false)
final class StoreConfiguration {
  @Bean(HandlerRegistry.DEFAULT_BARRIER)
  @Lazy
  @ConditionalOnMissingBean(name = HandlerRegistry.DEFAULT_BARRIER)
  Barrier ententeBarrier(ResolvedSettings settings, BeanFactory beans) {
    return settings.barrier(
        managed(beans, "the barrier", "a Barrier bean named " + HandlerRegistry.DEFAULT_BARRIER));
  }

  @Bean
  @Lazy
  @ConditionalOnMissingBean
  @DependsOnDatabaseInitialization
  Idempotence ententeIdempotence(ResolvedSettings settings, BeanFactory beans) {
    return Idempotence.builder(
            settings.idempotenceStore(managed(beans, "idempotence", "an Idempotence bean")))
        .mapper(settings.mapper())
        .open();
  }

  @Bean
  @Lazy
  @ConditionalOnMissingBean
  @DependsOnDatabaseInitialization
  TransactionalOutbox ententeOutbox(Entente entente, ResolvedSettings settings, BeanFactory beans) {
    DataSource source = primary(beans, "the outbox", "a TransactionalOutbox bean");
    return new TransactionalOutbox(
        entente,
        entente.outbox(settings.application() + ".outbox", settings.barrier(source)),
        source);
  }

  @Bean
  @WhenOn(value = "entente.undo.enabled", byDefault = true)
  static UndoSources ententeUndoSources(
      ConfigurableListableBeanFactory beans, Environment environment) {
    Supplier<ResolvedSettings> settings =
        SingletonSupplier.of(() -> beans.getBean(ResolvedSettings.class));
    return new UndoSources(
        beans,
        Binder.get(environment)
            .bindOrCreate("entente.undo", EntenteProperties.Undo.class)
            .exclude(),
        SingletonSupplier.of(() -> beans.getBean(Entente.class)),
        (name, source) ->
            beans
                .getBean(Entente.class)
                .dataSource(
                    settings.get().application() + "." + name,
                    new CacheClearingLog((UndoStore) settings.get().undoLog(source), beans)));
  }

  private static DataSource managed(BeanFactory beans, String user, String instead) {
    DataSource source = primary(beans, user, instead);
    return SpringStores.managed(
        source,
        beans
            .getBeanProvider(PlatformTransactionManager.class)
            .getIfUnique(
                () ->
                    beans
                        .getBean(DeferredCallbacks.class)
                        .watch(new DataSourceTransactionManager(source))));
  }

  private static DataSource primary(BeanFactory beans, String user, String instead) {
    DataSource source = beans.getBeanProvider(DataSource.class).getIfUnique();
    if (source == null) {
      throw new SetUpException(
          "there is no data source for "
              + user
              + "; add spring-boot-starter-jdbc and set spring.datasource.url, mark one of several"
              + " @Primary, or define "
              + instead);
    } else if (UndoSources.routes(source)) {
      throw new SetUpException(
          "the primary data source routes, so "
              + user
              + " could look for its rows in the wrong database; define "
              + instead
              + " on one of its targets");
    }
    return source;
  }
}
