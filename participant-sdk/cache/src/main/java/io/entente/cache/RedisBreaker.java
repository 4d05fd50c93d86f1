package io.entente.cache;

import io.entente.protocol.internal.Text;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.exceptions.JedisException;

/**
 * Stands before the commands that the cache can do without. Once Redis has not answered, they are
 * skipped for a pause, and then one caller at a time tries, so that only it waits for a timeout.
 */
final class RedisBreaker {
  private final long pauseNanos;
  private final ThrottledWarnings warnings;
  private final AtomicBoolean probing = new AtomicBoolean();
  private volatile boolean down;
  private volatile long failedNanos;

  RedisBreaker(String cache, Duration pause) {
    pauseNanos = pause.toNanos();
    warnings = new ThrottledWarnings(cache, "Redis has failed, so reads go to the database");
  }

  /** Gives the command's reply, or null if it has failed or was skipped. */
  <T> @Nullable T attempt(Supplier<T> command) {
    if (!down) {
      return run(command);
    } else if (System.nanoTime() - failedNanos < pauseNanos
        || !probing.compareAndSet(false, true)) {
      return null;
    }
    try {
      T reply = run(command);
      if (reply != null) {
        down = false;
      }
      return reply;
    } finally {
      probing.set(false);
    }
  }

  private <T> @Nullable T run(Supplier<T> command) {
    try {
      return command.get();
    } catch (JedisException e) {
      // An error that Redis answers with costs no wait, and a full Redis still serves hits.
      if (!(e instanceof JedisDataException)) {
        failedNanos = System.nanoTime();
        down = true;
      }
      warnings.report(Text.cause(e));
      return null;
    }
  }
}
