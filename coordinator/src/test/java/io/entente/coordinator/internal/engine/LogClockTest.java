package io.entente.coordinator.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class LogClockTest {
  private static final long DAY = 86_400_000;
  private static final long START = 1_800_000_000_000L;

  @Test
  void whatWasOpenWhileAClockWasPutRightEndsByTheRightClock() {
    LogClock behind =
        new LogClock(START, List.of(new LogClock.Era(0, 0)), List.of())
            .startedAt(START - 365 * DAY, START * 1000);
    long began = (START + 1000) * 1000;
    LogClock right = behind.startedAt(START + 300_000, began);

    assertThat(right.endOf(began, START + 301_000, START + 8 * DAY)).isEqualTo(START + 301_000);
    assertThat(right.endOf(began, START - 365 * DAY + 2000, START + 8 * DAY))
        .isEqualTo(START + 2000);
  }
}
