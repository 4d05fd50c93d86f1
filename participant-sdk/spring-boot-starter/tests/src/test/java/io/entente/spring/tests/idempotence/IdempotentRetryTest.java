package io.entente.spring.tests.idempotence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.sdk.Entente;
import io.entente.sdk.idempotence.Idempotence;
import io.entente.spring.Idempotent;
import io.entente.spring.OutsideTransaction;
import io.entente.spring.tests.support.AnnotatedCalls;
import io.entente.spring.tests.support.CounterStore;
import io.entente.spring.tests.support.DefaultApplication;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;

/** A key whose run was part of a global transaction that has rolled back. */
public class IdempotentRetryTest extends DefaultApplication {
  private static final String TAKEN = "is in use for another request";

  @Autowired Charges charges;
  @Autowired RestClient.Builder rest;
  @Autowired JdbcTemplate sql;
  private final String id = UUID.randomUUID().toString();

  public static class Provider {
    @Autowired CounterStore store;

    @OutsideTransaction
    public void charge() {
      store.note("outside");
    }
  }

  @RestController
  public static class Charges {
    @Autowired CounterStore store;
    @Autowired Provider provider;
    @Autowired Entente entente;

    @Idempotent(key = "#id", name = "charge")
    @Transactional
    @PostMapping("/charge")
    public void charge(@RequestParam String id) {
      store.note("charged");
    }

    @Idempotent(key = "#id")
    @Transactional
    public void throughProvider(String id) {
      provider.charge();
    }

    @Idempotent(key = "#id")
    @Transactional
    public void withoutTransaction(String id) throws Exception {
      entente.withoutTransaction(() -> id);
    }
  }

  private void post() {
    rest.build().post().uri(self + "/charge?id=" + id).retrieve().toBodilessEntity();
  }

  @Test
  void aRetryRunsUntilOneHasCommitted() throws Exception {
    failAfter(this::post);
    failAfter(this::post);
    work.required(this::post);
    assertThatThrownBy(() -> work.required(() -> charges.charge(id))).hasMessageContaining(TAKEN);
    assertThat(settledNotes()).containsExactly("charged");
  }

  @Test
  void itRunsEvenIfTheServiceNeverHeardTheOutcome() throws Exception {
    failAfter(() -> charges.charge(id));
    assertThat(sql.update("DELETE FROM entente_idempotence WHERE id LIKE 'undone:%'")).isPositive();
    work.required(() -> charges.charge(id));
    assertThat(settledNotes()).containsExactly("charged");
  }

  @RepeatedTest(20)
  void retriesAtOnceAndInNoTransactionRunItOnce() throws Exception {
    failAfter(() -> charges.charge(id));
    Callable<Object> retry = Executors.callable(() -> charges.charge(id));
    ExecutorService threads = Executors.newFixedThreadPool(4);
    try {
      threads.invokeAll(Stream.generate(() -> retry).limit(4).toList());
    } finally {
      threads.shutdown();
    }
    assertThat(settledNotes()).containsExactly("charged");
  }

  @Test
  void anEarlierRollbackDoesNotFreeTheKeyOfALaterRun() {
    failAfter(() -> charges.charge(id));
    assertThat(context.getBean(Idempotence.class).delete("test:charge:" + id)).isTrue();
    charges.charge(id);
    assertThatThrownBy(() -> work.required(() -> charges.charge(id))).hasMessageContaining(TAKEN);
    assertThat(settledNotes()).containsExactly("charged");
  }

  @Test
  void aTransactionThatIsStillOpenKeepsItsKey() throws Exception {
    work.required(
        () -> {
          charges.charge(id);
          assertThatThrownBy(() -> work.requiresNew(() -> charges.charge(id)))
              .hasMessageContaining(TAKEN);
        });
    assertThat(settledNotes()).containsExactly("charged");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void workThatIsDeclaredOutsideIsNotRunAgain(boolean annotated) {
    AnnotatedCalls.Task task =
        annotated ? () -> charges.throughProvider(id) : () -> charges.withoutTransaction(id);
    failAfter(task);
    assertThatThrownBy(() -> work.required(task))
        .hasMessageContaining(TAKEN)
        .hasStackTraceContaining("repeatable = true");
    assertThat(settledNotes()).isEqualTo(annotated ? List.of("outside") : List.of());
  }
}
