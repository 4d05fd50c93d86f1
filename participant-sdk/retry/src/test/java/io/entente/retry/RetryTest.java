package io.entente.retry;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import io.entente.protocol.RetryPolicy;
import io.entente.sdk.Rejected;
import io.entente.sdk.RetryLater;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class RetryTest {
  private static final Duration MOMENT = Duration.ofMillis(1);
  private static final Duration AGES = Duration.ofDays(1);
  private static final RetryPolicy FIVE = RetryPolicy.fixed(MOMENT).maxAttempts(5);
  private final AtomicInteger attempts = new AtomicInteger();

  private String failUntil(int attempt) throws IOException {
    if (attempts.incrementAndGet() < attempt) {
      throw new IOException("failure " + attempts);
    }
    return Thread.currentThread().getName();
  }

  private Throwable failure(Retry retry, Exception thrown) {
    return catchThrowableOfType(
        Exception.class,
        () ->
            retry.call(
                () -> {
                  attempts.incrementAndGet();
                  throw thrown;
                }));
  }

  @Test
  void aBlockingCallIsRetriedInItsOwnThreadAndGivesUpWithItsLastFailure() throws Exception {
    assertThat(Retry.of(FIVE).call(() -> failUntil(3))).isEqualTo(Thread.currentThread().getName());
    assertThatThrownBy(() -> Retry.of(FIVE).call(() -> failUntil(99)))
        .isInstanceOf(IOException.class)
        .hasMessage("failure 8");
  }

  @Test
  void anAsynchronousCallIsRetriedHoweverItFails() {
    CompletableFuture<String> result =
        Retry.of(FIVE)
            .callAsync(
                () ->
                    switch (attempts.incrementAndGet()) {
                      case 1 -> throw new IllegalStateException("at once");
                      case 2 ->
                          CompletableFuture.supplyAsync(
                              () -> {
                                throw new IllegalStateException("later");
                              });
                      default -> CompletableFuture.completedStage("done");
                    });
    assertThat(result.join()).isEqualTo("done");
    assertThat(attempts).hasValue(3);
  }

  @Test
  void businessFailuresAreNeverRetriedAndThePredicateNarrowsTheRest() {
    assertThat(failure(Retry.builder(FIVE).when(error -> true).build(), new Rejected("no")))
        .isInstanceOf(Rejected.class);
    assertThat(failure(Retry.of(FIVE), new CompletionException(new Rejected("no"))))
        .isInstanceOf(CompletionException.class)
        .hasCauseInstanceOf(Rejected.class);
    assertThat(
            failure(
                Retry.builder(FIVE).when(IOException.class::isInstance).build(),
                new SQLException("no")))
        .isInstanceOf(SQLException.class);
    assertThat(attempts).hasValue(3);
  }

  @Test
  void aPredicateThatThrowsEndsTheCall() {
    assertThat(
            failure(
                Retry.builder(FIVE).when(error -> error.getMessage().isEmpty()).build(),
                new IOException()))
        .isInstanceOf(NullPointerException.class);
  }

  @Test
  void theOtherSideMaySetTheWait() {
    failure(Retry.of(RetryPolicy.fixed(AGES).maxAttempts(3)), new RetryLater(MOMENT, "busy"));
    assertThat(attempts).hasValue(3);
  }

  @Test
  void anInterruptEndsTheWaitAndACancelReachesTheAttempt() {
    Thread.currentThread().interrupt();
    assertThat(failure(Retry.of(RetryPolicy.fixed(AGES)), new IOException()))
        .isInstanceOf(InterruptedException.class);
    CompletableFuture<String> attempt = new CompletableFuture<>();
    Retry.of(FIVE).callAsync(() -> attempt).cancel(true);
    assertThat(attempt).isCancelled();
  }

  @Test
  void aHedgeOvertakesAHungAttemptWhichIsInterrupted() throws Exception {
    CompletableFuture<Exception> loser = new CompletableFuture<>();
    String answer =
        Retry.builder(RetryPolicy.never())
            .hedge(MOMENT, 1)
            .build()
            .call(
                () -> {
                  if (attempts.incrementAndGet() == 1) {
                    loser.complete(
                        catchThrowableOfType(Exception.class, new CountDownLatch(1)::await));
                    return "slow";
                  }
                  return "fast";
                });
    assertThat(answer).isEqualTo("fast");
    assertThat(loser.join()).isInstanceOf(InterruptedException.class);
  }

  @Test
  void aFailedHedgeLeavesTheFirstAttemptToSucceed() throws Exception {
    BlockingQueue<CompletableFuture<String>> started = new LinkedBlockingQueue<>();
    CompletableFuture<String> result =
        Retry.builder(RetryPolicy.never())
            .hedge(MOMENT, 1)
            .build()
            .callAsync(
                () -> {
                  CompletableFuture<String> attempt = new CompletableFuture<>();
                  started.add(attempt);
                  return attempt;
                });
    CompletableFuture<String> first = started.take();
    started.take().completeExceptionally(new IOException());
    first.complete("first");
    assertThat(result.join()).isEqualTo("first");
  }

  @Test
  void aBudgetKeepsAStormToItsShare() {
    Retry retry = Retry.builder(FIVE).budget(0.25, 4).build();
    for (int i = 0; i < 101; i++) {
      assertThat(failure(retry, new IOException())).isInstanceOf(IOException.class);
    }
    assertThat(attempts).hasValue(101 + 4 + 25);
  }

  @Test
  void aBreakerOpensOnFailuresAndNotOnRejections() {
    Retry retry = Retry.builder(FIVE).breaker(1, 3, AGES).build();
    for (int i = 0; i < 10; i++) {
      assertThat(failure(retry, new Rejected("no"))).isInstanceOf(Rejected.class);
    }
    assertThat(failure(retry, new IOException()))
        .isInstanceOf(BreakerOpenException.class)
        .hasCauseInstanceOf(IOException.class);
    assertThat(failure(retry, new IOException())).isInstanceOf(BreakerOpenException.class);
    assertThat(attempts).hasValue(13);
  }

  @Test
  void aBreakerClosesAgainAfterAProbe() throws Exception {
    Retry retry = Retry.builder(RetryPolicy.never()).breaker(1, 1, MOMENT).build();
    failure(retry, new IOException());
    await().ignoreException(BreakerOpenException.class).until(() -> retry.call(() -> true));
    assertThat(retry.call(() -> "closed")).isEqualTo("closed");
  }

  @Test
  void anOptionThatMakesNoSenseIsRefused() {
    Retry.Builder builder = Retry.builder(FIVE);
    assertThatThrownBy(() -> builder.hedge(Duration.ZERO, 1)).hasMessageContaining("hedge takes");
    assertThatThrownBy(() -> builder.budget(Double.NaN, 1)).hasMessageContaining("a budget takes");
    assertThatThrownBy(() -> builder.breaker(50, 10, AGES)).hasMessageContaining("a breaker takes");
  }

  @Test
  void aFailureThatCameThroughAFutureIsJudgedByItsCause() {
    assertThat(failure(Retry.of(FIVE), new ExecutionException(new Rejected("no"))))
        .isInstanceOf(ExecutionException.class);
    assertThat(attempts).hasValue(1);
    failure(
        Retry.builder(FIVE).when(IOException.class::isInstance).build(),
        new ExecutionException(new RetryLater(MOMENT, "busy")));
    assertThat(attempts).hasValue(6);
  }

  @Test
  void aHedgeThatTheExecutorRefusesIsSkipped() {
    CompletableFuture<String> slow = new CompletableFuture<>();
    Retry retry =
        Retry.builder(FIVE)
            .hedge(MOMENT, 1)
            .executor(
                task -> {
                  CompletableFuture.delayedExecutor(1, MILLISECONDS)
                      .execute(() -> slow.complete("first"));
                  throw new RejectedExecutionException();
                })
            .build();
    assertThat(retry.callAsync(() -> slow).join()).isEqualTo("first");
  }

  @Test
  void noHedgeStartsPastTheLimitOnTime() {
    Retry.builder(FIVE.maxElapsed(MOMENT))
        .hedge(Duration.ofMillis(2), 3)
        .executor(Runnable::run)
        .build()
        .callAsync(
            () -> {
              attempts.incrementAndGet();
              // One thread runs all timers in order, so a hedge would start before this answer.
              return CompletableFuture.supplyAsync(
                  () -> 0, CompletableFuture.delayedExecutor(3, MILLISECONDS, Runnable::run));
            })
        .join();
    assertThat(attempts).hasValue(1);
  }
}
