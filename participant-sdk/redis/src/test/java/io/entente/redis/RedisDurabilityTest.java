package io.entente.redis;

import static io.entente.support.Prerequisite.need;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.plan.Phase;
import io.entente.redis.internal.RedisRows;
import io.entente.sdk.DataLoss;
import io.entente.sdk.idempotence.Idempotence;
import io.entente.storetest.internal.BarrierDriver;
import io.entente.support.RedisProcess;
import io.entente.support.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.UnifiedJedis;

/** A Redis that can lose what it confirmed is refused, until that loss is accepted. */
class RedisDurabilityTest {
  private static final String SAFE = "--appendonly yes --appendfsync always";

  @TempDir Path folder;

  private RedisProcess start(String name, String options) throws IOException {
    TestDatabase.url("REDIS");
    return new RedisProcess(folder.resolve(name), "redis-server", options);
  }

  private static void assertRefusedUntilAccepted(UnifiedJedis redis, DataLoss loss, String cause) {
    Set<DataLoss> others = EnumSet.complementOf(EnumSet.of(loss));
    assertThatThrownBy(new RedisRows(redis, Set.of())::open)
        .hasMessageContainingAll(cause, "Set.of(DataLoss." + loss + ")", "RedisBarrier.of");
    assertThatThrownBy(() -> Idempotence.open(RedisIdempotence.of(redis)))
        .hasMessageContaining(cause);
    assertThatThrownBy(new RedisRows(redis, others)::open).hasMessageContaining(cause);

    new RedisRows(redis, Set.of(loss)).open();
    Idempotence.open(RedisIdempotence.of(redis, Set.of(loss))).close();
  }

  @ParameterizedTest
  @CsvSource({
    "'', ON_CRASH, appendonly is no",
    "--appendonly yes, ON_CRASH, appendfsync is everysec",
    SAFE + " --no-appendfsync-on-rewrite yes, ON_CRASH, no-appendfsync-on-rewrite is yes",
    SAFE + " --maxmemory-policy volatile-lru, ON_EVICTION, maxmemory-policy is volatile-lru",
    SAFE + " --rename-command CONFIG hidden, UNKNOWN_SETTINGS, refuses CONFIG GET",
    SAFE + " --user default on nopass ~* +@all -@dangerous, UNKNOWN_SETTINGS, refuses INFO"
  })
  void aSetting(String options, DataLoss loss, String cause) throws IOException {
    try (RedisProcess server = start("only", options);
        UnifiedJedis redis = RedisClient.create("127.0.0.1", server.port)) {
      assertRefusedUntilAccepted(redis, loss, cause);
    }
  }

  @Test
  void aReplica() throws IOException {
    try (RedisProcess primary = start("primary", SAFE);
        RedisProcess replica = start("replica", SAFE);
        UnifiedJedis redis = RedisClient.create("127.0.0.1", primary.port)) {
      new RedisRows(redis, Set.of()).open();
      replica.follow(primary);

      assertRefusedUntilAccepted(redis, DataLoss.ON_FAILOVER, "it has replicas");
    }
  }

  @Test
  void anyOneNodeOfACluster() throws Exception {
    try (RedisFixture fixture = new RedisFixture(true)) {
      fixture.server.onEachNode(
          node -> {
            node.configSet("maxmemory-policy", "allkeys-lru");
            try {
              assertRefusedUntilAccepted(fixture.redis, DataLoss.ON_EVICTION, "allkeys-lru");
            } finally {
              node.configSet("maxmemory-policy", "noeviction");
            }
          });
    }
  }

  @Test
  void theUndoOfARejectedScriptKeepsTheExpiryOfAHashsField() throws Exception {
    String program = System.getenv("TEST_RECENT_REDIS_SERVER");
    need(program != null, "it needs Redis 7.4 or later; bin/test installs it");
    try (RedisProcess server = new RedisProcess(folder, program, SAFE);
        UnifiedJedis redis = RedisClient.create("127.0.0.1", server.port)) {
      long ends = System.currentTimeMillis() + Duration.ofDays(1).toMillis();
      RedisRows store = new RedisRows(redis, Set.of());
      store.open();
      int began = 0;
      for (String write :
          List.of(
              "'HSET', KEYS[1], 'held', 2, 'plain', 2",
              "'HINCRBY', KEYS[1], 'held', 1",
              "'HDEL', KEYS[1], 'held', 'plain'",
              "'HPERSIST', KEYS[1], 'FIELDS', 1, 'held'",
              "'DEL', KEYS[1]")) {
        redis.hset("seats", Map.of("held", "1", "plain", "1"));
        redis.hpexpireAt("seats", ends, "held");

        Answer answer =
            store.run(
                BarrierDriver.invocation(++began, "x", Phase.TRY),
                false,
                (local, none) -> {
                  ((RedisRows.Turn) local)
                      .run(
                          "redis.call(" + write + ") return reject('no')",
                          List.of("seats"),
                          List.of());
                  return Answer.done(null);
                });

        assertThat(answer).as(write).isEqualTo(Answer.rejected("no"));
        assertThat(redis.hgetAll("seats")).isEqualTo(Map.of("held", "1", "plain", "1"));
        assertThat(redis.hpexpireTime("seats", "held", "plain"))
            .as(write)
            .containsExactly(ends, -1L);
      }
    }
  }
}
