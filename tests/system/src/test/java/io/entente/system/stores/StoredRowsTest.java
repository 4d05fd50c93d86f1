package io.entente.system.stores;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.entente.cache.Cache;
import io.entente.compatibility.Directories;
import io.entente.jdbc.JdbcFixture;
import io.entente.mongo.MongoFixture;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.plan.Phase;
import io.entente.redis.RedisFixture;
import io.entente.sdk.idempotence.Attempt;
import io.entente.sdk.idempotence.Idempotence;
import io.entente.sdk.internal.barrier.BarrierStore;
import io.entente.storetest.internal.BarrierDriver;
import io.entente.storetest.internal.StoreFixture;
import io.entente.support.StoredFixtures;
import io.entente.testkit.TestCoordinator;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.bson.Document;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class StoredRowsTest {
  private static void load(Backend backend, StoreFixture fixture) throws Exception {
    if (fixture instanceof JdbcFixture jdbc) {
      jdbc.fixture.execute("DROP TABLE entente_barrier");
      jdbc.fixture.execute("DROP TABLE entente_barrier_store");
      StoredFixtures.load(
          jdbc.fixture.pool,
          backend == Backend.MARIADB ? "mysql" : backend.name().toLowerCase(Locale.ROOT),
          "rows-jdbc.json");
    } else if (fixture instanceof RedisFixture redis) {
      for (JsonNode command : StoredFixtures.json("rows-redis.json")) {
        List<String> words = command.valueStream().map(JsonNode::asText).toList();
        redis.redis.eval("return redis.call(unpack(ARGV))", words.subList(1, 2), words);
      }
    } else if (fixture instanceof MongoFixture mongo) {
      StoredFixtures.json("rows-mongodb.json")
          .properties()
          .forEach(
              each ->
                  each.getValue()
                      .forEach(
                          document ->
                              mongo
                                  .client
                                  .getDatabase(mongo.name)
                                  .getCollection(each.getKey())
                                  .insertOne(Document.parse(document.toString()))));
    }
  }

  @ParameterizedTest
  @EnumSource(Backend.class)
  void rowsOfFormatOneStillHold(Backend backend) throws Exception {
    try (StoreFixture fixture = backend.fresh()) {
      load(backend, fixture);
      BarrierStore store = fixture.open();
      assertThat(store.bind("first")).isEqualTo("first");
      List<Answer> repeats = new ArrayList<>();
      for (String xid : List.of("tried", "confirmed", "rejected", "cancelled")) {
        repeats.add(
            fixture.call(
                store,
                BarrierDriver.invocation(100, xid, Phase.TRY),
                false,
                BarrierDriver.Then.FAIL,
                ""));
      }
      assertThat(repeats)
          .containsExactly(
              Answer.done(Json.of("\"held\"")),
              Answer.done(Json.of("\"held\"")),
              Answer.rejected(BarrierDriver.NO),
              Answer.rejected("the branch has been cancelled"));
      for (String xid : List.of("tried", "confirmed")) {
        fixture.call(
            store,
            BarrierDriver.invocation(100, xid, Phase.CONFIRM),
            false,
            BarrierDriver.Then.SUCCEED,
            "");
      }
      assertThat(fixture.effects()).containsExactly("tried Confirm of held");
      assertThat(
              fixture
                  .call(
                      store,
                      BarrierDriver.invocation(1, "purged", Phase.TRY),
                      false,
                      BarrierDriver.Then.SUCCEED,
                      "")
                  .detail())
          .contains("horizon");
      try (Idempotence keys = Idempotence.open(fixture.records())) {
        Object request = Map.of("amount", 1.5, "to", List.of("\u00e9", true));
        assertThat(keys.checkAndSetStatus("status", "paid", "shipped")).isTrue();
        assertThat(keys.run("done", request, String.class, attempt -> "again"))
            .isEqualTo("receipt");
        assertThat(keys.runRepeatable("running", request, Boolean.class, Attempt::isTakeover))
            .isTrue();
      }
    }
  }

  @Test
  void cacheMarksOfFormatOneStillHoldAndAPendingInvalidationArrives(@TempDir Path data)
      throws Exception {
    Directories.unpack("cache.zip", data);
    try (RedisFixture fixture = new RedisFixture(false);
        TestCoordinator coordinator =
            TestCoordinator.start(Map.of("data", data.toString(), "retention", "36500d"))) {
      StoredFixtures.json("cache-redis.json")
          .properties()
          .forEach(entry -> fixture.redis.set(entry.getKey(), entry.getValue().asText()));
      Cache.Builder<String> names =
          Cache.builder("names", String.class).lease(Duration.ofMillis(1));

      // Its client belongs to another coordinator, so the invalidation cannot reach it.
      try (TestCoordinator other = TestCoordinator.start()) {
        Cache<String> cache = names.open(other.connect("shop"), fixture.redis);
        // These do not say which server stored them, so any of them may predate a failover.
        for (String key : List.of("value", "absent", "leased")) {
          assertThat(cache.get(key, () -> "loaded")).hasValue("loaded");
        }
        assertThat(cache.put("written", "stale")).isFalse();
      }

      Cache<String> cache = names.open(coordinator.connect("shop"), fixture.redis);
      await().atMost(Duration.ofMinutes(1)).until(() -> cache.put("written", "fresh"));
    }
  }
}
