package io.entente.cache;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import redis.clients.jedis.AbstractPipeline;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Response;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.exceptions.JedisNoScriptException;

/**
 * The commands on one entry, each atomic and on one key, so that they suit a cluster. An entry is a
 * tag and what follows it, and no bytes stand for no entry. All throw Jedis's exceptions.
 */
final class EntryCommands {
  static final byte VALUE = 'V';
  static final byte ABSENT = 'A';
  static final byte LEASE = 'L';
  static final byte WRITTEN = 'W';

  /** In Redis, this and the server's replication id stand before every entry but a mark. */
  private static final byte STAMP = 'R';

  private static final int STAMP_BYTES = 41;
  private static final Long DONE = 1L;

  private final UnifiedJedis redis;
  private final byte[] script;
  private final byte[] hash;

  EntryCommands(UnifiedJedis redis) {
    this.redis = redis;
    try (InputStream in = requireNonNull(EntryCommands.class.getResourceAsStream("entry.lua"))) {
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

  /** Gives no entry for one from before a failover or a restart, since it may be out of date. */
  byte[] get(byte[] key) {
    byte[] stored = (byte[]) evaluate(key, List.of(text("get")));
    return stored.length > 0 && stored[0] == STAMP
        ? Arrays.copyOfRange(stored, STAMP_BYTES, stored.length)
        : stored;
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
  static List<byte[]> mark(String xid, long lifeMs) {
    return List.of(text("mark"), text(xid), text(lifeMs));
  }

  /** Drops the value, the lease, or this transaction's mark. Other writers' marks stay. */
  static List<byte[]> clear(String xid) {
    return List.of(text("clear"), text(xid));
  }

  /** Runs a {@link #mark} or a {@link #clear}. */
  void change(byte[] key, List<byte[]> command) {
    evaluate(key, command);
  }

  /**
   * The same for several keys in one round trip. It throws nothing, and says whether Redis has
   * confirmed them all. It leaves a cluster alone, whose pipeline would hold one node's connection
   * while it waits for another's.
   */
  boolean changeTogether(List<byte[]> keys, List<byte[]> command) {
    try (AbstractPipeline pipeline = redis.pipelined()) {
      if (!(pipeline instanceof Pipeline)) {
        return false;
      }
      List<Response<Object>> replies =
          keys.stream().map(key -> pipeline.evalsha(hash, List.of(key), command)).toList();
      pipeline.sync();
      return replies.stream().allMatch(reply -> DONE.equals(reply.get()));
    } catch (JedisException | IllegalStateException e) {
      return false; // The second is from a client that has no pipelines.
    }
  }

  private boolean run(byte[] key, byte[]... arguments) {
    return DONE.equals(evaluate(key, List.of(arguments)));
  }

  private Object evaluate(byte[] key, List<byte[]> arguments) {
    try {
      return redis.evalsha(hash, List.of(key), arguments);
    } catch (JedisNoScriptException e) {
      return redis.eval(script, List.of(key), arguments);
    }
  }

  private static byte[] text(Object value) {
    return value.toString().getBytes(UTF_8);
  }
}
