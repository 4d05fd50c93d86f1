package io.entente.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;

class FootprintsTest {
  private static boolean isLevel(IntFunction<Footprint> byMinute) {
    Footprints footprints = new Footprints();
    for (int minute = 0; minute <= 60; minute += 10) {
      footprints.add(Duration.ofMinutes(minute), "a", byMinute.apply(minute));
    }
    return footprints.report(Duration.ofHours(1));
  }

  @Test
  void aLogThatFillsAndEmptiesIsLevel() {
    assertThat(isLevel(minute -> new Footprint(400, 30, 100, 10 + minute % 30))).isTrue();
  }

  @Test
  void steadyGrowthOfAnyMeasureIsNotLevel() {
    assertThat(isLevel(minute -> new Footprint(400 + 2 * minute, 30, 100, 10))).isFalse();
    assertThat(isLevel(minute -> new Footprint(400, 30 + minute / 4.0, 100, 10))).isFalse();
    assertThat(isLevel(minute -> new Footprint(400, 30, 100 + minute, 10))).isFalse();
    assertThat(isLevel(minute -> new Footprint(400, 30, 100, 10 + minute / 4.0))).isFalse();
  }
}
