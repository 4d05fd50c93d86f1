package io.entente.coordinator.internal.api.query;

import io.entente.protocol.internal.Durations;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import org.jspecify.annotations.Nullable;

/** The epoch milliseconds from {@code sinceMs}, and below {@code untilMs}. */
public record TimeRange(long sinceMs, long untilMs) {
  /** The year 9999, which is far enough off and still fits as microseconds. */
  private static final long NEVER_MS = 253_370_764_800_000L;

  public static final TimeRange ALWAYS = new TimeRange(0, NEVER_MS);

  /** Reads each end as a duration back from now, or an ISO 8601 time. Null leaves it open. */
  public static TimeRange parse(@Nullable String since, @Nullable String until, Instant now) {
    TimeRange period =
        new TimeRange(
            since == null ? 0 : millis("since", since, now),
            until == null ? NEVER_MS : millis("until", until, now));
    if (period.untilMs < period.sinceMs) {
      throw RefusedException.invalid("until is before since");
    }
    return period;
  }

  private static long millis(String name, String text, Instant now) {
    try {
      Instant time = text.contains(":") ? Instant.parse(text) : now.minus(Durations.parse(text));
      return Math.max(0, Math.min(time.toEpochMilli(), NEVER_MS));
    } catch (DateTimeParseException | RefusedException | ArithmeticException e) {
      throw RefusedException.invalid(
          name
              + " "
              + Text.quote(text)
              + " is neither a duration like 1h nor a time like 2030-01-31T12:00:00Z");
    }
  }
}
