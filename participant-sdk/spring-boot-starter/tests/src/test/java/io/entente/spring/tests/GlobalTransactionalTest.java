package io.entente.spring.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.entente.protocol.Reason;
import io.entente.sdk.Outcome;
import io.entente.sdk.RolledBackException;
import io.entente.spring.tests.support.WholeApplication;
import java.io.EOFException;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.slf4j.MDC;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.interceptor.TransactionAspectSupport;

class GlobalTransactionalTest extends WholeApplication {
  @Test
  void undoesWhatJdbcTemplateJpaAndMyBatisHaveWritten() throws Exception {
    work.required(() -> store.add(1));
    work.both(() -> store.add(2));
    failAfter(
        () -> {
          store.add(4);
          assertThat(store.amounts()).containsExactly(7, 7, 7);
        });
    assertThat(store.amounts()).containsExactly(3, 3, 3);
  }

  @Test
  void aSwallowedFailureOfAnInnerMethodRollsBack() {
    assertThatThrownBy(
            () ->
                work.required(
                    () -> {
                      store.note("outer");
                      catchThrowable(
                          () ->
                              work.required(
                                  () -> {
                                    throw new IOException("inner");
                                  }));
                    }))
        .isInstanceOf(RolledBackException.class)
        .hasMessageContaining("inner");
    assertThat(store.notes()).isEmpty();
  }

  @Test
  void theClosestRuleDecides() {
    assertThatThrownBy(
            () ->
                work.lenient(
                    () -> {
                      store.note("kept");
                      throw new IOException();
                    }))
        .isInstanceOf(IOException.class);
    assertThatThrownBy(
            () ->
                work.lenient(
                    () -> {
                      store.note("undone");
                      throw new EOFException();
                    }))
        .isInstanceOf(EOFException.class);
    assertThat(store.notes()).containsExactly("kept");
  }

  @Test
  void propagatesAsTransactionalDoes() throws Exception {
    failAfter(
        () -> {
          work.requiresNew(() -> store.note("new"));
          work.notSupported(() -> store.note("none"));
          work.mandatory(() -> store.note("joined"));
          assertThatThrownBy(() -> work.never(() -> store.note("refused")))
              .isInstanceOf(IllegalTransactionStateException.class);
        });
    assertThatThrownBy(() -> work.mandatory(() -> store.note("refused")))
        .isInstanceOf(IllegalTransactionStateException.class);
    work.never(() -> store.note("plain"));
    assertThat(store.notes()).containsExactly("new", "none", "plain");
  }

  @Test
  void theXidComesFromTheArgumentsAndMakesARepeatHarmless() throws Exception {
    for (int i = 0; i < 2; i++) {
      work.named(
          "7",
          () -> {
            assertThat(MDC.get("xid")).isEqualTo("named-7");
            assertThat(branches.hold("a", 1).who()).isEqualTo("a");
          });
    }
    assertThat(MDC.get("xid")).isNull();
    assertThat(entente.outcome("named-7")).containsInstanceOf(Outcome.Committed.class);
    assertThat(store.amounts()).containsExactly(1, 1, 1);
    work.named("annulled", () -> {});
    assertThatThrownBy(() -> work.named(null, () -> {}))
        .hasMessageContaining("AnnotatedCalls.named")
        .hasMessageContaining("null");
  }

  @Test
  void sqlUnderAnXidThatHasRolledBackSaysSoAndIsNoLockFailure() {
    catchThrowable(
        () ->
            work.named(
                "spent",
                () -> {
                  store.note("undone");
                  throw new IOException("the first run");
                }));
    assertThatThrownBy(() -> work.named("spent", () -> store.note("again")))
        .isInstanceOf(RolledBackException.class)
        .hasMessageContaining("the first run");
    assertThatThrownBy(() -> work.named("spent", () -> store.add(1)))
        .isInstanceOf(RolledBackException.class);
    assertThat(store.notes()).isEmpty();
  }

  @Test
  void aTimeoutRollsBackAMethodThatReturns() {
    assertThatThrownBy(
            () ->
                work.hurried(
                    () -> {
                      String xid = entente.currentTransaction().orElseThrow().xid();
                      await()
                          .until(
                              () ->
                                  entente.outcome(xid).orElseThrow() instanceof Outcome.RolledBack);
                    }))
        .isInstanceOfSatisfying(
            RolledBackException.class,
            e -> assertThat(e.reason().code()).isEqualTo(Reason.Code.TIMEOUT));
  }

  @Test
  void aLocalTransactionAroundAGlobalOneIsRefused() throws Exception {
    assertThatThrownBy(() -> work.local(() -> work.required(() -> branches.hold("a", 1))))
        .hasMessageContaining("inside a local transaction");
    assertThat(store.notes()).isEmpty();
    work.local(() -> work.suspended(() -> work.required(() -> store.note("apart"))));
    assertThat(store.notes()).containsExactly("apart");
  }

  @Test
  void itDoesNotCommitWithoutItsOwnLocalTransaction() {
    assertThatThrownBy(
            () ->
                work.both(
                    () -> {
                      branches.hold("a", 1);
                      TransactionAspectSupport.currentTransactionStatus().setRollbackOnly();
                    }))
        .isInstanceOf(RolledBackException.class)
        .hasMessageContaining("has not committed");
    assertThatThrownBy(
            () ->
                work.halfLenient(
                    () -> {
                      branches.hold("a", 1);
                      throw new IllegalStateException("only the local one minds");
                    }))
        .isInstanceOf(RolledBackException.class)
        .hasMessageContaining("only the local one minds");
    assertThat(store.amounts()).containsExactly(0, 0, 0);
  }

  @Test
  void aRetryIsANewTransaction() throws Exception {
    AtomicBoolean first = new AtomicBoolean(true);
    work.retried(
        () -> {
          store.add(1);
          if (first.getAndSet(false)) {
            throw new IOException("once");
          }
        });
    assertThat(store.amounts()).containsExactly(1, 1, 1);
  }

  /** The pool has one thread, so the second task runs where the first did. */
  @Test
  void theXidReachesAsyncWorkAndNotTheNextTaskOfItsThread() throws Exception {
    work.named("async", () -> assertThat(work.xidLater().get()).isEqualTo("named-async decorated"));
    assertThat(work.xidLater().get()).isEqualTo("null decorated");
    failAfter(
        () -> {
          work.later(() -> store.note("undone"));
          work.xidLater().get();
        });
    work.later(() -> store.note("after"));
    work.xidLater().get();
    assertThat(store.notes()).containsExactly("after");
  }

  @Test
  void theCommitWaitsForAsyncWorkAndItsFailureRollsBack() {
    CountDownLatch ended = new CountDownLatch(1);
    Thread caller = Thread.currentThread();
    assertThatThrownBy(
            () ->
                work.required(
                    () -> {
                      store.note("undone");
                      work.later(
                          () -> {
                            ended.await();
                            await()
                                .atMost(Duration.ofMinutes(1))
                                .until(() -> caller.getState() == Thread.State.TIMED_WAITING);
                            throw new IOException("in the background");
                          });
                      ended.countDown();
                    }))
        .isInstanceOf(RolledBackException.class)
        .hasMessageContaining("in the background");
    assertThat(store.notes()).isEmpty();
  }
}
