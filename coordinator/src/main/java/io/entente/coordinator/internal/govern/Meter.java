package io.entente.coordinator.internal.govern;

import io.entente.coordinator.internal.document.Fields;
import io.entente.coordinator.internal.engine.Timers;
import io.entente.coordinator.internal.rules.Limit;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.message.Response;
import java.util.Comparator;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** What one limit, or one label value under it, has let in, and who waits for more. */
final class Meter {
  /** The key that it is kept under. */
  final Limit.Scope scope;

  /** In the order of arrival, so one who comes over from another meter loses no place. */
  final NavigableSet<Applicant> line = new TreeSet<>(Comparator.comparingLong(each -> each.number));

  Limit limit;
  boolean kept;
  int busy;
  Timers.@Nullable Timer wakeUp;
  private double tokens;
  private long filledAt;

  Meter(Limit.Scope scope, Limit limit, long now) {
    this.scope = scope;
    this.limit = limit;
    tokens = limit.burst();
    filledAt = now;
  }

  /** What it has let in still counts. A new bound on the rate starts with its burst. */
  void follow(Limit next, long now) {
    fill(now);
    tokens = limit.perSecond() == 0 ? next.burst() : tokens;
    limit = next;
  }

  private void fill(long now) {
    tokens = Math.min(limit.burst(), tokens + (double) (now - filledAt) * limit.perSecond() / 1000);
    filledAt = now;
  }

  /** The time until the rate allows so many more. */
  long msUntil(int more, long now) {
    if (limit.perSecond() == 0) {
      return 0;
    }
    fill(now);
    return (long) Math.ceil(Math.max(0, more - tokens) * 1000 / limit.perSecond());
  }

  boolean isFull() {
    return limit.concurrent() > 0 && busy >= limit.concurrent();
  }

  boolean hasRoom(long now) {
    return !isFull() && msUntil(1, now) == 0;
  }

  /** Counts against the rate what {@link #hasRoom} has just allowed. */
  void charge() {
    tokens -= limit.perSecond() == 0 ? 0 : 1;
  }

  boolean isInUse() {
    return busy > 0 || !line.isEmpty();
  }

  Response.Refusal refusal() {
    return new Response.Refusal(
        ErrorCode.LIMITED,
        "the rules limit "
            + scope
            + " to "
            + (isFull() || limit.perSecond() == 0
                ? limit.concurrent() + " at a time"
                : Fields.plain(limit.perSecond()) + " a second"));
  }
}
