package io.entente.cache;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.exceptions.JedisNoScriptException;

/**
 * The commands on one entry, each atomic and on one key, so that they suit a cluster. An entry is a
 * tag and what follows it, and no bytes stand for no entry. All throw Jedis's exceptions.
 */
final class Entries {
  static final byte VALUE = 'V';
  static final byte ABSENT = 'A';
  static final byte LEASE = 'L';
  static final byte WRITTEN = 'W';

  private final UnifiedJedis redis;
  private final byte[] script;
  private final byte[] hash;

  Entries(UnifiedJedis redis) {
    this.redis = redis;
    try (InputStream in = requireNonNull(Entries.class.getResourceAsStream("entry.lua"))) {
      script = in.readAllBytes();
      hash = text(HexFormat.of().formatHex(MessageDigest.getInstance("SHA-1").digest(script)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  static byte[] none() {
    return new byte[0];
  }

  byte[] get(byte[] key) {
    try {
      byte[] entry = redis.get(key);
      return entry == null ? none() : entry;
    } catch (JedisDataException e) {
      if (String.valueOf(e.getMessage()).startsWith("WRONGTYPE")) {
        return none();
      }
      throw e;
    }
  }

  /** Replaces the entry if it is still the expected one, and says whether it did. */
  boolean swap(byte[] key, byte[] expected, byte[] entry, long lifeMs) {
    return run(key, text("swap"), expected, entry, text(lifeMs));
  }

  /** Replaces the entry unless it is marked, and says whether it did. */
  boolean put(byte[] key, byte[] entry, long lifeMs) {
    return run(key, text("put"), entry, text(lifeMs));
  }

  /** Drops the value or the lease, and adds this transaction to the key's writers. */
  void mark(byte[] key, String xid, long lifeMs) {
    run(key, text("mark"), text(xid), text(lifeMs));
  }

  /** Drops the value, the lease, or this transaction's mark. Other writers' marks stay. */
  void clear(byte[] key, String xid) {
    run(key, text("clear"), text(xid));
  }

  private boolean run(byte[] key, byte[]... arguments) {
    Object reply;
    try {
      reply = redis.evalsha(hash, List.of(key), List.of(arguments));
    } catch (JedisNoScriptException e) {
      reply = redis.eval(script, List.of(key), List.of(arguments));
    }
    return Long.valueOf(1).equals(reply);
  }

  private static byte[] text(Object value) {
    return value.toString().getBytes(UTF_8);
  }
}
