package io.entente.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RetryPolicyTest {
  private static Duration ms(long millis) {
    return Duration.ofMillis(millis);
  }

  /** The first waits, with attempts that take no time. */
  private static List<Long> waits(RetryPolicy policy, int most) {
    List<Long> waits = new ArrayList<>();
    Random random = new Random(1);
    long elapsed = 0;
    while (waits.size() < most) {
      Optional<Duration> wait = policy.next(waits.size() + 1, ms(elapsed), Duration.ZERO, random);
      if (wait.isEmpty()) {
        break;
      }
      waits.add(wait.get().toMillis());
      elapsed += wait.get().toMillis();
    }
    return waits;
  }

  @Test
  void eachKindGivesItsWaits() {
    assertThat(waits(RetryPolicy.exponential(ms(100), 1.5, ms(1000)), 8))
        .containsExactly(100L, 150L, 225L, 337L, 506L, 759L, 1000L, 1000L);
    assertThat(waits(RetryPolicy.linear(ms(100), ms(350)), 5))
        .containsExactly(100L, 200L, 300L, 350L, 350L);
    assertThat(waits(RetryPolicy.fixed(ms(70)).maxAttempts(3), 9)).containsExactly(70L, 70L);
    assertThat(waits(RetryPolicy.never(), 9)).isEmpty();
  }

  @Test
  void ofTwoLimitsTheFirstToBeReachedEndsIt() {
    RetryPolicy policy = RetryPolicy.fixed(ms(100)).maxElapsed(ms(450));
    assertThat(waits(policy, 9)).hasSize(4);
    assertThat(waits(policy.maxAttempts(3), 9)).hasSize(2);
    assertThat(waits(policy.maxAttempts(8), 9)).hasSize(4);
  }

  @ParameterizedTest
  @CsvSource({"0.2, 800, 820", "1, 1, 50"})
  void jitterSpreadsOverItsShare(double share, long lowest, long reached) {
    LongSummaryStatistics waits =
        waits(RetryPolicy.fixed(ms(1000)).jitter(share), 500).stream()
            .mapToLong(wait -> wait)
            .summaryStatistics();
    assertThat(waits.getMin()).isBetween(lowest, reached);
    assertThat(waits.getMax()).isBetween(950L, 1000L);
  }

  @Test
  void aWaitThatIsAskedForHoldsUpToTheCap() {
    RetryPolicy policy = RetryPolicy.standard();
    assertThat(policy.next(1, Duration.ZERO, ms(3000), new Random(1))).contains(ms(3000));
    assertThat(policy.next(1, Duration.ZERO, Duration.ofSeconds(Long.MAX_VALUE), new Random(1)))
        .contains(ms(10_000));
  }

  @Test
  void noAttemptOverflowsOrPassesTheCap() {
    Random random = new Random(20);
    for (int round = 0; round < 20_000; round++) {
      long initial = 1 + random.nextLong(1L << random.nextInt(1, 33));
      long cap = initial + random.nextLong(1L << random.nextInt(1, 34));
      RetryPolicy steady =
          random.nextBoolean()
              ? RetryPolicy.linear(ms(initial), ms(cap))
              : RetryPolicy.exponential(ms(initial), random.nextDouble(1, 100), ms(cap));
      int failures = Math.max(1, Integer.MAX_VALUE >> random.nextInt(31));
      String what = steady + " after " + failures;
      Duration wait = steady.next(failures, Duration.ZERO, Duration.ZERO, random).orElseThrow();
      assertThat(wait).as(what).isBetween(ms(initial), ms(cap));
      assertThat(
              steady
                  .next(Math.max(1, failures - 1), Duration.ZERO, Duration.ZERO, random)
                  .orElseThrow())
          .as(what)
          .isLessThanOrEqualTo(wait);
      assertThat(
              steady
                  .jitter(random.nextDouble())
                  .next(failures, Duration.ZERO, Duration.ZERO, random)
                  .orElseThrow())
          .as(what)
          .isBetween(ms(1), wait);
    }
  }

  @Test
  void aPolicyThatMakesNoSenseIsRefusedWithTheReason() {
    RetryPolicy fine = RetryPolicy.standard();
    assertThatThrownBy(() -> RetryPolicy.fixed(Duration.ZERO))
        .hasMessageContaining("the wait must be between");
    assertThatThrownBy(() -> RetryPolicy.linear(ms(2), ms(1)))
        .hasMessageContaining("the longest wait is below");
    assertThatThrownBy(() -> RetryPolicy.exponential(ms(1), 0.5, ms(2)))
        .hasMessageContaining("multiplier");
    assertThatThrownBy(() -> RetryPolicy.exponential(ms(1), Double.NaN, ms(2)))
        .hasMessageContaining("multiplier");
    assertThatThrownBy(() -> fine.jitter(1.1)).hasMessageContaining("jitter");
    assertThatThrownBy(() -> fine.maxAttempts(0)).hasMessageContaining("maxAttempts");
    assertThatThrownBy(() -> fine.maxElapsed(ms(-1))).hasMessageContaining("maxElapsed");
  }
}
