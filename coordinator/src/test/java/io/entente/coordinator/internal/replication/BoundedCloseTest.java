package io.entente.coordinator.internal.replication;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

class BoundedCloseTest {
  @Test
  void aCloseThatHangsIsInterruptedAndThenLeftBehind() {
    CompletableFuture<Boolean> interrupted = new CompletableFuture<>();
    CompletableFuture<Boolean> released = new CompletableFuture<>();
    BoundedClose.of(
        () -> {
          try {
            new CountDownLatch(1).await();
          } catch (InterruptedException e) {
            interrupted.complete(true);
            released.join();
          }
        },
        50);
    assertThat(interrupted).succeedsWithin(Duration.ofMinutes(1));
    released.complete(true);
  }
}
