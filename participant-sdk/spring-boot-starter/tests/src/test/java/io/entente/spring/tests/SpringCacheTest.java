package io.entente.spring.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.cache.Cache;
import io.entente.cache.CacheUnavailableException;
import io.entente.cache.InvalidationPendingException;
import io.entente.sdk.Entente;
import io.entente.spring.Cached;
import io.entente.spring.GlobalTransactional;
import io.entente.spring.Invalidates;
import io.entente.spring.SagaStep;
import io.entente.spring.tests.support.Contexts;
import io.entente.spring.tests.support.OwnRedis;
import io.entente.testkit.TestCoordinator;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import redis.clients.jedis.UnifiedJedis;

class SpringCacheTest extends Contexts {
  private OwnRedis server;

  record Account(int id, int balance) {}

  @EnableTransactionManagement(proxyTargetClass = true)
  static class Beans {
    @Bean
    Cache<Account> accounts(Entente entente, UnifiedJedis redis) {
      return Cache.builder("accounts", Account.class)
          .absentExpiry(Duration.ofHours(1))
          .lease(Duration.ofHours(1))
          .strictWait(Duration.ofMillis(1))
          .open(entente, redis);
    }

    @Bean
    Cache<Integer> totals(Entente entente, UnifiedJedis redis) {
      return Cache.builder("totals", Integer.class).acceptStaleReads().open(entente, redis);
    }

    @Bean
    PlatformTransactionManager manager(DataSource source) {
      return new DataSourceTransactionManager(source);
    }

    @Bean
    JdbcTemplate sql(DataSource source) {
      JdbcTemplate sql = new JdbcTemplate(source);
      sql.execute("CREATE TABLE account (id INT PRIMARY KEY, balance INT)");
      sql.execute("INSERT INTO account VALUES (1, 100), (2, 100)");
      return sql;
    }
  }

  static class Bank {
    @Autowired JdbcTemplate sql;

    @Cached(cache = "accounts", key = "#id")
    @Transactional(readOnly = true)
    public Optional<Account> find(int id) {
      return sql
          .queryForList("SELECT balance FROM account WHERE id = ?", Integer.class, id)
          .stream()
          .map(balance -> new Account(id, balance))
          .findAny();
    }

    @Cached(cache = "totals", key = "'all'")
    public int total() {
      return sql.queryForObject("SELECT SUM(balance) FROM account", Integer.class);
    }

    @Invalidates(cache = "accounts", key = "#ids")
    @Invalidates(cache = "totals", key = "'all'")
    @Transactional
    public void set(int balance, Runnable then, int... ids) {
      for (int id : ids) {
        write(id, balance);
      }
      then.run();
    }

    @Invalidates(cache = "accounts", key = "#id")
    @SagaStep(value = "cached.empty", compensate = "refill")
    public void empty(int id) {
      write(id, 0);
    }

    @Invalidates(cache = "accounts", key = "#id")
    public void refill(int id) {
      write(id, 100);
    }

    /** Goes past the cache. */
    public void write(int id, int balance) {
      sql.update("MERGE INTO account KEY (id) VALUES (?, ?)", id, balance);
    }

    @Transactional
    public void locally(Runnable work) {
      work.run();
    }

    @GlobalTransactional
    public void globally(Runnable work) {
      work.run();
    }

    @Cached(cache = "accounts", key = "#key")
    public Account under(Object key) {
      return null;
    }

    @Invalidates(cache = "accounts", key = "{'a' + #first, 'b'}")
    @Transactional
    public void joining(String first) {}
  }

  private interface Story {
    void run(Bank bank, UnifiedJedis redis) throws Exception;
  }

  @BeforeAll
  void startRedis(@TempDir Path folder) throws Exception {
    server = new OwnRedis(folder);
  }

  @AfterAll
  void stopRedis() {
    if (server != null) {
      server.close();
    }
  }

  private ApplicationContextRunner withCaches() {
    return withDatabase()
        .withBean(UnifiedJedis.class, server::connect)
        .withUserConfiguration(Beans.class);
  }

  /** Each has a database of its own, so it starts from a coordinator that knows no other. */
  private void tell(Story story) {
    try (UnifiedJedis redis = server.connect()) {
      redis.flushAll();
    }
    try (TestCoordinator own = TestCoordinator.start()) {
      withCaches()
          .withPropertyValues("entente.servers=" + own.address())
          .withBean(Bank.class)
          .run(
              context ->
                  story.run(context.getBean(Bank.class), context.getBean(UnifiedJedis.class)));
    }
  }

  private static int balance(Bank bank, int id) {
    return bank.find(id).orElseThrow().balance();
  }

  private static void fail() {
    throw new ArithmeticException();
  }

  @Test
  void readsAreCachedUntilAWriteNamesTheirKeys() {
    tell(
        (bank, redis) -> {
          assertThat(List.of(balance(bank, 1), balance(bank, 2), bank.total()))
              .containsExactly(100, 100, 200);
          assertThat(bank.find(3)).isEmpty();
          bank.write(1, 1);
          bank.write(2, 2);
          bank.write(3, 3);
          assertThat(List.of(balance(bank, 1), bank.total())).containsExactly(100, 200);
          assertThat(bank.find(3)).isEmpty();

          bank.set(70, () -> assertThat(balance(bank, 1)).isEqualTo(70), 1, 3);
          assertThat(List.of(balance(bank, 1), balance(bank, 2), balance(bank, 3), bank.total()))
              .containsExactly(70, 100, 70, 142);
        });
  }

  @Test
  void aLoadInsideATransactionOrASessionIsNotStored() {
    tell(
        (bank, redis) -> {
          assertThatThrownBy(
                  () ->
                      bank.locally(
                          () -> {
                            bank.write(1, 5);
                            assertThat(balance(bank, 1)).isEqualTo(5);
                            fail();
                          }))
              .isInstanceOf(ArithmeticException.class);
          assertThat(balance(bank, 1)).isEqualTo(100);
          bank.write(1, 6);
          bank.locally(() -> assertThat(balance(bank, 1)).as("a hit").isEqualTo(100));

          TransactionSynchronizationManager.bindResource("session", "open in view");
          try {
            balance(bank, 2);
          } finally {
            TransactionSynchronizationManager.unbindResource("session");
          }
          bank.write(2, 7);
          assertThat(balance(bank, 2)).isEqualTo(7);
        });
  }

  @Test
  void aRollbackOfAnyKindLeavesTheOldValueAndNoMark() {
    tell(
        (bank, redis) -> {
          Runnable readAndFail =
              () -> {
                assertThat(CompletableFuture.supplyAsync(() -> balance(bank, 1)).join()).isZero();
                fail();
              };
          List<Runnable> failures =
              List.of(
                  () -> bank.set(0, SpringCacheTest::fail, 1),
                  () ->
                      bank.globally(
                          () -> {
                            bank.set(0, () -> {}, 1);
                            readAndFail.run();
                          }),
                  () ->
                      bank.globally(
                          () -> {
                            bank.empty(1);
                            readAndFail.run();
                          }));
          for (Runnable failure : failures) {
            assertThatThrownBy(failure::run).isInstanceOf(ArithmeticException.class);
            assertThat(balance(bank, 1)).isEqualTo(100);
            assertThat(redis.keys("entente:cache:accounts*"))
                .noneMatch(key -> String.valueOf(redis.get(key)).startsWith("W"));
          }
        });
  }

  @Test
  void aStrictCachesFailuresReachTheCaller() {
    tell(
        (bank, redis) -> {
          assertThatThrownBy(() -> bank.set(70, redis::close, 1))
              .isInstanceOf(InvalidationPendingException.class);
          assertThatThrownBy(() -> bank.set(5, () -> {}, 1))
              .isInstanceOf(CacheUnavailableException.class);
          assertThat(balance(bank, 1)).isEqualTo(70);
        });
  }

  @Test
  void aStrictCachesFailureSkipsNothingElseThatFollowsTheCommit() {
    tell(
        (bank, redis) -> {
          AtomicBoolean followed = new AtomicBoolean();
          Runnable then =
              () -> {
                TransactionSynchronizationManager.registerSynchronization(
                    new TransactionSynchronization() {
                      @Override
                      public void afterCommit() {
                        followed.set(true);
                      }
                    });
                redis.close();
              };
          assertThatThrownBy(() -> bank.set(70, then, 1))
              .isInstanceOf(InvalidationPendingException.class);
          assertThat(followed).isTrue();
        });
  }

  @Test
  void aCallThatCannotBeKeptConsistentIsRefused() {
    tell(
        (bank, redis) -> {
          assertThatThrownBy(() -> bank.refill(1)).hasMessageContaining("outside a transaction");
          assertThatThrownBy(() -> bank.under(null)).hasMessageContaining("gives nothing");
          assertThatThrownBy(() -> bank.under(List.of(1))).hasMessageContaining("several keys");
          assertThatThrownBy(() -> bank.under(new Object()))
              .hasMessageContaining("Bank.under fails");
          assertThatThrownBy(() -> bank.joining(null)).hasMessageContaining("a part of it is null");
          assertThat(bank.under(UUID.randomUUID())).isNull();
        });
  }

  static class NoSuchCache {
    @Invalidates(cache = "sql", key = "#id")
    public void write(int id) {}
  }

  static class OtherType {
    @Cached(cache = "accounts", key = "#id")
    public Optional<String> find(int id) {
      return Optional.empty();
    }
  }

  static class NoResult {
    @Cached(cache = "accounts", key = "#id")
    public void find(int id) {}
  }

  static class Later {
    @Invalidates(cache = "accounts", key = "#id")
    public CompletableFuture<Account> write(int id) {
      return new CompletableFuture<>();
    }
  }

  static class Both {
    @Cached(cache = "totals", key = "#id")
    @Invalidates(cache = "accounts", key = "#id")
    public int write(int id) {
      return id;
    }
  }

  static class CachedStep {
    @Cached(cache = "totals", key = "#id")
    @SagaStep(value = "cached.debit", compensate = "credit")
    public int debit(int id) {
      return id;
    }

    public void credit(int id) {}
  }

  @Test
  void aHitMayNotStandInForAHandler() {
    failsWith(withCaches().withBean(CachedStep.class), "is a handler, whose work a hit would skip");
  }

  @Test
  void anAnnotationThatCannotWorkStopsTheStart() {
    failsWith(withCaches().withBean(NoSuchCache.class), "define a bean of that name");
    failsWith(withCaches().withBean(OtherType.class), "returns a String, and cache");
    failsWith(application().withBean(NoResult.class), "returns nothing to cache");
    failsWith(application().withBean(Later.class), "return the value itself");
    failsWith(application().withBean(Both.class), "would skip its write");
    failsWith(
        application()
            .withClassLoader(new FilteredClassLoader("io.entente.cache"))
            .withBean(NoSuchCache.class),
        "add io.entente:entente-cache");
  }
}
