package io.entente.undo.internal.record.local;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class PoolDeadlockDetectorTest {
  private long millis;
  private final PoolDeadlockDetector demand =
      new PoolDeadlockDetector(() -> TimeUnit.MILLISECONDS.toNanos(millis));

  /** A pool that opens a connection for one more waiter every 300 ms. */
  private void assertPatienceWhileThePoolGrows(long first, int connections) {
    for (int i = 0; i < connections; i++) {
      millis += 300;
      assertThat(demand.outweighs(first)).isFalse();
      demand.beginLockWait();
    }
  }

  @Test
  void waitersGiveWayOnlyOnceThePoolHasStoppedGrowing() {
    long first = demand.beginLockWait();
    demand.begin();
    assertPatienceWhileThePoolGrows(first, 10);

    millis += 999;
    assertThat(demand.outweighs(first)).isFalse();
    millis += 2;
    assertThat(demand.outweighs(first)).isTrue();
    demand.end();
    assertThat(demand.outweighs(first)).isFalse();
  }

  @Test
  void aWaiterThatTakesAnothersConnectionIsNoGrowth() {
    long first = demand.beginLockWait();
    demand.beginLockWait();
    demand.begin();
    millis += 1001;
    demand.endLockWait();
    long newcomer = demand.beginLockWait();

    assertThat(demand.outweighs(first)).isTrue();
    assertThat(demand.outweighs(newcomer)).isFalse();
  }

  @Test
  void aPoolMayGrowAgainAfterAQuietTime() {
    for (int burst = 0; burst < 2; burst++) {
      long first = demand.beginLockWait();
      demand.begin();
      assertPatienceWhileThePoolGrows(first, 10);
      demand.end();
      for (int i = 0; i <= 10; i++) {
        demand.endLockWait();
      }
    }
  }
}
