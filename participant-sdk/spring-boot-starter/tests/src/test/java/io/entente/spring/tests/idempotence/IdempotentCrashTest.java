package io.entente.spring.tests.idempotence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.entente.jdbc.JdbcIdempotence;
import io.entente.sdk.Entente;
import io.entente.sdk.OutcomeUnknownException;
import io.entente.sdk.Resource;
import io.entente.sdk.idempotence.Idempotence;
import io.entente.sdk.idempotence.IdempotenceException;
import io.entente.sdk.idempotence.KeyState;
import io.entente.spring.GlobalTransactional;
import io.entente.spring.Idempotent;
import io.entente.spring.internal.config.EntenteAutoConfiguration;
import io.entente.spring.internal.web.server.IdempotencyFilter;
import io.entente.spring.tests.support.Contexts;
import io.entente.testkit.TestCoordinator;
import jakarta.servlet.Filter;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import javax.sql.DataSource;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.mock.web.MockHttpServletResponse;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** What a repeat does after a run that has left its record behind, unfinished. */
class IdempotentCrashTest extends Contexts {
  private final AtomicInteger ids = new AtomicInteger();
  private Crashing database;
  private JdbcTemplate sql;

  /** Once it has crashed, nothing more reaches the database, as if the process had been killed. */
  static final class Crashing extends DelegatingDataSource {
    volatile boolean crashed;
    volatile boolean crashesAfterCommit;

    Crashing() {
      super(database());
    }

    @Override
    public Connection getConnection() throws SQLException {
      Connection real = super.getConnection();
      return (Connection)
          Proxy.newProxyInstance(
              getClass().getClassLoader(),
              new Class<?>[] {Connection.class},
              (proxy, method, arguments) -> {
                if (crashed && method.getDeclaringClass() != Object.class) {
                  real.close();
                  throw new SQLException("crashed");
                }
                try {
                  return method.invoke(real, arguments);
                } catch (InvocationTargetException e) {
                  throw e.getCause();
                } finally {
                  if (crashesAfterCommit && method.getName().equals("commit")) {
                    crashed = true;
                  }
                }
              });
    }
  }

  @EnableTransactionManagement
  static class Transactions {
    @Bean
    DataSourceTransactionManager transactionManager(DataSource source) {
      return new DataSourceTransactionManager(source);
    }
  }

  static class Payments {
    @Idempotent(key = "#key", request = "#key")
    @Transactional
    public void local(String key, Runnable work) {
      work.run();
    }

    @Idempotent(key = "#key", request = "#key")
    public void bare(String key, Runnable work) {
      work.run();
    }

    @Idempotent(key = "#key", request = "#key")
    @Transactional(propagation = Propagation.REQUIRES_NEW)
    public void apart(String key, Runnable work) {
      work.run();
    }

    @Idempotent(key = "#key", request = "#key", repeatable = true)
    public void repeatable(String key, Runnable work) {
      work.run();
    }

    @Idempotent(key = "#key", request = "#key", transactional = true)
    public void declared(String key, Runnable work) {
      work.run();
    }

    @Idempotent(key = "#key", request = "#key")
    @GlobalTransactional
    public void freshXid(String key, Runnable work) {
      work.run();
    }

    @Idempotent(key = "#key", request = "#key")
    @GlobalTransactional(xid = "#key")
    public void ownXid(String key, Runnable work) {
      work.run();
    }
  }

  @BeforeEach
  void freshDatabase() {
    database = new Crashing();
    sql = new JdbcTemplate(database);
  }

  private WebApplicationContextRunner payments() {
    return new WebApplicationContextRunner()
        .withConfiguration(AutoConfigurations.of(EntenteAutoConfiguration.class))
        .withPropertyValues(
            "entente.servers=" + coordinator.address(), "spring.application.name=test")
        .withBean("main", DataSource.class, () -> database)
        .withUserConfiguration(Transactions.class)
        .withBean(Payments.class);
  }

  private Runnable insert(ApplicationContext context) {
    JdbcTemplate own = new JdbcTemplate(context.getBean(DataSource.class));
    return () -> own.update("INSERT INTO t VALUES (?)", ids.incrementAndGet());
  }

  private Runnable thenCrash(Runnable work) {
    return () -> {
      work.run();
      database.crashed = true;
    };
  }

  private int rows() {
    return sql.queryForObject("SELECT COUNT(*) FROM t", Integer.class);
  }

  /** Runs a call that crashes, and lets its lease run out. */
  private void crash(ThrowingCallable call) {
    catchThrowable(call);
    assertThat(database.crashed).isTrue();
    database.crashed = false;
    database.crashesAfterCommit = false;
    sql.update("UPDATE entente_idempotence SET lease_until = 0 WHERE lease_until > 0");
  }

  private static void isAbandoned(ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOfSatisfying(
            IdempotenceException.class,
            e -> assertThat(e.code()).isEqualTo(IdempotenceException.Code.ABANDONED))
        .hasMessageContainingAll("may have taken effect", "Idempotence.delete");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aTransactionalMethodTakesEffectOnceOnEitherSideOfItsCommit(boolean committed) {
    payments()
        .run(
            context -> {
              Payments payments = context.getBean(Payments.class);
              Runnable insert = insert(context);
              Runnable crashing =
                  () -> {
                    insert.run();
                    database.crashed = !committed;
                    database.crashesAfterCommit = committed;
                  };
              crash(() -> payments.local("k", crashing));
              assertThat(rows()).isEqualTo(committed ? 1 : 0);
              payments.local("k", insert);
              assertThat(rows()).isEqualTo(1);
            });
  }

  @Test
  void anErrorAtTheCommitKeepsItsTypeAndFreesTheKey() {
    DuplicateKeyException flush = new DuplicateKeyException("as from a flush");
    TransactionSynchronization failing =
        new TransactionSynchronization() {
          @Override
          public void beforeCommit(boolean readOnly) {
            throw flush;
          }
        };
    payments()
        .run(
            context -> {
              Payments payments = context.getBean(Payments.class);
              assertThatThrownBy(
                      () ->
                          payments.local(
                              "k",
                              () ->
                                  TransactionSynchronizationManager.registerSynchronization(
                                      failing)))
                  .isSameAs(flush);
              payments.local("k", insert(context));
              assertThat(rows()).isEqualTo(1);
            });
  }

  @Test
  void otherWorkIsNotRunAgainUntilItsKeyIsFreed() {
    payments()
        .run(
            context -> {
              Payments payments = context.getBean(Payments.class);
              Runnable insert = insert(context);
              crash(() -> payments.bare("k", thenCrash(insert)));
              isAbandoned(() -> payments.bare("k", insert));
              crash(
                  () ->
                      payments.apart(
                          "k",
                          () -> {
                            insert.run();
                            database.crashesAfterCommit = true;
                          }));
              isAbandoned(() -> payments.apart("k", insert));
              crash(() -> payments.freshXid("k", thenCrash(() -> {})));
              isAbandoned(() -> payments.freshXid("k", insert));
              assertThat(rows()).isEqualTo(2);

              context.getBean(Idempotence.class).delete("test:Payments.bare:k");
              payments.bare("k", insert);
              assertThat(rows()).isEqualTo(3);
            });
  }

  @Test
  void repeatableWorkAndWorkUnderItsOwnXidRunAgain() {
    payments()
        .run(
            context -> {
              Payments payments = context.getBean(Payments.class);
              for (BiConsumer<String, Runnable> method :
                  List.<BiConsumer<String, Runnable>>of(payments::repeatable, payments::ownXid)) {
                String key = UUID.randomUUID().toString();
                AtomicInteger runs = new AtomicInteger();
                crash(() -> method.accept(key, thenCrash(runs::incrementAndGet)));
                method.accept(key, runs::incrementAndGet);
                method.accept(key, runs::incrementAndGet);
                assertThat(runs).hasValue(2);
              }
            });
  }

  @Test
  void aStoreOutsideSpringsTransactionsIsNeverTakenToShareOne() {
    payments()
        .withBean(Idempotence.class, () -> Idempotence.open(JdbcIdempotence.of(database)))
        .run(
            context -> {
              Payments payments = context.getBean(Payments.class);
              Runnable insert = insert(context);
              assertThatThrownBy(() -> payments.declared("k", insert))
                  .hasMessageContaining("SpringStores.managed");
              crash(
                  () ->
                      payments.local(
                          "k",
                          () -> {
                            insert.run();
                            database.crashesAfterCommit = true;
                          }));
              isAbandoned(() -> payments.local("k", insert));
              assertThat(rows()).isEqualTo(1);
            });
  }

  /** The coordinator stops between a transaction's first branch and its commit. */
  private static Runnable losingTheOutcome() {
    try (TestCoordinator own = TestCoordinator.start();
        Entente client =
            Entente.builder(own.address(), "test").patience(Duration.ofSeconds(3)).connect()) {
      Throwable unknown =
          catchThrowable(
              () ->
                  client.inTransaction(
                      "order-7",
                      tx -> {
                        tx.afterCommit("ship", Resource.of("ship", String.class, Void.class), "it");
                        own.stop();
                        return null;
                      }));
      assertThat(unknown).isInstanceOf(OutcomeUnknownException.class);
      return () -> {
        throw new IllegalStateException("wrapped on its way", unknown);
      };
    }
  }

  @Test
  void workThatHasNotLearnedItsOutcomeKeepsItsKey() {
    Runnable losing = losingTheOutcome();
    payments()
        .withPropertyValues("entente.http.idempotent-paths=/pay")
        .run(
            context -> {
              Payments payments = context.getBean(Payments.class);
              Runnable insert = insert(context);
              for (BiConsumer<String, Runnable> method :
                  List.<BiConsumer<String, Runnable>>of(payments::bare, payments::local)) {
                assertThatThrownBy(() -> method.accept("k", losing))
                    .hasMessageContaining("wrapped");
                isAbandoned(() -> method.accept("k", insert));
              }
              assertThatThrownBy(() -> payments.bare("k", insert)).hasMessageContaining("order-7");
              assertThat(
                      context.getBean(Idempotence.class).lookUp("test:Payments.bare:k", Void.class))
                  .isInstanceOf(KeyState.Abandoned.class);
              assertThatThrownBy(() -> post(context, losing)).hasMessageContaining("wrapped");
              assertThat(post(context, insert).getContentAsString())
                  .contains("may have taken effect");
              assertThat(rows()).isZero();

              assertThatThrownBy(() -> payments.repeatable("k", losing));
              payments.repeatable("k", insert);
              assertThat(rows()).isEqualTo(1);
            });
  }

  @Test
  void aRequestIsNotRunAgainAfterACrash() {
    payments()
        .withPropertyValues("entente.http.idempotent-paths=/pay")
        .run(
            context -> {
              crash(() -> post(context, thenCrash(insert(context))));
              MockHttpServletResponse repeat = post(context, insert(context));
              assertThat(repeat.getStatus()).isEqualTo(500);
              assertThat(repeat.getContentAsString()).contains("may have taken effect");
              assertThat(rows()).isEqualTo(1);
            });
  }

  private static MockHttpServletResponse post(ApplicationContext context, Runnable controller)
      throws Exception {
    MockHttpServletRequest request = new MockHttpServletRequest("POST", "/pay");
    request.setServletPath("/pay");
    request.addHeader("Idempotency-Key", "k");
    MockHttpServletResponse response = new MockHttpServletResponse();
    Filter filter = context.getBean(IdempotencyFilter.class);
    filter.doFilter(request, response, (in, out) -> controller.run());
    return response;
  }
}
