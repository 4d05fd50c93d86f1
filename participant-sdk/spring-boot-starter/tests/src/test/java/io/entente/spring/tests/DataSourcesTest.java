package io.entente.spring.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.entente.sdk.Entente;
import io.entente.sdk.Rejected;
import io.entente.spring.tests.startup.BadSetUpTest;
import io.entente.spring.tests.support.Contexts;
import io.entente.undo.JdbcUndoLog;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.BiFunction;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.transaction.PlatformTransactionManager;

class DataSourcesTest extends Contexts {

  private static int rowsAfterRollback(ApplicationContext context, String source) {
    JdbcTemplate sql = new JdbcTemplate(context.getBean(source, DataSource.class));
    Entente entente = context.getBean(Entente.class);
    assertThatThrownBy(
            () ->
                entente.inTransaction(
                    entente.newXid(),
                    tx -> {
                      sql.update("INSERT INTO t VALUES (1)");
                      throw new Rejected("on purpose");
                    }))
        .hasMessageContaining("on purpose");
    return sql.queryForObject("SELECT COUNT(*) FROM t", Integer.class);
  }

  private static HikariDataSource pool(DataSource source) {
    HikariDataSource pool = new HikariDataSource();
    pool.setDataSource(source);
    return pool;
  }

  private static DataSource router(DataSource target) {
    AbstractRoutingDataSource router =
        new AbstractRoutingDataSource() {
          @Override
          protected Object determineCurrentLookupKey() {
            return "only";
          }
        };
    router.setTargetDataSources(Map.of("only", target));
    return router;
  }

  /** Adds a bean that is made from the one named "main". */
  private ApplicationContextRunner withOuter(
      BiFunction<ApplicationContext, DataSource, DataSource> outer) {
    return withDatabase()
        .withInitializer(
            context ->
                ((org.springframework.context.support.GenericApplicationContext) context)
                    .registerBean(
                        "outer",
                        DataSource.class,
                        () -> outer.apply(context, context.getBean("main", DataSource.class))));
  }

  @Test
  void aPoolKeepsItsClassAndAnExcludedOneIsLeftAlone() {
    withDatabase()
        .withPropertyValues("entente.undo.exclude=main")
        .withBean("pool", HikariDataSource.class, () -> pool(database()))
        .run(
            context -> {
              assertThat(context.getBean(HikariDataSource.class).getMaximumPoolSize()).isPositive();
              assertThat(rowsAfterRollback(context, "pool")).isZero();
              assertThat(rowsAfterRollback(context, "main")).isOne();
            });
  }

  @Test
  void turningTheUndoLogOffDeclaresAllSqlToBeOutside() {
    withDatabase()
        .withPropertyValues("entente.undo.enabled=false")
        .run(context -> assertThat(rowsAfterRollback(context, "main")).isOne());
  }

  @Test
  void aDatabaseThatCanLoseACommitStartsOnlyOnceThatIsAccepted(@TempDir Path folder) {
    ApplicationContextRunner onFile =
        application()
            .withBean(
                "main",
                DataSource.class,
                () ->
                    new DriverManagerDataSource(
                        "jdbc:h2:" + folder.resolve("db") + ";WRITE_DELAY=0"))
            .withBean(BadSetUpTest.Good.class)
            .withBean(BadSetUpTest.Once.class);

    failsWith(onFile, "entente.accept-data-loss");
    onFile
        .withPropertyValues("entente.accept-data-loss=on-crash")
        .run(context -> assertThat(context).hasNotFailed());
  }

  @Test
  void whatOnlyLeadsToAWrappedOneIsNotWrappedAgain() {
    withOuter((context, main) -> new LazyConnectionDataSourceProxy(main))
        .run(context -> assertThat(rowsAfterRollback(context, "outer")).isZero());
    withOuter((context, main) -> router(main))
        .run(context -> assertThat(rowsAfterRollback(context, "outer")).isZero());
  }

  @Test
  void theBarrierIsNotPutOnARouter() {
    failsWith(
        application()
            .withBean(DataSource.class, () -> router(database()))
            .withBean(BadSetUpTest.Good.class),
        "the primary data source routes");
  }

  @Test
  void oneThatIsWrappedTwiceIsFoundAtStart() {
    withOuter(
            (context, main) ->
                context.getBean(Entente.class).dataSource("again", JdbcUndoLog.of(main)))
        .run(
            context ->
                assertThat(context)
                    .getFailure()
                    .hasStackTraceContaining("has an undo log already"));
    failsWith(withOuter((context, main) -> pool(main)), "has an undo log already");
  }

  @Test
  void oneThatIsNotWrappedIsFoundAtStart() {
    ApplicationContextRunner undoing = withDatabase();
    failsWith(
        undoing.withBean("sql", JdbcTemplate.class, () -> new JdbcTemplate(database())),
        "\"sql\" reaches a database with no undo log");
    failsWith(
        undoing.withBean(
            "manager",
            PlatformTransactionManager.class,
            () -> new DataSourceTransactionManager(database())),
        "\"manager\" reaches");
    failsWith(
        undoing.withInitializer(
            context -> context.getBeanFactory().registerSingleton("early", database())),
        "\"early\" reaches");
    failsWith(withOuter((context, main) -> router(database())), "\"outer\" reaches");
    failsWith(
        undoing.withPropertyValues("entente.undo.exclude=mian"), "the data sources are [main]");
  }
}
