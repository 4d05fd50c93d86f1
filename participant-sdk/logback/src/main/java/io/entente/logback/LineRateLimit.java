package io.entente.logback;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;

/** So many lines in each second, and a tenth of them for any one transaction. */
final class LineRateLimit {
  private static final int SHARES = 10;

  private final int perSecond;
  private final LongSupplier nanoTime;
  private final Map<String, Integer> takenBy = new HashMap<>();
  private int taken;
  private long since;

  LineRateLimit(int perSecond, LongSupplier nanoTime) {
    this.perSecond = perSecond;
    this.nanoTime = nanoTime;
    since = nanoTime.getAsLong();
  }

  synchronized boolean take(String xid) {
    long now = nanoTime.getAsLong();
    if (now - since >= SECONDS.toNanos(1)) {
      since = now;
      taken = 0;
      takenBy.clear();
    }
    if (taken == perSecond || takenBy.getOrDefault(xid, 0) == perSecond / SHARES) {
      return false;
    }
    taken++;
    takenBy.merge(xid, 1, Integer::sum);
    return true;
  }
}
