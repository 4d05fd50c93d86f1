package io.entente.cache;

import io.entente.protocol.internal.Text;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs a trouble that every read may meet, at most once in ten seconds. */
final class ThrottledWarnings {
  private static final Logger LOG = LoggerFactory.getLogger(Cache.class);
  private static final long GAP_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final String cache;
  private final String trouble;
  private final AtomicLong nextNanos = new AtomicLong(System.nanoTime());

  ThrottledWarnings(String cache, String trouble) {
    this.cache = cache;
    this.trouble = trouble;
  }

  void report(String cause) {
    long next = nextNanos.get();
    long now = System.nanoTime();
    if (now - next >= 0 && nextNanos.compareAndSet(next, now + GAP_NANOS)) {
      LOG.warn("cache {}: {}: {}", Text.quote(cache), trouble, Text.printable(cause));
    }
  }
}
