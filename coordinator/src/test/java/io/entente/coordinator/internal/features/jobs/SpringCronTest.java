package io.entente.coordinator.internal.features.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import io.entente.protocol.internal.RefusedException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.scheduling.support.CronExpression;

/** Lines of six fields, against Spring's own. */
class SpringCronTest {
  private static final List<String> WEEKDAYS =
      List.of("sun", "MON", "tue", "WED", "THU", "FRI", "SAT", "SUN");
  private static final List<String> MONTHS =
      List.of(
          "", "JAN", "feb", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC");

  private final Random random = new Random(20);

  @ParameterizedTest
  @ValueSource(
      strings = {
        "0 0 9 * * */2",
        "0 0 9 ? * */3",
        "0 0 9 L-30 * *",
        "0 0 9 L-28 * *",
        "0 0 0 ? * 1#5"
      })
  void aLineIsDueWhenSpringsIs(String line) {
    compare(line, new CronTimetable(line, ZoneOffset.UTC), 60);
  }

  @Test
  void andSoAreRandomOnes() {
    int compared = 0;
    for (int i = 0; i < 3000; i++) {
      boolean byWeek = random.nextBoolean();
      String any = random.nextBoolean() ? "*" : "?";
      String line =
          String.join(
              " ",
              field(0, 59, null),
              field(0, 59, null),
              field(0, 23, null),
              byWeek ? any : days(),
              field(1, 12, MONTHS),
              byWeek ? weekdays() : any);
      Timetable times;
      try {
        times = new CronTimetable(line, ZoneOffset.UTC);
      } catch (RefusedException e) {
        continue;
      }
      compare(line, times, 12);
      compared++;
    }
    assertThat(compared).isGreaterThan(2500);
  }

  private void compare(String line, Timetable times, int count) {
    CronExpression spring = CronExpression.parse(line);
    for (int i = 0; i < count; i++) {
      ZonedDateTime from =
          Instant.ofEpochSecond(random.nextLong(1_800_000_000L, 2_100_000_000L))
              .atZone(ZoneOffset.UTC);
      for (int step = 0; step < 2; step++) {
        ZonedDateTime next = spring.next(from);
        if (line.matches(".*L-(28|29|30) .*") && !next.isAfter(from)) {
          break; // Once it has reached a day in the month before, Spring's stands still.
        }
        assertThat(
                Instant.ofEpochMilli(times.next(from.toInstant().toEpochMilli()))
                    .atZone(ZoneOffset.UTC))
            .as("%s after %s", line, from)
            .isEqualTo(next);
        from = next;
      }
    }
  }

  private String days() {
    return switch (random.nextInt(8)) {
      case 0 -> "L";
      case 1 -> "LW";
      case 2 -> "L-" + random.nextInt(1, 31);
      case 3 -> random.nextInt(1, 28) + "W";
      default -> field(1, 31, null);
    };
  }

  private String weekdays() {
    return switch (random.nextInt(5)) {
      case 0 -> value(random.nextInt(8), WEEKDAYS) + "L";
      case 1 -> value(random.nextInt(8), WEEKDAYS) + "#" + random.nextInt(1, 6);
      default -> field(0, 7, WEEKDAYS);
    };
  }

  private String field(int first, int last, List<String> names) {
    int from = random.nextInt(first, last + 1);
    String start = value(from, names);
    String range = start + "-" + value(random.nextInt(from, last + 1), names);
    String step = "/" + random.nextInt(1, last + 1);
    return switch (random.nextInt(7)) {
      case 0 -> "*";
      case 1 -> "*" + step;
      case 2 -> start + step;
      case 3 -> range;
      case 4 -> range + step;
      case 5 -> start + "," + field(first, last, names);
      default -> start;
    };
  }

  private String value(int value, List<String> names) {
    return names != null && random.nextBoolean() ? names.get(value) : Integer.toString(value);
  }
}
