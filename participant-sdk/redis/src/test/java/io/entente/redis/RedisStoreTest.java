package io.entente.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.plan.Phase;
import io.entente.redis.internal.RedisRows;
import io.entente.sdk.Entente;
import io.entente.sdk.Outcome;
import io.entente.sdk.Rejected;
import io.entente.sdk.Resource;
import io.entente.sdk.idempotence.Idempotence;
import io.entente.sdk.internal.barrier.BarrierStore;
import io.entente.storetest.internal.BarrierDriver;
import io.entente.support.SharedRedis;
import io.entente.testkit.TestCoordinator;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.UnifiedJedis;

/** What is particular to Redis. */
class RedisStoreTest {
  private static final Resource<Order, Long> STOCK = Resource.of("stock", Order.class, Long.class);

  private static final Resource<String, Long> LOOSE =
      Resource.of("loose", String.class, Long.class);
  private static final Resource<String, Long> PRINT =
      Resource.of("print", String.class, Long.class);

  record Order(String sku, long count) {}

  private static void serveStock(Entente entente, UnifiedJedis redis) {
    RedisBarrier.of(redis)
        .serveTcc(
            entente,
            STOCK,
            order -> {
              if (order.count < 1) {
                throw new Rejected("nothing is ordered");
              }
              return ScriptInput.keys("stock:{" + order.sku + "}", "sold:{" + order.sku + "}")
                  .arguments(order.count);
            },
            "local left = redis.call('DECRBY', KEYS[1], ARGV[1]) if left < 0 then return"
                + " reject('sold out') end return left",
            "redis.call('INCRBY', KEYS[2], ARGV[1]) -- a comment at the end",
            "redis.call('INCRBY', KEYS[1], ARGV[1])");
  }

  private static Entente client(TestCoordinator coordinator) {
    return Entente.builder(coordinator.address(), "shop")
        .phaseTwoWait(Duration.ofMinutes(1))
        .connect();
  }

  @Test
  void scriptsServeATransactionAcrossTheNodesOfACluster() throws Exception {
    try (RedisFixture fixture = new RedisFixture(true);
        TestCoordinator coordinator = TestCoordinator.start();
        Entente entente = client(coordinator)) {
      serveStock(entente, fixture.redis);
      fixture.redis.set("stock:{a}", "1000000000000005");
      fixture.redis.set("stock:{b}", "3"); // Its slot is on the other node.
      Outcome sold =
          entente
              .tcc("x")
              .branch("a", STOCK, new Order("a", 2))
              .branch("b", STOCK, new Order("b", 2))
              .run();
      assertThat(((Outcome.Committed) sold).result("a", STOCK)).isEqualTo(1_000_000_000_000_003L);
      assertThat(
              entente
                  .tcc("y")
                  .branch("a", STOCK, new Order("a", 2))
                  .branch("b", STOCK, new Order("b", 2))
                  .after("a")
                  .run())
          .hasToString("y rolled back: branch \"b\": rejected: sold out");
      assertThat(entente.tcc("z").branch("a", STOCK, new Order("a", 0)).run())
          .hasToString("z rolled back: branch \"a\": rejected: nothing is ordered");
      RedisBarrier.of(fixture.redis)
          .serveStep(
              entente,
              LOOSE,
              keys -> ScriptInput.keys(keys.split(",")[0], keys.split(",")[1]),
              "return 1",
              "return 1");
      assertThat(entente.saga("one").step("a", LOOSE, "a").run().toString())
          .startsWith("one rolled back: ")
          .contains("not valid");
      assertThat(entente.saga("two").step("a", LOOSE, "a,b").run().toString())
          .startsWith("two rolled back: ")
          .contains("different slots");
      RedisBarrier.of(fixture.redis)
          .serveAction(entente, PRINT, none -> ScriptInput.keys("k"), "return numbers.invoice");
      entente.sequences().gapless("invoice", (1L << 60) + 1);
      assertThat(
              ((Outcome.Committed)
                      entente.saga("n").afterCommit("a", PRINT, "").number("invoice").run())
                  .result("a", PRINT))
          .isEqualTo((1L << 60) + 1);
      assertThat(
              Stream.of("stock:{a}", "sold:{a}", "stock:{b}", "sold:{b}").map(fixture.redis::get))
          .containsExactly("1000000000000003", "2", "1", "2");
      assertThatThrownBy(
              () ->
                  RedisBarrier.of(fixture.redis)
                      .serveAction(entente, STOCK, order -> ScriptInput.keys("k"), "local a\nif"))
          .hasMessageContaining("Error compiling");
    }
  }

  @Test
  void aScriptThatRejectsLeavesEveryKindOfKeyAsItWas() throws Exception {
    try (RedisFixture fixture = new RedisFixture(false)) {
      UnifiedJedis redis = fixture.redis;
      redis.hset("hash", Map.of("a", "1"));
      redis.zadd("scores", 1, "m");
      redis.expire("hash", 1000);
      redis.expire("scores", 1000);
      BarrierStore store = fixture.open();
      String writes =
          "redis.call('hincrby', KEYS[1], 'a', 5) redis.call('HDEL', KEYS[1], 'a')"
              + " redis.call('HSET', KEYS[1], 'b', 2, 'c', 3) redis.call('RENAME', KEYS[2],"
              + " KEYS[3]) redis.call('DEL', KEYS[1]) ";
      int began = 0;
      for (String end :
          List.of(
              "return reject('no')",
              "redis.call('INCR', KEYS[3])",
              "redis.call('SET', 'undeclared', KEYS[1])",
              "return redis.error_reply('no')")) {
        Answer answer =
            store.run(
                BarrierDriver.invocation(++began, "x", Phase.TRY),
                false,
                (local, none) -> {
                  ((RedisRows.Turn) local)
                      .run(writes + end, List.of("hash", "scores", "new"), List.of());
                  return Answer.done(null);
                });
        assertThat(answer.verdict())
            .as(end)
            .isEqualTo(began == 1 ? Answer.Verdict.REJECTED : Answer.Verdict.FAILED);
        assertThat(redis.hgetAll("hash")).isEqualTo(Map.of("a", "1"));
        assertThat(redis.zscore("scores", "m")).isEqualTo(1);
        assertThat(redis.exists("new", "undeclared")).isZero();
        assertThat(List.of(redis.ttl("hash"), redis.ttl("scores"))).allMatch(ttl -> ttl > 0);
      }
    }
  }

  @Test
  void aResourceOnOneStoreRefusesAnInstanceOnAnother() throws Exception {
    try (RedisFixture one = new RedisFixture(false);
        RedisFixture other = new RedisFixture(true);
        TestCoordinator coordinator = TestCoordinator.start()) {
      serveStock(coordinator.connect("a"), one.redis);
      assertThatThrownBy(() -> serveStock(coordinator.connect("b"), other.redis))
          .hasMessageContaining("must share one database");
    }
  }

  @Test
  void aWriteThatItsUserCouldNotUndoIsNotMade() throws Exception {
    try (RedisFixture fixture = new RedisFixture(false)) {
      fixture.write(null, "there before");
      fixture.server.onEachNode(
          node -> node.aclSetUser(SharedRedis.USER, "-@dangerous", "+info", "+config|get"));
      assertThat(
              fixture
                  .call(
                      fixture.open(),
                      BarrierDriver.invocation(1, "x", Phase.TRY),
                      false,
                      BarrierDriver.Then.REJECT,
                      "")
                  .detail())
          .contains("may not run RESTORE");
      assertThat(fixture.effects()).containsExactly("there before");
    }
  }

  @Test
  void aRedisWriteThatIsSentTwiceStillSaysThatItWon() throws Exception {
    try (RedisFixture fixture = new RedisFixture(false)) {
      UnifiedJedis resending = fixture.resending();
      try (resending;
          Idempotence keys = Idempotence.open(RedisIdempotence.of(resending))) {
        assertThat(
                List.of(
                    keys.saveIfAbsent("k"),
                    keys.saveIfAbsent("k"),
                    keys.checkAndSetStatus("k", "saved", "paid"),
                    keys.checkAndSetStatus("k", "saved", "paid")))
            .containsExactly(true, false, true, false);
      }
    }
  }
}
