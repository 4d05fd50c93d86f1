package io.entente.coordinator.internal.features.rules;

import io.entente.coordinator.internal.document.FieldChecks;
import io.entente.coordinator.internal.transaction.engine.Timers;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.message.Response;
import java.util.Comparator;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** What one limit, or one label value under it, has let in, and who waits for more. */
public final class LimitMeter {
  /** The key that it is kept under. */
  final LimitRule.Scope scope;

  /** In the order of arrival, so one who comes over from another meter loses no place. */
  final NavigableSet<WaitingWork> line =
      new TreeSet<>(Comparator.comparingLong(each -> each.number));

  LimitRule limit;
  boolean kept;
  int busy;
  Timers.@Nullable Timer wakeUp;
  private double tokens;
  private long filledAt;

  LimitMeter(LimitRule.Scope scope, LimitRule limit, long now) {
    this.scope = scope;
    this.limit = limit;
    tokens = limit.burst();
    filledAt = now;
  }

  /** What it has let in still counts. A new bound on the rate starts with its burst. */
  void follow(LimitRule next, long now) {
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
    return tokens >= more ? 0 : (long) Math.ceil((more - tokens) * 1000 / limit.perSecond());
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

  public Response.Refusal refusal() {
    return new Response.Refusal(
        ErrorCode.LIMITED,
        "the rules limit "
            + scope
            + " to "
            + (isFull() || limit.perSecond() == 0
                ? limit.concurrent() + " at a time"
                : FieldChecks.plain(limit.perSecond()) + " a second"));
  }
}
