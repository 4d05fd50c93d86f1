package io.entente.spring.tests.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.entente.sdk.RolledBackException;
import io.entente.spring.tests.DefaultsTest;
import io.entente.spring.tests.DurableTest;
import io.entente.spring.tests.GroupCommitTest;
import io.entente.spring.tests.ListenersTest;
import io.entente.spring.tests.LocalRollbacksTest;
import io.entente.spring.tests.ThreadsTest;
import io.entente.spring.tests.idempotence.IdempotentRetryTest;
import io.entente.spring.tests.web.RequestsTest;
import io.entente.testkit.TestCoordinator;
import java.time.Duration;
import java.util.List;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.cloud.openfeign.EnableFeignClients;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.data.jpa.repository.config.EnableJpaRepositories;
import org.springframework.scheduling.annotation.EnableAsync;

/** An application that has no setting of Entente's but its coordinator, and that calls itself. */
@SpringBootTest(
    classes = DefaultApplication.Beans.class,
    webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT,
    properties = {
      "spring.application.name=test",
      "server.address=127.0.0.1",
      "entente.embedded=true",
      "spring.jpa.hibernate.ddl-auto=none",
      "spring.cloud.openfeign.circuitbreaker.enabled=true",
      "resilience4j.timelimiter.configs.default.timeout-duration=1m",
      "spring.cloud.discovery.client.simple.instances[stock.shop][0].uri=http://127.0.0.1:1"
    })
public abstract class DefaultApplication extends DatabaseApplication {
  @Autowired public ApplicationContext context;
  @Autowired public TestCoordinator coordinator;

  @Value("http://127.0.0.1:${local.server.port}")
  public String self;

  /** A caller waits for phase two for only a few seconds, which a slow machine may exceed. */
  @AfterEach
  public void awaitNoneOpen() {
    eventually()
        .until(
            () ->
                !new OperatorClient(coordinator)
                    .get("/v1/transactions?open=true")
                    .contains("\"xid\""));
  }

  public static ConditionFactory eventually() {
    return await()
        .atMost(Duration.ofMinutes(1))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(20));
  }

  public List<String> settledNotes() {
    awaitNoneOpen();
    return store.notes();
  }

  /** The work's write is there once it has committed, and gone once it has rolled back. */
  public void followsTheOutcome(AnnotatedCalls.Task writeNote) throws Exception {
    failAfter(
        () -> {
          writeNote.run();
          assertThat(store.notes()).isNotEmpty();
        });
    assertThat(settledNotes()).isEmpty();
    work.required(writeNote);
    assertThat(settledNotes()).isNotEmpty();
  }

  /** Even a caller that swallows the failure cannot commit. */
  public void dooms(String reason, AnnotatedCalls.Task task) {
    assertThatThrownBy(
            () ->
                work.required(
                    () -> {
                      store.note("caller");
                      catchThrowable(task::run);
                    }))
        .isInstanceOf(RolledBackException.class)
        .hasMessageContaining(reason);
    assertThat(settledNotes()).isEmpty();
  }

  @Configuration(proxyBeanMethods = false)
  @EnableAutoConfiguration
  @EnableAsync
  @EnableJpaRepositories(basePackageClasses = DefaultsTest.class, considerNestedRepositories = true)
  @EnableFeignClients(clients = {Endpoints.Self.class, RequestsTest.Guarded.class})
  @org.mybatis.spring.annotation.MapperScan(
      basePackageClasses = DefaultsTest.class,
      annotationClass = org.apache.ibatis.annotations.Mapper.class)
  @Import({
    AnnotatedCalls.class,
    CounterStore.class,
    TestHandlers.class,
    Endpoints.class,
    RequestsTest.Fallback.class,
    RequestsTest.OddEndpoints.class,
    ThreadsTest.Pools.class,
    ListenersTest.Listeners.class,
    LocalRollbacksTest.Payments.class,
    GroupCommitTest.Counter.class,
    IdempotentRetryTest.Provider.class,
    IdempotentRetryTest.Charges.class,
    DurableTest.Checkout.class,
    DefaultsTest.Orders.class
  })
  static class Beans {}
}
