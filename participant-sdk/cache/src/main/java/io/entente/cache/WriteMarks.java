package io.entente.cache;

import io.entente.protocol.internal.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import redis.clients.jedis.exceptions.JedisException;

/** A write's two visits to Redis, and what each mode makes of their failure. */
final class WriteMarks {
  private static final long RETRY_MS = 50;
  private static final long GO_ON_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final CacheSettings settings;
  private final CacheKeyNames names;
  private final EntryCommands entries;
  private final RedisBreaker breaker;

  WriteMarks(
      CacheSettings settings, CacheKeyNames names, EntryCommands entries, RedisBreaker breaker) {
    this.settings = settings;
    this.names = names;
    this.entries = entries;
    this.breaker = breaker;
  }

  void mark(String xid, List<String> keys) {
    List<byte[]> mark = EntryCommands.mark(xid, settings.mark().toMillis());
    if (!settings.strict()) {
      attempt(keys, mark);
      return;
    }
    try {
      each(keys, mark);
    } catch (JedisException e) {
      throw new CacheUnavailableException(
          "cache "
              + Text.quote(settings.name())
              + " is strict and cannot mark its keys, so the write has not run: "
              + Text.cause(e),
          e);
    }
  }

  /**
   * Throws Jedis's exception unless Redis has confirmed it for every key. A cluster's dead node
   * must not keep old entries on the others, so this goes on past failures while they are quick.
   * Where they are timeouts, the next attempt has another order.
   */
  void clear(String xid, List<String> keys) {
    List<String> shuffled = new ArrayList<>(keys);
    Collections.shuffle(shuffled);
    List<byte[]> clear = EntryCommands.clear(xid);
    long endNanos = System.nanoTime() + GO_ON_NANOS;
    JedisException failure = null;
    for (int i = 0; i < shuffled.size(); i++) {
      try {
        if (finishesAt(i, shuffled, clear)) {
          return;
        }
      } catch (JedisException e) {
        failure = e;
        if (System.nanoTime() - endNanos >= 0) {
          break;
        }
      }
    }
    if (failure != null) {
      throw failure;
    }
  }

  void clearIfPossible(String xid, List<String> keys) {
    attempt(keys, EntryCommands.clear(xid));
  }

  /**
   * A strict write cannot count on its mark. That may have expired, been evicted or been lost in a
   * restart before the commit, and a reader may then have stored the old value.
   */
  void clearAfterCommit(String xid, List<String> keys) {
    if (!settings.strict()) {
      clearIfPossible(xid, keys);
      return;
    }
    long endNanos = System.nanoTime() + settings.strictWait().toNanos();
    while (true) {
      try {
        clear(xid, keys);
        return;
      } catch (JedisException e) {
        if (System.nanoTime() - endNanos >= 0 || !pause()) {
          throw new InvalidationPendingException(
              xid,
              "write "
                  + Text.quote(xid)
                  + " has committed, but cache "
                  + Text.quote(settings.name())
                  + " may give old values until its message has reached Redis: "
                  + Text.cause(e),
              e);
        }
      }
    }
  }

  private static boolean pause() {
    try {
      Thread.sleep(RETRY_MS);
      return true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  private void attempt(List<String> keys, List<byte[]> command) {
    breaker.attempt(
        () -> {
          each(keys, command);
          return true;
        });
  }

  private void each(List<String> keys, List<byte[]> command) {
    for (int i = 0; i < keys.size(); i++) {
      if (finishesAt(i, keys, command)) {
        return;
      }
    }
  }

  /**
   * Changes one key. The first shows that Redis answers and has the script, so the others are then
   * tried together. Says whether that has worked.
   */
  private boolean finishesAt(int index, List<String> keys, List<byte[]> command) {
    entries.change(names.inRedis(keys.get(index)), command);
    return index == 0
        && keys.size() > 2
        && entries.changeTogether(keys.stream().skip(1).map(names::inRedis).toList(), command);
  }
}
