package io.entente.undo.internal.record.local;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class PoolDeadlockDetectorTest {
  private long millis;
  private final PoolDeadlockDetector poolDeadlocks =
      new PoolDeadlockDetector(() -> TimeUnit.MILLISECONDS.toNanos(millis));

  /** A pool that opens a connection for one more waiter every 300 ms. */
  private void assertPatienceWhileThePoolGrows(long first, int connections) {
    for (int i = 0; i < connections; i++) {
      millis += 300;
      assertThat(poolDeadlocks.outweighs(first)).isFalse();
      poolDeadlocks.beginLockWait();
    }
  }

  @Test
  void waitersGiveWayOnlyOnceThePoolHasStoppedGrowing() {
    long first = poolDeadlocks.beginLockWait();
    poolDeadlocks.begin();
    assertPatienceWhileThePoolGrows(first, 10);

    millis += 999;
    assertThat(poolDeadlocks.outweighs(first)).isFalse();
    millis += 2;
    assertThat(poolDeadlocks.outweighs(first)).isTrue();
    poolDeadlocks.end();
    assertThat(poolDeadlocks.outweighs(first)).isFalse();
  }

  @Test
  void aWaiterThatTakesAnothersConnectionIsNoGrowth() {
    long first = poolDeadlocks.beginLockWait();
    poolDeadlocks.beginLockWait();
    poolDeadlocks.begin();
    millis += 1001;
    poolDeadlocks.endLockWait();
    long newcomer = poolDeadlocks.beginLockWait();

    assertThat(poolDeadlocks.outweighs(first)).isTrue();
    assertThat(poolDeadlocks.outweighs(newcomer)).isFalse();
  }

  @Test
  void aPoolMayGrowAgainAfterAQuietTime() {
    for (int burst = 0; burst < 2; burst++) {
      long first = poolDeadlocks.beginLockWait();
      poolDeadlocks.begin();
      assertPatienceWhileThePoolGrows(first, 10);
      poolDeadlocks.end();
      for (int i = 0; i <= 10; i++) {
        poolDeadlocks.endLockWait();
      }
    }
  }
}
