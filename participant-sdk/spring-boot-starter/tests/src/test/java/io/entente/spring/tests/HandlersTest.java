package io.entente.spring.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.entente.sdk.Outcome;
import io.entente.sdk.Resource;
import io.entente.sdk.RolledBackException;
import io.entente.spring.ServedHandlers;
import io.entente.spring.TransactionalOutbox;
import io.entente.spring.tests.support.AnnotatedCalls;
import io.entente.spring.tests.support.WholeApplication;
import io.entente.testkit.HandlerChecker;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.transaction.UnexpectedRollbackException;

class HandlersTest extends WholeApplication {
  private static final Resource<String, Void> HEAR =
      Resource.of("test.hear", String.class, Void.class);

  @Autowired TransactionalOutbox outbox;
  @Autowired ServedHandlers served;
  @Autowired MeterRegistry meters;

  @Test
  void aPlainMethodIsATryAndIsMeasured() throws Exception {
    double before = confirms();
    work.required(
        () -> {
          branches.hold("a", 1);
          branches.hold("b", 2);
        });
    assertThat(store.amounts()).containsExactly(3, 3, 3);
    assertThat(store.notes())
        .containsExactly(
            "confirmed Ticket[who=a, price=1.10]", "confirmed Ticket[who=b, price=1.10]");
    assertThat(confirms() - before).isEqualTo(2);
    assertThat(
            meters
                .get("entente.sdk.transactions")
                .tags("method", "AnnotatedCalls.required", "outcome", "committed")
                .timer()
                .count())
        .isPositive();
    assertThat(meters.get("entente.sdk.connected").gauge().value()).isOne();
  }

  private double confirms() {
    return meters
        .find("entente.sdk.calls")
        .tags("resource", "test.hold", "phase", "confirm", "outcome", "done")
        .timers()
        .stream()
        .mapToLong(Timer::count)
        .sum();
  }

  @Test
  void aRollbackCancelsAndCompensates() {
    failAfter(() -> branches.book(List.of(branches.hold("a", 5))));
    assertThat(store.amounts()).containsExactly(0, 0, 0);
    assertThat(store.notes()).containsExactly("booked a", "unbooked a");
  }

  @ParameterizedTest
  @CsvSource({
    "rejected,io.entente.sdk.Rejected",
    "broken,java.io.IOException",
    "sends,org.springframework.transaction.IllegalTransactionStateException",
    "begins,org.springframework.transaction.IllegalTransactionStateException"
  })
  void aFailedTryLeavesNothingAndItsCallerCannotCommit(String who, Class<?> thrown) {
    AtomicReference<Throwable> seen = new AtomicReference<>();
    assertThatThrownBy(
            () -> work.required(() -> seen.set(catchThrowable(() -> branches.hold(who, 1)))))
        .isInstanceOf(RolledBackException.class);
    assertThat(seen.get()).isInstanceOf(thrown);
    assertThat(store.amounts()).containsExactly(0, 0, 0);
  }

  @Test
  void aTryOutsideATransactionIsRefused() {
    assertThatThrownBy(() -> branches.hold("a", 1))
        .hasMessageContaining("outside a global transaction");
    assertThat(store.amounts()).containsExactly(0, 0, 0);
  }

  @Test
  void theCoordinatorCallsBeansAndMethods() {
    Outcome outcome =
        entente
            .tcc()
            .branch("bean", Resource.of("test.counting", Integer.class, Integer.class), 2)
            .branch(
                "method",
                Resource.of("test.hold", Map.class, Map.class),
                Map.of("who", "plan", "count", 3))
            .after("bean")
            .run();
    assertThat(outcome).isInstanceOf(Outcome.Committed.class);
    assertThat(store.amounts()).containsExactly(5, 5, 5);
    assertThat(store.notes())
        .containsExactly("confirmed Ticket[who=plan, price=1.10]", "counted 4");
  }

  @Test
  void theCheckerReachesAnnotatedMethods() {
    HandlerChecker checker =
        HandlerChecker.of(served::serveOn, "test.hold", Map.of("who", "a", "count", 2))
            .beforeEach(store::reset)
            .afterCommit(
                "held once",
                () -> store.amounts().equals(List.of(2, 2, 2)) && store.notes().size() == 1)
            .afterRollback(
                "nothing is left",
                () -> store.amounts().equals(List.of(0, 0, 0)) && store.notes().isEmpty());
    assertThat(checker.run()).isEmpty();
  }

  @Test
  void aMessageLeavesOnlyIfItsLocalTransactionCommits() throws Exception {
    assertThatThrownBy(
            () ->
                work.local(
                    () -> {
                      outbox.send(entente.message("dropped").to("it", HEAR, "dropped"));
                      throw new IllegalStateException("changed its mind");
                    }))
        .hasMessage("changed its mind");
    work.local(
        () -> {
          store.note("sent");
          outbox.send(entente.message("sent").to("it", HEAR, "sent"));
        });
    await()
        .until(
            () ->
                entente.outcome("dropped").orElseThrow() instanceof Outcome.RolledBack
                    && store.notes().size() == 2);
    assertThat(store.notes()).containsExactly("heard sent", "sent");
    assertThatThrownBy(
            () ->
                work.local(
                    () -> {
                      store.note("again");
                      catchThrowable(
                          () -> outbox.send(entente.message("sent").to("it", HEAR, "sent")));
                    }))
        .isInstanceOf(UnexpectedRollbackException.class);
    assertThat(store.notes()).hasSize(2);
  }

  @Test
  void aMessageNeedsALocalTransactionAndNoGlobalOne() {
    AnnotatedCalls.Task send = () -> outbox.send(entente.message().to("it", HEAR, "never"));
    assertThatThrownBy(send::run).hasMessageContaining("add @Transactional");
    assertThatThrownBy(() -> work.both(send)).hasMessageContaining("afterCommit");
  }
}
