package io.entente.redis.internal;

import io.entente.sdk.DataLoss;
import io.entente.sdk.idempotence.IdempotenceStore;
import io.entente.sdk.internal.idempotence.IdempotenceRecords;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.params.SetParams;

/**
 * Idempotence records as strings: "= WRITER STATUS", or "STATUS REQUEST HOLDER" and then a lease or
 * a result.
 */
public final class RedisRecords implements IdempotenceStore, IdempotenceRecords {
  private static final String PREFIX = "entente:idempotence:";

  private final LuaScript swap = new LuaScript(LuaScript.resource("swap.lua"));
  private final LuaScript runs = new LuaScript(LuaScript.resource("runs.lua"));
  private final UnifiedJedis redis;
  private final Set<DataLoss> accepted;

  public RedisRecords(UnifiedJedis redis, Set<DataLoss> accepted) {
    this.accepted = Set.copyOf(accepted);
    this.redis = redis;
  }

  @Override
  public void open() {
    RedisDurabilityCheck.run(redis, PREFIX, accepted);
  }

  @Override
  public boolean insert(String key, String status, long keepMs) {
    String value = signed(status);
    String before = redis.setGet(PREFIX + key, value, SetParams.setParams().nx().px(keepMs));
    return before == null || before.equals(value);
  }

  @Override
  public boolean swap(String key, String expected, String next, long keepMs) {
    return isOne(
        swap.run(
            redis, List.of(PREFIX + key), List.of(expected, signed(next), Long.toString(keepMs))));
  }

  /**
   * A cluster client sends a command again if its reply is lost, and the copy must know its own
   * write.
   */
  private static String signed(String status) {
    return "= " + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong()) + " " + status;
  }

  @Override
  public @Nullable Entry read(String key) {
    if (!(runs.run(redis, List.of(PREFIX + key), List.of("read")) instanceof List<?> found)) {
      return null;
    }
    String value = (String) found.get(0);
    if (value.startsWith("= ")) {
      return new Entry(value.split(" ", 3)[2], "", "", false, "");
    } else if (!value.startsWith("@")) {
      throw new IllegalStateException("the record has a format that this release does not know");
    }
    String[] parts = value.split(" ", 4);
    return new Entry(
        parts[0], parts[1], parts[2], isOne(found.get(1)), parts[0].equals(DONE) ? parts[3] : "");
  }

  @Override
  public boolean delete(String key) {
    return redis.del(PREFIX + key) == 1;
  }

  @Override
  public boolean claim(Claim claim) {
    return run("claim", claim, "");
  }

  @Override
  public boolean takeOver(Claim claim, String from) {
    return run("takeOver", claim, from);
  }

  @Override
  public void renew(Claim claim) {
    run("renew", claim, "");
  }

  @Override
  public void release(Claim claim) {
    run("release", claim, "");
  }

  @Override
  public boolean finish(Claim claim, String result) {
    return run("finish", claim, result);
  }

  @Override
  public boolean hasTransactions() {
    return false;
  }

  @Override
  public boolean transact(Claim claim, Work work) {
    throw new UnsupportedOperationException("Redis has no transaction to share");
  }

  private boolean run(String operation, Claim claim, String extra) {
    return isOne(
        runs.run(
            redis,
            List.of(PREFIX + claim.key()),
            List.of(
                operation,
                claim.request(),
                claim.holder(),
                Long.toString(claim.leaseMs()),
                Long.toString(claim.keepMs()),
                extra)));
  }

  private static boolean isOne(@Nullable Object reply) {
    return reply instanceof Long number && number == 1;
  }
}
