package io.entente.coordinator.internal.features.jobs;

import com.cronutils.model.Cron;
import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.field.CronFieldName;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A cron line in a time zone. The library checks the line and finds its local times, and this
 * places them. On six fields the library differs from Spring, so {@link SpringCron} finds those.
 */
final class CronTimetable implements Timetable {
  private static final int MAX_LENGTH = 200;
  private static final Pattern RANGE = Pattern.compile("(\\d+)-(\\d+)");

  private final Function<LocalDateTime, Optional<LocalDateTime>> times;
  private final ZoneRules zone;

  /** A line for every hour follows the time that passes, and any other the clock on the wall. */
  private final boolean hourly;

  /** Refuses a line that is wrong, or that no time meets. */
  CronTimetable(String given, ZoneId zone) {
    this.zone = zone.getRules();
    String line = given.strip().replaceAll("\\s+", " ").replaceAll("(?i)SUN-", "0-");
    int fields = line.split(" ").length;
    if (line.length() > MAX_LENGTH || (fields != 5 && fields != 6 && !line.matches("@\\w+"))) {
      throw RefusedException.invalid(
          "write minute, hour, day of month, month and day of week, as in \"30 2 * * MON-FRI\", or"
              + " seconds before those");
    }
    Cron cron;
    try {
      cron =
          new CronParser(
                  CronDefinitionBuilder.instanceDefinitionFor(
                      fields == 5 ? CronType.UNIX : CronType.SPRING53))
              .parse(line)
              .validate();
      times = fields == 6 ? timesOf(new SpringCron(line)) : timesOf(ExecutionTime.forCron(cron));
    } catch (RuntimeException e) {
      throw RefusedException.invalid(
          Text.printable(Text.cause(e).replaceFirst("^Failed to parse cron expression. ", "")));
    }
    refuseTraps(cron);
    hourly = field(cron, CronFieldName.HOUR).equals("*");
    if (nextLocal(LocalDateTime.of(2000, 1, 1, 0, 0)) == null) {
      throw RefusedException.invalid("it matches no day of any year");
    }
  }

  private static Function<LocalDateTime, Optional<LocalDateTime>> timesOf(SpringCron line) {
    return after -> Optional.ofNullable(line.next(after));
  }

  private static Function<LocalDateTime, Optional<LocalDateTime>> timesOf(ExecutionTime line) {
    return after ->
        line.nextExecution(after.atZone(ZoneOffset.UTC)).map(ZonedDateTime::toLocalDateTime);
  }

  /** The library takes these, and then leaves days out or differs between its dialects. */
  private static void refuseTraps(Cron cron) {
    String days = field(cron, CronFieldName.DAY_OF_MONTH);
    String weekdays = field(cron, CronFieldName.DAY_OF_WEEK);
    if (!days.matches("[*?]") && !weekdays.matches("[*?]")) {
      throw RefusedException.invalid(
          "give days of the month or days of the week, and * for the other");
    } else if (days.matches("(2[89]|3.)W")
        || Stream.of(days, weekdays)
            .anyMatch(each -> each.contains(",") && each.matches(".*[LW#].*"))) {
      throw RefusedException.invalid(
          "L, W and # cannot be in a list, and W takes a day up to 27; LW is the last weekday");
    }
    for (CronFieldName name : cron.retrieveFieldsAsMap().keySet()) {
      Matcher range = RANGE.matcher(field(cron, name));
      while (range.find()) {
        if (Integer.parseInt(range.group(1)) > Integer.parseInt(range.group(2))) {
          throw RefusedException.invalid(
              "the range " + range.group() + " goes backwards; write it as two");
        }
      }
    }
  }

  private static String field(Cron cron, CronFieldName name) {
    return cron.retrieve(name).getExpression().asString();
  }

  @Override
  public long next(long after) {
    Instant from = Instant.ofEpochMilli(after).truncatedTo(ChronoUnit.SECONDS);
    Instant due = hourly ? nextByElapsedTime(from) : nextByWallClock(from);
    return due == null ? NEVER : due.toEpochMilli();
  }

  /** An hour that comes twice has its runs twice, and one that is left out has none. */
  private @Nullable Instant nextByElapsedTime(Instant after) {
    Instant from = after;
    while (true) {
      ZoneOffset offset = zone.getOffset(from.plusSeconds(1));
      LocalDateTime local = nextLocal(LocalDateTime.ofInstant(from, offset));
      ZoneOffsetTransition change = zone.nextTransition(from.plusSeconds(1));
      if (local == null) {
        return null;
      } else if (change == null || local.toInstant(offset).isBefore(change.getInstant())) {
        return local.toInstant(offset);
      }
      from = change.getInstant().minusSeconds(1);
    }
  }

  /** A time that comes twice is due the first time, and one that is left out as the clock jumps. */
  private @Nullable Instant nextByWallClock(Instant after) {
    LocalDateTime from = LocalDateTime.ofInstant(after, zone.getOffset(after));
    ZoneOffsetTransition repeat = zone.getTransition(from);
    if (repeat != null && !after.isBefore(repeat.getInstant())) {
      from = repeat.getDateTimeBefore().minusSeconds(1);
    }
    LocalDateTime local = nextLocal(from);
    if (local == null) {
      return null;
    }
    ZoneOffsetTransition change = zone.getTransition(local);
    if (change == null) {
      return local.toInstant(zone.getOffset(local));
    }
    return change.isGap() ? change.getInstant() : local.toInstant(change.getOffsetBefore());
  }

  /** An exception here would stop the server, so a line that the library fails on is never due. */
  private @Nullable LocalDateTime nextLocal(LocalDateTime after) {
    try {
      return times.apply(after).filter(after::isBefore).orElse(null);
    } catch (RuntimeException e) {
      return null;
    }
  }
}
