package io.entente.coordinator.internal.features.jobs;

import io.entente.protocol.internal.Text;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The local times of a line of six fields, as Spring's {@code CronExpression} has them. */
final class SpringCron {
  private static final List<String> MONTHS =
      List.of("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC");
  private static final List<String> WEEKDAYS =
      List.of("MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN");
  private static final int SUNDAY = 7;

  /** The fifth Monday of a February may be so far off. */
  private static final int SEARCHED_YEARS = 40;

  private final BitSet seconds;
  private final BitSet minutes;
  private final BitSet hours;
  private final BitSet months;
  private final Predicate<LocalDate> days;

  /** Throws {@link IllegalArgumentException} for a field that it cannot read. */
  SpringCron(String line) {
    List<String> fields = List.of(line.toUpperCase(Locale.ROOT).replace('?', '*').split(" "));
    seconds = values(fields.get(0), 0, 59);
    minutes = values(fields.get(1), 0, 59);
    hours = values(fields.get(2), 0, 23);
    months = values(numbered(fields.get(4), MONTHS), 1, 12);
    days = daysOfMonth(fields.get(3)).and(daysOfWeek(numbered(fields.get(5), WEEKDAYS)));
  }

  /** Null if there is none. */
  @Nullable LocalDateTime next(LocalDateTime after) {
    LocalDateTime from = after.plusSeconds(1);
    LocalTime earliest = from.toLocalTime();
    LocalDate end = from.toLocalDate().plusYears(SEARCHED_YEARS);
    for (LocalDate day = from.toLocalDate(); day.isBefore(end); day = day.plusDays(1)) {
      LocalTime time =
          months.get(day.getMonthValue()) && days.test(day) ? firstFrom(earliest) : null;
      if (time != null) {
        return day.atTime(time);
      }
      earliest = LocalTime.MIDNIGHT;
    }
    return null;
  }

  private @Nullable LocalTime firstFrom(LocalTime from) {
    for (int hour = hours.nextSetBit(from.getHour());
        hour >= 0;
        hour = hours.nextSetBit(hour + 1)) {
      boolean sameHour = hour == from.getHour();
      for (int minute = minutes.nextSetBit(sameHour ? from.getMinute() : 0);
          minute >= 0;
          minute = minutes.nextSetBit(minute + 1)) {
        int second =
            seconds.nextSetBit(sameHour && minute == from.getMinute() ? from.getSecond() : 0);
        if (second >= 0) {
          return LocalTime.of(hour, minute, second);
        }
      }
    }
    return null;
  }

  private static Predicate<LocalDate> daysOfMonth(String field) {
    if (field.equals("LW")) {
      return day -> day.equals(nearestWeekday(day.withDayOfMonth(day.lengthOfMonth())));
    } else if (field.startsWith("L")) {
      // Counted back from the end of a short month, it falls in the month before.
      int before = field.equals("L") ? 0 : -Integer.parseInt(field.substring(1));
      return day -> day.plusDays(before + 1L).getDayOfMonth() == 1;
    } else if (field.endsWith("W")) {
      int near = Integer.parseInt(field.substring(0, field.length() - 1));
      return day ->
          near <= day.lengthOfMonth() && day.equals(nearestWeekday(day.withDayOfMonth(near)));
    }
    BitSet values = values(field, 1, 31);
    return day -> values.get(day.getDayOfMonth());
  }

  /** It stays within the month. */
  private static LocalDate nearestWeekday(LocalDate day) {
    return switch (day.getDayOfWeek()) {
      case SATURDAY -> day.plusDays(day.getDayOfMonth() == 1 ? 2 : -1);
      case SUNDAY -> day.plusDays(day.getDayOfMonth() == day.lengthOfMonth() ? -2 : 1);
      default -> day;
    };
  }

  private static Predicate<LocalDate> daysOfWeek(String field) {
    int hash = field.indexOf('#');
    if (field.endsWith("L")) {
      return daysOfWeek(field.substring(0, field.length() - 1))
          .and(day -> day.getDayOfMonth() + 7 > day.lengthOfMonth());
    } else if (hash >= 0) {
      int week = Integer.parseInt(field.substring(hash + 1));
      return daysOfWeek(field.substring(0, hash)).and(day -> (day.getDayOfMonth() + 6) / 7 == week);
    }
    // Sunday is 0 at the start of a range, and * starts on Monday.
    BitSet values = values(field.replace(SUNDAY + "-", "0-"), 1, SUNDAY);
    values.set(SUNDAY, values.get(0) || values.get(SUNDAY));
    return day -> values.get(day.getDayOfWeek().getValue());
  }

  private static String numbered(String field, List<String> names) {
    String numbered = field;
    for (int i = 0; i < names.size(); i++) {
      numbered = numbered.replace(names.get(i), Integer.toString(i + 1));
    }
    return numbered;
  }

  private static BitSet values(String field, int first, int last) {
    BitSet values = new BitSet();
    for (String item : field.split(",", -1)) {
      String[] stepped = item.split("/", 2);
      String[] ends = (stepped[0].matches("\\*?") ? first + "-" + last : stepped[0]).split("-", 2);
      int from = Integer.parseInt(ends[0]);
      int to = ends.length > 1 ? Integer.parseInt(ends[1]) : stepped.length > 1 ? last : from;
      int step = stepped.length > 1 ? Integer.parseInt(stepped[1]) : 1;
      if (item.isEmpty() || step < 1 || to > last) {
        throw new IllegalArgumentException("cannot read " + Text.quote(field));
      }
      for (long value = from; value <= to; value += step) {
        values.set((int) value);
      }
    }
    return values;
  }
}
