package io.entente.spring.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.contentOf;
import static org.awaitility.Awaitility.await;

import io.entente.cache.Cache;
import io.entente.redis.RedisBarrier;
import io.entente.redis.ScriptInput;
import io.entente.sdk.Entente;
import io.entente.sdk.Resource;
import io.entente.spring.Cached;
import io.entente.spring.GlobalTransactional;
import io.entente.spring.Invalidates;
import io.entente.spring.SagaStep;
import io.entente.spring.tests.support.Contexts;
import io.entente.spring.tests.support.OwnRedis;
import io.entente.testkit.TestCoordinator;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Connection;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.providers.ConnectionProvider;

/** With default settings, a store that loses data or changes hands gives no wrong result. */
class StoreSafetyTest extends Contexts {
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  static class Sql {
    @Bean
    JdbcTemplate sql(DataSource source) {
      return new JdbcTemplate(source);
    }
  }

  static class Seats {
    @Autowired JdbcTemplate sql;

    @SagaStep(value = "safety.book", compensate = "release")
    public void book(int id) {
      sql.update("INSERT INTO t VALUES (?)", id);
    }

    public void release(int id) {
      sql.update("DELETE FROM t WHERE id = ?", id);
    }

    @GlobalTransactional
    public void globally(Runnable work) {
      work.run();
    }
  }

  @EnableTransactionManagement(proxyTargetClass = true)
  static class Caches {
    @Bean
    Cache<Integer> counts(Entente entente, UnifiedJedis redis) {
      return Cache.builder("counts", Integer.class).open(entente, redis);
    }

    @Bean
    PlatformTransactionManager manager(DataSource source) {
      return new DataSourceTransactionManager(source);
    }
  }

  static class Counter {
    @Autowired JdbcTemplate sql;

    @Cached(cache = "counts", key = "'all'")
    public int count() {
      return sql.queryForObject("SELECT COUNT(*) FROM t", Integer.class);
    }

    @Invalidates(cache = "counts", key = "'all'")
    @Transactional
    public void add(int id) {
      sql.update("INSERT INTO t VALUES (?)", id);
    }
  }

  static class StockOnRedis {
    @Bean
    RedisBarrier stock(Entente entente, UnifiedJedis redis) {
      RedisBarrier barrier = RedisBarrier.of(redis);
      barrier.serveAction(
          entente,
          Resource.of("safety.take", String.class, Long.class),
          sku -> ScriptInput.keys(sku),
          "return redis.call('DECR', KEYS[1])");
      return barrier;
    }
  }

  /** The address and the application's name are all that is set. */
  private ApplicationContextRunner on(TestCoordinator server, DataSource database) {
    return bare.withPropertyValues(
            "entente.servers=" + server.address(), "spring.application.name=safety")
        .withBean(DataSource.class, () -> database)
        .withUserConfiguration(Sql.class);
  }

  private static TestCoordinator durable(Path data) {
    return TestCoordinator.start(Map.of("data", data.toString()));
  }

  private static void book(ApplicationContext context, int id) {
    Seats seats = context.getBean(Seats.class);
    seats.globally(() -> seats.book(id));
  }

  @Test
  void aRedisWithStockSettingsStopsTheStart(@TempDir Path folder) throws IOException {
    try (OwnRedis redis = new OwnRedis(folder)) {
      failsWith(
          on(coordinator, database())
              .withBean(UnifiedJedis.class, redis::connect)
              .withUserConfiguration(StockOnRedis.class),
          "appendonly is no, and should be yes, with appendfsync always. To accept that, give"
              + " Set.of(DataLoss.ON_CRASH)");
    }
  }

  @Test
  void soDoesADatabaseThatDoesNotSync(@TempDir Path folder) {
    DataSource file =
        new DriverManagerDataSource("jdbc:h2:" + folder.resolve("seats") + ";WRITE_DELAY=0");

    failsWith(on(coordinator, file).withBean(Seats.class), "entente.accept-data-loss=on-crash");
  }

  @Test
  void aCompensationWhoseRowIsGoneDoesNotPassForDone() {
    DataSource database = database();
    try (TestCoordinator own = TestCoordinator.start()) {
      on(own, database)
          .withBean(Seats.class)
          .run(
              context -> {
                Seats seats = context.getBean(Seats.class);
                JdbcTemplate other = new JdbcTemplate(database);
                CompletableFuture<String> xid = new CompletableFuture<>();
                Runnable work =
                    () -> {
                      seats.book(1);
                      xid.complete(
                          context.getBean(Entente.class).currentTransaction().orElseThrow().xid());
                      other.update("DELETE FROM entente_barrier");
                      throw new ArithmeticException();
                    };

                assertThatThrownBy(() -> seats.globally(work))
                    .isInstanceOf(ArithmeticException.class);

                URL shown = own.httpAddress().resolve("/v1/transactions/" + xid.join()).toURL();
                await()
                    .atMost(PATIENCE)
                    .untilAsserted(
                        () ->
                            assertThat(contentOf(shown))
                                .contains("ROLLING_BACK", "has lost its row"));
              });
    }
  }

  @Test
  void aPromotedReplicaServesNoOldValue(@TempDir Path one, @TempDir Path two) throws IOException {
    try (TestCoordinator own = TestCoordinator.start();
        OwnRedis first = new OwnRedis(one);
        OwnRedis second = new OwnRedis(two);
        Jedis primary = new Jedis("127.0.0.1", first.port);
        Jedis replica = new Jedis("127.0.0.1", second.port)) {
      primary.configSet("repl-diskless-sync-delay", "0");
      replica.replicaof("127.0.0.1", first.port);
      await().atMost(PATIENCE).until(() -> replica.info().contains("master_link_status:up"));
      AtomicInteger port = new AtomicInteger(first.port);
      on(own, database())
          .withBean(UnifiedJedis.class, () -> following(port))
          .withUserConfiguration(Caches.class)
          .withBean(Counter.class)
          .run(
              context -> {
                Counter counter = context.getBean(Counter.class);
                assertThat(counter.count()).isZero();
                await()
                    .atMost(PATIENCE)
                    .until(
                        () ->
                            String.valueOf(replica.get("entente:cache:counts/all")).endsWith("V0"));
                replica.replicaofNoOne();
                counter.add(1);
                URL open = own.httpAddress().resolve("/v1/transactions?open=true").toURL();
                await().atMost(PATIENCE).until(() -> !contentOf(open).contains("xid"));

                port.set(second.port);

                assertThat(counter.count()).isOne();
              });
    }
  }

  /** A client that follows a failover, as one behind Sentinel or a proxy does. */
  @SuppressWarnings("deprecation") // The one way that the Jedis of both Boots has.
  private static UnifiedJedis following(AtomicInteger port) {
    ConnectionProvider current =
        new ConnectionProvider() {
          @Override
          public Connection getConnection() {
            return new Connection("127.0.0.1", port.get());
          }

          @Override
          public Connection getConnection(CommandArguments arguments) {
            return getConnection();
          }

          @Override
          public void close() {
            // Each command has closed its connection.
          }
        };
    return new UnifiedJedis(current, 1, PATIENCE);
  }

  @Test
  void aDatabaseThatAnotherCoordinatorHasStopsTheStartUntilItIsRebound(
      @TempDir Path one, @TempDir Path two) {
    DataSource database = database();
    try (TestCoordinator first = durable(one)) {
      on(first, database).withBean(Seats.class).run(context -> book(context, 1));
    }
    try (TestCoordinator second = durable(two)) {
      ApplicationContextRunner service = on(second, database).withBean(Seats.class);
      service.run(
          context -> {
            String refusal =
                NestedExceptionUtils.getMostSpecificCause(context.getStartupFailure()).getMessage();
            assertThat(refusal)
                .contains("log has been lost", "two coordinators share the database");
            new JdbcTemplate(database).update(refusal.substring(refusal.indexOf("UPDATE")));
          });

      service.run(context -> book(context, 2));
    }
    failsWith(embedded(database), "connected to a temporary one");
  }

  @Test
  void anEmbeddedCoordinatorStartsAgainAndAgainOnOneDatabase() {
    DataSource database = database();

    embedded(database).run(context -> book(context, 1));
    embedded(database).run(context -> book(context, 2));

    assertThat(new JdbcTemplate(database).queryForList("SELECT id FROM t")).hasSize(2);
  }

  private ApplicationContextRunner embedded(DataSource database) {
    return bare.withPropertyValues("entente.embedded=true", "spring.application.name=safety")
        .withBean(DataSource.class, () -> database)
        .withUserConfiguration(Sql.class)
        .withBean(Seats.class);
  }
}
