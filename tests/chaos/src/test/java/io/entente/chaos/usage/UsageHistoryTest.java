package io.entente.chaos.usage;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;

class UsageHistoryTest {
  private static boolean isLevel(IntFunction<NodeUsage> byMinute) {
    UsageHistory usageHistory = new UsageHistory();
    for (int minute = 0; minute <= 60; minute += 10) {
      usageHistory.add(Duration.ofMinutes(minute), "a", byMinute.apply(minute));
    }
    return usageHistory.report(Duration.ofHours(1));
  }

  @Test
  void aLogThatFillsAndEmptiesIsLevel() {
    assertThat(isLevel(minute -> new NodeUsage(400, 30, 100, 10 + minute % 30))).isTrue();
  }

  @Test
  void steadyGrowthOfAnyMeasureIsNotLevel() {
    assertThat(isLevel(minute -> new NodeUsage(400 + 2 * minute, 30, 100, 10))).isFalse();
    assertThat(isLevel(minute -> new NodeUsage(400, 30 + minute / 4.0, 100, 10))).isFalse();
    assertThat(isLevel(minute -> new NodeUsage(400, 30, 100 + minute, 10))).isFalse();
    assertThat(isLevel(minute -> new NodeUsage(400, 30, 100, 10 + minute / 4.0))).isFalse();
  }
}
