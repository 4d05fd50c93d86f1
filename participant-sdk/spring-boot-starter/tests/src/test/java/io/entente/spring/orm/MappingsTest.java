package io.entente.spring.orm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.baomidou.mybatisplus.annotation.TableId;
import com.baomidou.mybatisplus.annotation.TableName;
import com.baomidou.mybatisplus.core.MybatisConfiguration;
import com.baomidou.mybatisplus.core.MybatisSqlSessionFactoryBuilder;
import com.baomidou.mybatisplus.core.mapper.BaseMapper;
import io.entente.sdk.Entente;
import io.entente.sdk.Rejected;
import io.entente.spring.internal.config.EntenteAutoConfiguration;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.TableGenerator;
import jakarta.persistence.Version;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.apache.ibatis.mapping.Environment;
import org.apache.ibatis.session.SqlSessionFactory;
import org.apache.ibatis.transaction.jdbc.JdbcTransactionFactory;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.data.relational.core.mapping.RelationalMappingContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;

/**
 * What the undo logs learn of id tables and version columns. Other tests do not scan this package.
 */
class MappingsTest {
  private static final String[] SCHEMA = {
    "CREATE TABLE counters (what VARCHAR(99) PRIMARY KEY, upto BIGINT)",
    "CREATE TABLE item (id BIGINT PRIMARY KEY, amount INT, turn INT)",
    "INSERT INTO item VALUES (-1, 0, 0)"
  };

  private final ApplicationContextRunner application =
      new ApplicationContextRunner()
          .withConfiguration(AutoConfigurations.of(EntenteAutoConfiguration.class))
          .withPropertyValues(
              "entente.embedded=true", "entente.application=test", "entente.phase-two-wait=1m")
          .withBean("main", DataSource.class, MappingsTest::database);

  @Entity(name = "item")
  static class JpaItem {
    @Id
    @GeneratedValue(strategy = GenerationType.TABLE, generator = "counters")
    @TableGenerator(
        name = "counters",
        table = "counters",
        pkColumnName = "what",
        valueColumnName = "upto",
        allocationSize = 1)
    Long id;

    int amount;
    @Version int turn;
  }

  @TableName("item")
  static class PlusItem {
    @TableId Long id;
    @com.baomidou.mybatisplus.annotation.Version Integer turn;
  }

  interface PlusItems extends BaseMapper<PlusItem> {}

  record Item(
      @org.springframework.data.annotation.Id Long id,
      @org.springframework.data.annotation.Version int turn) {}

  static class Direct {
    @Bean
    LocalContainerEntityManagerFactoryBean entities(DataSource main) {
      return jpa(main);
    }
  }

  static class Routed {
    final AtomicReference<String> route = new AtomicReference<>("main");

    @Bean
    DataSource second() {
      return database();
    }

    @Bean
    LocalContainerEntityManagerFactoryBean entities(DataSource main, DataSource second) {
      AbstractRoutingDataSource router =
          new AbstractRoutingDataSource() {
            @Override
            protected Object determineCurrentLookupKey() {
              return route.get();
            }
          };
      router.setTargetDataSources(Map.of("main", main, "second", second));
      router.afterPropertiesSet();
      return jpa(new LazyConnectionDataSourceProxy(router));
    }
  }

  static class Plus {
    @Bean
    SqlSessionFactory sessions(DataSource main) {
      MybatisConfiguration settings =
          new MybatisConfiguration(new Environment("test", new JdbcTransactionFactory(), main));
      SqlSessionFactory sessions = new MybatisSqlSessionFactoryBuilder().build(settings);
      settings.addMapper(PlusItems.class);
      return sessions;
    }
  }

  static LocalContainerEntityManagerFactoryBean jpa(DataSource source) {
    LocalContainerEntityManagerFactoryBean factory = new LocalContainerEntityManagerFactoryBean();
    factory.setDataSource(source);
    factory.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
    factory.setManagedTypes(PersistenceManagedTypes.of(JpaItem.class.getName()));
    return factory;
  }

  static DataSource database() {
    DataSource database =
        new DriverManagerDataSource("jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1");
    new JdbcTemplate(database).batchUpdate(SCHEMA);
    return database;
  }

  private static void rollBack(ApplicationContext context, Runnable work) {
    Entente entente = context.getBean(Entente.class);
    assertThatThrownBy(
            () ->
                entente.inTransaction(
                    entente.newXid(),
                    tx -> {
                      work.run();
                      throw new Rejected("on purpose");
                    }))
        .hasMessageContaining("on purpose");
  }

  private static void inJpa(ApplicationContext context, Consumer<EntityManager> work) {
    try (EntityManager entities =
        context.getBean(EntityManagerFactory.class).createEntityManager()) {
      entities.getTransaction().begin();
      work.accept(entities);
      entities.getTransaction().commit();
    }
  }

  private static List<String> items(ApplicationContext context, String source) {
    return new JdbcTemplate(context.getBean(source, DataSource.class))
        .queryForList("SELECT CONCAT(amount, ' ', turn) FROM item", String.class);
  }

  private static void assertJpaIsKnown(ApplicationContext context, String source) {
    JpaItem undone = new JpaItem();
    rollBack(
        context,
        () ->
            inJpa(
                context,
                entities -> {
                  entities.persist(undone);
                  entities.find(JpaItem.class, -1L).amount = 1;
                }));
    assertThat(items(context, source)).containsExactly("0 2");
    JpaItem next = new JpaItem();
    inJpa(context, entities -> entities.persist(next));
    assertThat(next.id).isGreaterThan(undone.id);
  }

  private static void assertVersionAfterUndo(ApplicationContextRunner application, int version) {
    application.run(
        context -> {
          rollBack(
              context,
              () ->
                  new JdbcTemplate(context.getBean(DataSource.class))
                      .update("UPDATE item SET amount = 1, turn = 1"));
          assertThat(items(context, "main")).containsExactly("0 " + version);
        });
  }

  @Test
  void hibernatesAreKnown() {
    application
        .withUserConfiguration(Direct.class)
        .run(context -> assertJpaIsKnown(context, "main"));
  }

  @Test
  void everyTargetOfARouterKnowsThem() {
    application
        .withUserConfiguration(Routed.class)
        .run(
            context -> {
              assertJpaIsKnown(context, "main");
              context.getBean(Routed.class).route.set("second");
              assertJpaIsKnown(context, "second");
            });
  }

  @Test
  void myBatisPlussVersionIsKnown() {
    assertVersionAfterUndo(application.withUserConfiguration(Plus.class), 2);
  }

  @Test
  void springDatasVersionIsKnown() {
    RelationalMappingContext mappings = new RelationalMappingContext();
    mappings.getRequiredPersistentEntity(Item.class);
    assertVersionAfterUndo(application.withBean(RelationalMappingContext.class, () -> mappings), 2);
  }

  @Test
  void anyOtherVersionIsNamedInASetting() {
    assertVersionAfterUndo(application, 0);
    assertVersionAfterUndo(
        application.withPropertyValues("entente.undo.versioning=other.x,item.turn"), 2);
    application
        .withPropertyValues("entente.undo.versioning=turn")
        .run(
            context ->
                assertThat(context)
                    .getFailure()
                    .hasStackTraceContaining("write each as table.column"));
  }
}
