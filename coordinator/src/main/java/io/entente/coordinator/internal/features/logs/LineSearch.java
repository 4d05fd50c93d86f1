package io.entente.coordinator.internal.features.logs;

import io.entente.coordinator.internal.api.query.TimeRange;
import io.entente.coordinator.internal.api.query.TransactionSearch;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.message.LogLine;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Which of the services' log lines to list. A line must meet every condition that is given.
 *
 * @param level the least severe one to give
 * @param after the cursor from the previous page
 */
public record LineSearch(
    @Nullable String xid,
    @Nullable String application,
    LogLine.Level level,
    TimeRange period,
    int limit,
    @Nullable String after) {
  private static final int SCAN_LINES = 20_000;
  private static final Pattern CURSOR = Pattern.compile("(\\d{1,18})-(\\d{1,18})");

  /**
   * One line. Component names, here and below, are the fields of the HTTP API.
   *
   * @param at by the service's clock
   * @param error a stack trace
   */
  public record View(
      Instant at,
      LogLine.Level level,
      String application,
      String instance,
      String xid,
      @Nullable String branch,
      String logger,
      String message,
      @Nullable String error) {}

  /** Lines, newest first. While {@code next} is set there may be more, even after none. */
  public record Page(List<View> lines, @Nullable String next) {}

  public LineSearch {
    TransactionSearch.checkLimit(limit);
  }

  /** Takes null for the lowest. */
  public static LogLine.Level parseLevel(@Nullable String text) {
    try {
      return text == null
          ? LogLine.Level.TRACE
          : LogLine.Level.valueOf(text.toUpperCase(Locale.ROOT));
    } catch (IllegalArgumentException e) {
      throw RefusedException.invalid(
          "level "
              + Text.quote(String.valueOf(text))
              + " is not one of "
              + Arrays.toString(LogLine.Level.values()));
    }
  }

  /** Reads one page, within a budget however many lines there are. */
  public Page run(LineStore store) {
    Listing listing = new Listing();
    store.scanDown(xid, start(), listing::visit);
    return new Page(listing.found, listing.next);
  }

  private LineStore.Place start() {
    LineStore.Place end = new LineStore.Place(period.untilMs(), 0);
    if (after == null) {
      return end;
    }
    Matcher cursor = CURSOR.matcher(after);
    if (!cursor.matches()) {
      throw RefusedException.invalid("after " + Text.quote(after) + " is not a cursor");
    }
    long at = Long.parseLong(cursor.group(1));
    return at < end.at() ? new LineStore.Place(at, Long.parseLong(cursor.group(2))) : end;
  }

  private final class Listing {
    private final List<View> found = new ArrayList<>();
    private int scanned;
    private LineStore.@Nullable Place last;
    private @Nullable String next;

    boolean visit(LineStore.Place place, LineStore.Stored stored) {
      if (place.at() < period.sinceMs()) {
        return false;
      }
      if (last != null && (found.size() == limit || scanned == SCAN_LINES)) {
        next = last.at() + "-" + last.serial();
        return false;
      }
      LogLine line = stored.line();
      if (line.level().compareTo(level) >= 0
          && (application == null || application.equals(stored.service()))) {
        found.add(
            new View(
                Instant.ofEpochMilli(line.at()),
                line.level(),
                stored.service(),
                stored.instance(),
                line.xid(),
                line.branch(),
                line.logger(),
                line.message(),
                line.error()));
      }
      scanned++;
      last = place;
      return true;
    }
  }
}
