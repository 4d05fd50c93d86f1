package io.entente.stores;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.mongodb.client.ClientSession;
import com.zaxxer.hikari.HikariConfig;
import io.entente.jdbc.BarrierFixture;
import io.entente.jdbc.JdbcFixture;
import io.entente.jdbc.TestDatabase;
import io.entente.mongo.MongoFixture;
import io.entente.mongo.MongoIdempotence;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.plan.Phase;
import io.entente.redis.RedisBarrier;
import io.entente.redis.RedisFixture;
import io.entente.redis.RedisIdempotence;
import io.entente.redis.ScriptInput;
import io.entente.redis.internal.RedisRows;
import io.entente.sdk.Entente;
import io.entente.sdk.Outcome;
import io.entente.sdk.Rejected;
import io.entente.sdk.Resource;
import io.entente.sdk.idempotence.Idempotence;
import io.entente.sdk.internal.barrier.BarrierStore;
import io.entente.storetest.StoreFixture;
import io.entente.testkit.TestCoordinator;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bson.Document;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import redis.clients.jedis.UnifiedJedis;

/** What is particular to one store. */
class StoreTest {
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
    try (RedisFixture shelf = (RedisFixture) Backend.REDIS_CLUSTER.fresh();
        TestCoordinator coordinator = TestCoordinator.start();
        Entente entente = client(coordinator)) {
      serveStock(entente, shelf.redis);
      shelf.redis.set("stock:{a}", "1000000000000005");
      shelf.redis.set("stock:{b}", "3"); // Its slot is on the other node.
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
      RedisBarrier.of(shelf.redis)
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
      RedisBarrier.of(shelf.redis)
          .serveAction(entente, PRINT, none -> ScriptInput.keys("k"), "return numbers.invoice");
      entente.sequences().gapless("invoice", (1L << 60) + 1);
      assertThat(
              ((Outcome.Committed)
                      entente.saga("n").afterCommit("a", PRINT, "").number("invoice").run())
                  .result("a", PRINT))
          .isEqualTo((1L << 60) + 1);
      assertThat(Stream.of("stock:{a}", "sold:{a}", "stock:{b}", "sold:{b}").map(shelf.redis::get))
          .containsExactly("1000000000000003", "2", "1", "2");
      assertThatThrownBy(
              () ->
                  RedisBarrier.of(shelf.redis)
                      .serveAction(entente, STOCK, order -> ScriptInput.keys("k"), "local a\nif"))
          .hasMessageContaining("Error compiling");
    }
  }

  @Test
  void aScriptThatRejectsLeavesEveryKindOfKeyAsItWas() throws Exception {
    try (RedisFixture shelf = (RedisFixture) Backend.REDIS.fresh()) {
      UnifiedJedis redis = shelf.redis;
      redis.hset("hash", Map.of("a", "1"));
      redis.zadd("scores", 1, "m");
      redis.expire("hash", 1000);
      redis.expire("scores", 1000);
      BarrierStore store = shelf.open();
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
                BarrierFixture.invocation(++began, "x", Phase.TRY),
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
    try (RedisFixture one = (RedisFixture) Backend.REDIS.fresh();
        RedisFixture other = (RedisFixture) Backend.REDIS_CLUSTER.fresh();
        StoreFixture mongo = Backend.MONGODB.fresh();
        StoreFixture anotherMongo = Backend.MONGODB.fresh();
        TestCoordinator coordinator = TestCoordinator.start()) {
      serveStock(coordinator.connect("a"), one.redis);
      assertThatThrownBy(() -> serveStock(coordinator.connect("b"), other.redis))
          .hasMessageContaining("must share one database");
      coordinator.connect("a").outbox("outbox", mongo.barrier());
      assertThatThrownBy(() -> coordinator.connect("b").outbox("outbox", anotherMongo.barrier()))
          .hasMessageContaining("must share one database");
    }
  }

  @Test
  void mongoSpreadsKeysAndRefusesAnotherCountOfCollections() throws Exception {
    try (MongoFixture shelf = (MongoFixture) Backend.MONGODB.fresh();
        Idempotence keys = Idempotence.open(shelf.records())) {
      IntStream.range(0, 40).forEach(i -> keys.saveIfAbsent("k" + i));
      assertThat(
              IntStream.range(0, 2)
                  .mapToLong(
                      i ->
                          shelf
                              .client
                              .getDatabase(shelf.name)
                              .getCollection("entente_idempotence_" + i)
                              .countDocuments()))
          .allMatch(count -> count > 10);
      assertThatThrownBy(() -> Idempotence.open(MongoIdempotence.of(shelf.client, shelf.name)))
          .hasMessageContaining("over 2 collections, and not 1");
    }
  }

  @Test
  void mongoHandlersThatConflictAreRunAgainAndCannotEndTheirTransaction() throws Exception {
    try (MongoFixture shelf = (MongoFixture) Backend.MONGODB.fresh()) {
      BarrierStore store = shelf.open();
      var stock = shelf.client.getDatabase(shelf.name).getCollection("stock");
      stock.insertOne(new Document("sold", 0));
      BarrierFixture.together(
          12,
          i ->
              () ->
                  store.run(
                      BarrierFixture.invocation(1, "x" + i, Phase.TRY),
                      false,
                      (local, none) -> {
                        stock.updateOne(
                            (ClientSession) local,
                            new Document(),
                            Document.parse("{$inc: {sold: 1}}"));
                        assertThatThrownBy(((ClientSession) local)::commitTransaction)
                            .hasMessageContaining("may not call");
                        return Answer.done(Json.NULL);
                      }));
      assertThat(stock.find().first()).containsEntry("sold", 12);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "H2,false,SERIALIZABLE",
    "POSTGRESQL,false,SERIALIZABLE",
    "POSTGRESQL,true,REPEATABLE_READ",
    "MARIADB,false,SERIALIZABLE",
    "MARIADB,true,READ_COMMITTED",
    "MYSQL,false,SERIALIZABLE",
    "MYSQL,true,READ_COMMITTED"
  })
  void jdbcRecordsWorkOnAnyPoolAndNoticeASwallowedRollback(
      TestDatabase database, boolean autoCommit, String isolation) throws Exception {
    HikariConfig config = database.fresh();
    config.setAutoCommit(autoCommit);
    config.setTransactionIsolation("TRANSACTION_" + isolation);
    config.setMaximumPoolSize(autoCommit ? 8 : 1);
    try (JdbcFixture shelf = new JdbcFixture(config);
        Idempotence keys =
            Idempotence.builder(shelf.records()).duplicateWait(Duration.ofMinutes(1)).open()) {
      assertThat(BarrierFixture.together(8, i -> () -> keys.saveIfAbsent("s")))
          .containsOnlyOnce(true);
      assertThat(
              BarrierFixture.together(8, i -> () -> keys.checkAndSetStatus("s", "saved", "moved")))
          .containsOnlyOnce(true);
      assertThatThrownBy(
              () ->
                  keys.runInTransaction(
                      "k",
                      1,
                      Boolean.class,
                      attempt ->
                          attempt.local(Connection.class).createStatement().execute("ROLLBACK")))
          .hasMessageContaining("swallow");
      BarrierFixture.together(
          8,
          i ->
              () ->
                  keys.runInTransaction(
                      "k",
                      1,
                      Integer.class,
                      attempt -> {
                        BarrierFixture.write(attempt.local(Connection.class), "once");
                        return i;
                      }));
      assertThat(shelf.effects()).containsExactly("once");
    }
  }

  @Test
  void aWriteThatItsUserCouldNotUndoIsNotMade() throws Exception {
    try (RedisFixture shelf = (RedisFixture) Backend.REDIS.fresh()) {
      shelf.write(null, "there before");
      shelf.onEachNode(
          node -> node.aclSetUser(RedisFixture.USER, "-@dangerous", "+info", "+config|get"));
      assertThat(
              shelf
                  .call(
                      shelf.open(),
                      BarrierFixture.invocation(1, "x", Phase.TRY),
                      false,
                      StoreFixture.Then.REJECT,
                      "")
                  .detail())
          .contains("may not run RESTORE");
      assertThat(shelf.effects()).containsExactly("there before");
    }
  }

  @Test
  void aRedisWriteThatIsSentTwiceStillSaysThatItWon() throws Exception {
    try (RedisFixture shelf = (RedisFixture) Backend.REDIS.fresh()) {
      UnifiedJedis resending = shelf.resending();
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

  @Test
  void mongoWorkThatSwallowsAnErrorIsToldSo() throws Exception {
    try (MongoFixture shelf = (MongoFixture) Backend.MONGODB.fresh();
        Idempotence keys = Idempotence.open(shelf.records())) {
      var orders = shelf.client.getDatabase(shelf.name).getCollection("orders");
      orders.insertOne(new Document("_id", 1));
      assertThatThrownBy(
              () ->
                  keys.runInTransaction(
                      "k",
                      1,
                      Boolean.class,
                      attempt ->
                          catchThrowable(
                                  () ->
                                      orders.insertOne(
                                          attempt.local(ClientSession.class),
                                          new Document("_id", 1)))
                              != null))
          .hasMessageContaining("swallow");
    }
  }

  @Test
  void workThatLosesARaceInTheDatabaseIsRunAgain() throws Exception {
    try (StoreFixture fixture = Backend.POSTGRESQL.fresh();
        Idempotence keys = Idempotence.open(fixture.records())) {
      AtomicInteger runs = new AtomicInteger();
      keys.runInTransaction(
          "k",
          1,
          Integer.class,
          attempt -> {
            BarrierFixture.write(attempt.local(Connection.class), "once");
            if (runs.incrementAndGet() == 1) {
              throw new SQLException("could not serialize", "40001");
            }
            return 1;
          });
      assertThat(fixture.effects()).containsExactly("once");
    }
  }
}
