package io.entente.coordinator.internal.transaction.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.entente.coordinator.internal.transaction.state.JournalClock;
import java.util.List;
import org.junit.jupiter.api.Test;

class LogClockTest {
  private static final long DAY = 86_400_000;
  private static final long START = 1_800_000_000_000L;

  @Test
  void whatWasOpenWhileAClockWasPutRightEndsByTheRightClock() {
    JournalClock behind =
        new JournalClock(START, List.of(new JournalClock.Era(0, 0)), List.of())
            .startedAt(START - 365 * DAY, START * 1000);
    long began = (START + 1000) * 1000;
    JournalClock right = behind.startedAt(START + 300_000, began);

    assertThat(right.endOf(began, START + 301_000, START + 8 * DAY)).isEqualTo(START + 301_000);
    assertThat(right.endOf(began, START - 365 * DAY + 2000, START + 8 * DAY))
        .isEqualTo(START + 2000);
  }
}
