package io.entente.coordinator.internal.features.jobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.protocol.internal.RefusedException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TimetableTest {
  private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");

  private static String following(String line, ZoneId zone, String after, int count) {
    Timetable times = new CronTimetable(line, zone);
    return LongStream.iterate(OffsetDateTime.parse(after).toInstant().toEpochMilli(), times::next)
        .skip(1)
        .limit(count)
        .mapToObj(
            time ->
                DateTimeFormatter.ofPattern("MM-dd'T'HH:mm:ssx")
                    .format(Instant.ofEpochMilli(time).atZone(zone)))
        .collect(Collectors.joining(" "));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          30 2 * * *        | 2027-03-27T00:00+01:00 | 03-27T02:30:00+01 03-28T03:00:00+02 03-29T02:30:00+02
          0,30 2,3 * * *    | 2027-03-28T00:00+01:00 | 03-28T03:00:00+02 03-28T03:30:00+02 03-29T02:00:00+02
          30 2 * * *        | 2027-10-30T12:00+02:00 | 10-31T02:30:00+02 11-01T02:30:00+01
          30 2 * * *        | 2027-10-31T02:10+01:00 | 11-01T02:30:00+01
          30 * * * *        | 2027-03-28T01:00+01:00 | 03-28T01:30:00+01 03-28T03:30:00+02
          0 * * * *         | 2027-10-31T01:30+02:00 | 10-31T02:00:00+02 10-31T02:00:00+01 10-31T03:00:00+01
          0 9 * * mon-fri   | 2027-01-01T10:00+01:00 | 01-04T09:00:00+01 01-05T09:00:00+01
          0 0 * * 0         | 2027-01-01T10:00+01:00 | 01-03T00:00:00+01 01-10T00:00:00+01
          0 0 * * 7         | 2027-01-01T10:00+01:00 | 01-03T00:00:00+01 01-10T00:00:00+01
          0 0 * * sun-mon   | 2027-01-01T10:00+01:00 | 01-03T00:00:00+01 01-04T00:00:00+01 01-10T00:00:00+01
          0 0 * * SAT-SUN   | 2027-01-01T10:00+01:00 | 01-02T00:00:00+01 01-03T00:00:00+01 01-09T00:00:00+01
          0 0 0 ? * SUN-MON | 2027-01-01T10:00+01:00 | 01-03T00:00:00+01 01-04T00:00:00+01 01-10T00:00:00+01
          0 0 0 LW * ?      | 2027-01-01T10:00+01:00 | 01-29T00:00:00+01 02-26T00:00:00+01
          0 0 31 * *        | 2027-01-31T10:00+01:00 | 03-31T00:00:00+02 05-31T00:00:00+02
          0 0 29 2 *        | 2027-01-01T10:00+01:00 | 02-29T00:00:00+01
          0 0 23 L * ?      | 2027-02-01T10:00+01:00 | 02-28T23:00:00+01 03-31T23:00:00+02
          */20  * * * * *   | 2027-01-01T10:00:39.999+01:00 | 01-01T10:00:40+01 01-01T10:01:00+01
          0/20 * * * * ?    | 2027-01-01T10:00:40+01:00 | 01-01T10:01:00+01
          @daily            | 2027-01-01T10:00+01:00 | 01-02T00:00:00+01
          """)
  void aLineIsDueAt(String line, String after, String expected) {
    assertThat(following(line, BERLIN, after, expected.split(" ").length)).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"Europe/Berlin", "America/Santiago", "Australia/Lord_Howe", "Asia/Kolkata"})
  void aDailyLineHasOneTimeOnEachDayOfAYear(String name) {
    ZoneId zone = ZoneId.of(name);
    LocalDate first = LocalDate.of(2027, 1, 1);
    for (String line : List.of("0 0 * * *", "15 2 * * *", "45 1 * * *", "30 23 * * *")) {
      Timetable times = new CronTimetable(line, zone);
      assertThat(
              LongStream.iterate(
                      first.atStartOfDay(zone).toInstant().toEpochMilli() - 1, times::next)
                  .skip(1)
                  .limit(365)
                  .mapToObj(time -> LocalDate.ofInstant(Instant.ofEpochMilli(time), zone)))
          .as(line)
          .containsExactlyElementsOf(first.datesUntil(first.plusYears(1)).toList());
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "* * * *",
        "61 * * * *",
        "0 0 30 2 *",
        "*/0 * * * *",
        "0 0 * * FUNDAY",
        "@reboot",
        "@x",
        "0 0 0 30W * ?",
        "0 0 0 15,L * ?",
        "0 0 0 25-5 * ?",
        "0 0 0 1 NOV-FEB ?",
        "0 0 13 * FRI",
        "0 0 0 * * * 2030"
      })
  void aWrongLineIsRefused(String line) {
    assertThatThrownBy(() -> new CronTimetable(line, BERLIN)).isInstanceOf(RefusedException.class);
  }

  @Test
  void catchingUpOnYearsTakesFewSteps() {
    AtomicInteger steps = new AtomicInteger();
    Timetable seconds =
        after -> {
          steps.incrementAndGet();
          return Timetable.every(1000).next(after);
        };
    assertThat(seconds.catchUpFrom(0, 100_000_000_500L, 100)).isEqualTo(99_999_900_000L);
    assertThat(steps).hasValueLessThan(5000);
    assertThat(seconds.catchUpFrom(500, 100_999, 100)).isEqualTo(500);
  }
}
