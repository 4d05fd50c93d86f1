package io.entente.spring.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.spring.tests.support.AnnotatedCalls;
import io.entente.spring.tests.support.CounterStore;
import io.entente.spring.tests.support.DefaultApplication;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.event.TransactionPhase;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.transaction.interceptor.TransactionAspectSupport;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;

/** Local transactions that roll back inside a global one, under default settings. */
public class LocalRollbacksTest extends DefaultApplication {
  @Autowired Payments payments;
  @Autowired RestClient.Builder rest;
  @Autowired TransactionTemplate template;

  record Declined() {}

  @RestController
  public static class Payments {
    @Autowired ApplicationEventPublisher events;
    @Autowired CounterStore store;

    @Transactional
    @PostMapping("/decline")
    public void decline() {
      store.note("paid");
      events.publishEvent(new Declined());
      throw new IllegalStateException("declined");
    }

    @Transactional
    @PostMapping("/give-up")
    public void giveUp() {
      store.note("paid");
      TransactionAspectSupport.currentTransactionStatus().setRollbackOnly();
    }

    @TransactionalEventListener(phase = TransactionPhase.AFTER_ROLLBACK)
    @Transactional(propagation = Propagation.REQUIRES_NEW)
    public void declined(Declined event) {
      store.note("declined");
    }
  }

  private void post(String path) {
    rest.build().post().uri(self + path).retrieve().toBodilessEntity();
  }

  @ParameterizedTest
  @ValueSource(strings = {"initiator", "joined service", "synchronization", "failed commit"})
  void whatHearsALocalRollbackKeepsItsWrites(String where) {
    AnnotatedCalls.Task failing =
        () -> {
          switch (where) {
            case "initiator" -> work.both(payments::decline);
            case "joined service" -> work.required(() -> post("/decline"));
            case "synchronization" -> work.both(this::failWithCleanUp);
            default -> work.both(this::failAtTheCommit);
          }
        };
    assertThatThrownBy(failing::run).isInstanceOf(RuntimeException.class);
    assertThat(settledNotes()).containsExactly("declined");
  }

  private void failWithCleanUp() {
    TransactionSynchronizationManager.registerSynchronization(
        new TransactionSynchronization() {
          @Override
          public void afterCompletion(int status) {
            payments.declined(new Declined());
          }
        });
    throw new IllegalStateException("declined");
  }

  private void failAtTheCommit() {
    context.publishEvent(new Declined());
    TransactionSynchronizationManager.registerSynchronization(
        new TransactionSynchronization() {
          @Override
          public void beforeCommit(boolean readOnly) {
            throw new IllegalStateException("declined");
          }
        });
  }

  @Test
  void anExplicitRollbackDoomsTheGlobalTransaction() {
    dooms("setRollbackOnly", () -> post("/give-up"));
    dooms("Payments.giveUp", payments::giveUp);
    dooms("setRollbackOnly", () -> template.executeWithoutResult(local -> local.setRollbackOnly()));
  }

  @Test
  void oneThatOnlyReadsOrIsDeclaredOutsideDoesNot() throws Exception {
    work.required(
        () -> {
          store.note("kept");
          work.readOnly(
              () -> TransactionAspectSupport.currentTransactionStatus().setRollbackOnly());
          work.outside(payments::giveUp);
        });
    assertThat(settledNotes()).containsExactly("kept");
  }

  @Test
  void aRollbackByAnExceptionMayBeTriedAgain() throws Exception {
    AtomicBoolean first = new AtomicBoolean(true);
    AnnotatedCalls.Task flaky =
        () -> {
          store.note("paid");
          if (first.getAndSet(false)) {
            throw new IllegalStateException("once");
          }
        };
    work.required(
        () -> {
          assertThatThrownBy(() -> work.local(flaky)).hasMessage("once");
          work.local(flaky);
        });
    assertThat(settledNotes()).containsExactly("paid");
  }
}
