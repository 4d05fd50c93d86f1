package io.entente.redis.internal;

import io.entente.protocol.internal.Text;
import io.entente.sdk.DataLoss;
import io.entente.sdk.internal.DurabilityFindings;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.BuilderFactory;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.util.JedisClusterCRC16;

/** Refuses a Redis that can forget what it has confirmed, unless the user has accepted that. */
final class RedisDurabilityCheck {
  private final UnifiedJedis redis;
  private final String ownKey;
  private final DurabilityFindings findings;

  private RedisDurabilityCheck(UnifiedJedis redis, String ownKey, Set<DataLoss> accepted) {
    this.redis = redis;
    this.ownKey = ownKey;
    findings = new DurabilityFindings(accepted);
  }

  /**
   * Checks the server, or each primary of a cluster.
   *
   * @param ownKey a key that the store's user may read
   */
  static void run(UnifiedJedis redis, String ownKey, Set<DataLoss> accepted) {
    RedisDurabilityCheck check = new RedisDurabilityCheck(redis, ownKey, accepted);
    check.readable("INFO or CLUSTER", check::eachPrimary);
    check.findings.refuseUnaccepted("this Redis", "RedisBarrier.of or RedisIdempotence.of", null);
  }

  private void eachPrimary() {
    if (!"1".equals(info(ownKey).get("cluster_enabled"))) {
      primary(ownKey);
      return;
    }
    // Each range is its first slot, its last, its primary's host, port and id, and its replicas.
    Set<String> seen = new HashSet<>();
    for (Object each : (List<?>) send(ownKey, Protocol.Command.CLUSTER, "SLOTS")) {
      List<?> range = (List<?>) each;
      if (seen.add(BuilderFactory.STRING.build(((List<?>) range.get(2)).get(2)))) {
        primary(keyIn((Long) range.get(0)));
      }
    }
  }

  private static String keyIn(long slot) {
    int number = 0;
    while (JedisClusterCRC16.getSlot(Integer.toString(number)) != slot) {
      number++;
    }
    return Integer.toString(number);
  }

  /** Takes what it can from INFO, since hosted servers forbid CONFIG. */
  private void primary(String key) {
    Map<String, String> info = info(key);
    expect(DataLoss.ON_EVICTION, "maxmemory-policy", info.get("maxmemory_policy"), "noeviction");
    String replicas = info.get("connected_slaves");
    if (replicas == null) {
      findings.add(DataLoss.UNKNOWN_SETTINGS, "it does not say whether it has replicas");
    } else if (!replicas.equals("0")) {
      findings.add(
          DataLoss.ON_FAILOVER, "it has replicas, which get each write after it is confirmed");
    }
    if ("0".equals(info.get("aof_enabled"))) {
      findings.add(
          DataLoss.ON_CRASH, "appendonly is no, and should be yes, with appendfsync always");
      return;
    }
    readable(
        "CONFIG GET appendfsync",
        () -> {
          expectConfig(key, "appendfsync", "always");
          expectConfig(key, "no-appendfsync-on-rewrite", "no");
        });
  }

  private void expectConfig(String key, String setting, String safe) {
    Object reply = send(key, Protocol.Command.CONFIG, "GET", setting);
    expect(DataLoss.ON_CRASH, setting, BuilderFactory.STRING_MAP.build(reply).get(setting), safe);
  }

  private void expect(DataLoss loss, String setting, @Nullable String value, String safe) {
    if (value == null) {
      findings.add(DataLoss.UNKNOWN_SETTINGS, "it does not tell its " + setting);
    } else if (!value.equals(safe)) {
      findings.add(loss, setting + " is " + value + ", and should be " + safe);
    }
  }

  private void readable(String commands, Runnable check) {
    try {
      check.run();
    } catch (JedisDataException e) {
      redis.exists(ownKey); // Fails if the cause is more than a ban on those commands.
      findings.add(
          DataLoss.UNKNOWN_SETTINGS,
          "its settings cannot be read, since it refuses " + commands + " (" + Text.cause(e) + ")");
    }
  }

  private Map<String, String> info(String key) {
    Map<String, String> fields = new HashMap<>();
    BuilderFactory.STRING
        .build(send(key, Protocol.Command.INFO))
        .lines()
        .map(line -> line.split(":", 2))
        .filter(parts -> parts.length == 2)
        .forEach(parts -> fields.put(parts[0], parts[1]));
    return fields;
  }

  /** Sends a command that has no key to the node that would have this one. */
  @SuppressWarnings("deprecation") // No other way is in every Jedis that users have.
  private Object send(String key, Protocol.Command command, String... arguments) {
    return redis.sendCommand(key, command, arguments);
  }
}
