package io.entente.mongo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.mongodb.client.ClientSession;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.plan.Phase;
import io.entente.sdk.idempotence.Idempotence;
import io.entente.sdk.internal.barrier.BarrierStore;
import io.entente.storetest.internal.BarrierDriver;
import io.entente.storetest.internal.StoreFixture;
import io.entente.testkit.TestCoordinator;
import java.util.stream.IntStream;
import org.bson.Document;
import org.junit.jupiter.api.Test;

/** What is particular to MongoDB. */
class MongoStoreTest {
  @Test
  void mongoSpreadsKeysAndRefusesAnotherCountOfCollections() throws Exception {
    try (MongoFixture fixture = new MongoFixture();
        Idempotence keys = Idempotence.open(fixture.records())) {
      IntStream.range(0, 40).forEach(i -> keys.saveIfAbsent("k" + i));
      assertThat(
              IntStream.range(0, 2)
                  .mapToLong(
                      i ->
                          fixture
                              .client
                              .getDatabase(fixture.name)
                              .getCollection("entente_idempotence_" + i)
                              .countDocuments()))
          .allMatch(count -> count > 10);
      assertThatThrownBy(() -> Idempotence.open(MongoIdempotence.of(fixture.client, fixture.name)))
          .hasMessageContaining("over 2 collections, and not 1");
    }
  }

  @Test
  void mongoHandlersThatConflictAreRunAgainAndCannotEndTheirTransaction() throws Exception {
    try (MongoFixture fixture = new MongoFixture()) {
      BarrierStore store = fixture.open();
      var stock = fixture.client.getDatabase(fixture.name).getCollection("stock");
      stock.insertOne(new Document("sold", 0));
      BarrierDriver.together(
          12,
          i ->
              () ->
                  store.run(
                      BarrierDriver.invocation(1, "x" + i, Phase.TRY),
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

  @Test
  void mongoWorkThatSwallowsAnErrorIsToldSo() throws Exception {
    try (MongoFixture fixture = new MongoFixture();
        Idempotence keys = Idempotence.open(fixture.records())) {
      var orders = fixture.client.getDatabase(fixture.name).getCollection("orders");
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
  void anOutboxOnOneDatabaseRefusesAnInstanceOnAnother() throws Exception {
    try (StoreFixture one = new MongoFixture();
        StoreFixture other = new MongoFixture();
        TestCoordinator coordinator = TestCoordinator.start()) {
      coordinator.connect("a").outbox("outbox", one.barrier());
      assertThatThrownBy(() -> coordinator.connect("b").outbox("outbox", other.barrier()))
          .hasMessageContaining("must share one database");
    }
  }
}
