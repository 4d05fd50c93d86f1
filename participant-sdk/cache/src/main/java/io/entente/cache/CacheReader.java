package io.entente.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Cache-aside reads. A load starts after its lease was taken and is stored only if that is still
 * there, so no invalidation has come between the two.
 *
 * <p>Readers in one process wait through Redis like any others. One that joined a load in memory
 * could get a value from before a write that has since returned.
 */
final class CacheReader<V> {
  private static final long LONGEST_POLL_MS = 32;

  private final CacheSettings settings;
  private final EntryCommands entries;
  private final RedisBreaker breaker;
  private final EntryCodec<V> codec;

  CacheReader(
      CacheSettings settings, EntryCommands entries, RedisBreaker breaker, EntryCodec<V> codec) {
    this.settings = settings;
    this.entries = entries;
    this.breaker = breaker;
    this.codec = codec;
  }

  /** Up to a tenth less, so that entries which were loaded together do not end together. */
  static long jitteredMs(Duration expiry) {
    long ms = expiry.toMillis();
    return ms - ThreadLocalRandom.current().nextLong(ms / 10 + 1);
  }

  Optional<V> peek(byte[] key) {
    byte[] entry = breaker.attempt(() -> entries.get(key));
    return Optional.ofNullable(entry == null ? null : codec.decode(entry));
  }

  <E extends Exception> Optional<V> read(byte[] key, Cache.Loader<V, E> loader) throws E {
    Wait wait = null;
    while (true) {
      byte[] entry = breaker.attempt(() -> entries.get(key));
      if (entry == null || is(entry, EntryCommands.WRITTEN)) {
        break;
      }
      V value = codec.decode(entry);
      if (value != null || (entry.length == 1 && is(entry, EntryCommands.ABSENT))) {
        return Optional.ofNullable(value);
      }
      if (!is(entry, EntryCommands.LEASE)) {
        byte[] lease = ((char) EntryCommands.LEASE + UUID.randomUUID().toString()).getBytes(UTF_8);
        Boolean taken =
            breaker.attempt(() -> entries.swap(key, entry, lease, settings.lease().toMillis()));
        if (taken == null) {
          break;
        } else if (taken) {
          return Optional.ofNullable(load(key, lease, loader));
        }
      }
      wait = wait == null ? new Wait(settings.lease()) : wait;
      if (!wait.pause()) {
        break;
      }
    }
    return Optional.ofNullable(loader.load());
  }

  private <E extends Exception> @Nullable V load(
      byte[] key, byte[] lease, Cache.Loader<V, E> loader) throws E {
    V value;
    byte[] entry;
    try {
      value = loader.load();
      entry = value == null ? new byte[] {EntryCommands.ABSENT} : codec.encode(value);
    } catch (Throwable e) {
      breaker.attempt(() -> entries.swap(key, lease, EntryCommands.none(), 0));
      throw e;
    }
    long lifeMs = jitteredMs(value == null ? settings.absentExpiry() : settings.expiry());
    breaker.attempt(() -> entries.swap(key, lease, entry, lifeMs));
    return value;
  }

  private static boolean is(byte[] entry, byte tag) {
    return entry.length > 0 && entry[0] == tag;
  }

  /** One reader's wait: long enough for a dead loader's lease, and for its successor's. */
  private static final class Wait {
    private final long endNanos;
    private long pollMs = 1;

    Wait(Duration lease) {
      endNanos = System.nanoTime() + 2 * lease.toNanos();
    }

    /** Says whether to look again. */
    boolean pause() {
      if (System.nanoTime() - endNanos >= 0) {
        return false;
      }
      try {
        Thread.sleep(pollMs);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        return false;
      }
      pollMs = Math.min(2 * pollMs, LONGEST_POLL_MS);
      return true;
    }
  }
}
