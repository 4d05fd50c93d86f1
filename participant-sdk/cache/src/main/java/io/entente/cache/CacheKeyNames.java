package io.entente.cache;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.entente.protocol.internal.Text;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;

/** Checks a cache's keys, and gives them their names in Redis. */
final class CacheKeyNames {
  private static final int MAX_BYTES = 512;
  private static final int MAX_IN_A_WRITE = 1000;

  private final byte[] prefix;

  /** No cache's name has a slash, so two caches never share a key. */
  CacheKeyNames(String cache) {
    prefix = ("entente:cache:" + cache + "/").getBytes(UTF_8);
  }

  byte[] inRedis(String key) {
    byte[] own = bytes(key);
    byte[] whole = Arrays.copyOf(prefix, prefix.length + own.length);
    System.arraycopy(own, 0, whole, prefix.length, own.length);
    return whole;
  }

  /** Sorted, so that a write that runs again under its xid has the same plan. */
  static List<String> ofWrite(Collection<String> keys) {
    requireNonNull(keys, "keys").forEach(CacheKeyNames::bytes);
    List<String> distinct = keys.stream().distinct().sorted().toList();
    if (distinct.isEmpty() || distinct.size() > MAX_IN_A_WRITE) {
      throw new IllegalArgumentException(
          "a write has from 1 to " + MAX_IN_A_WRITE + " cache keys, and not " + distinct.size());
    }
    return distinct;
  }

  private static byte[] bytes(String key) {
    byte[] bytes = requireNonNull(key, "key").getBytes(UTF_8);
    if (bytes.length == 0 || bytes.length > MAX_BYTES) {
      throw new IllegalArgumentException(
          "a cache key has from 1 to " + MAX_BYTES + " bytes of UTF-8, and not " + bytes.length);
    }
    // UTF-8 writes half a surrogate pair as a question mark, which would make two keys one.
    if (!new String(bytes, UTF_8).equals(key)) {
      throw new IllegalArgumentException(
          "the cache key " + Text.quote(key) + " has half of a surrogate pair");
    }
    return bytes;
  }
}
