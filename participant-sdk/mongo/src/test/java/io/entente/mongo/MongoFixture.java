package io.entente.mongo;

import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import io.entente.examples.processes.MongoReplicaSet;
import io.entente.sdk.Barrier;
import io.entente.sdk.idempotence.IdempotenceStore;
import io.entente.storetest.internal.StoreFixture;
import io.entente.support.ServerLock;
import io.entente.support.TestDatabase;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.bson.Document;

public final class MongoFixture extends StoreFixture {
  public final MongoClient client;
  public final String name = "t" + UUID.randomUUID().toString().replace("-", "");
  private final MongoCollection<Document> effects;

  public MongoFixture() throws IOException {
    client = MongoClients.create(TestDatabase.url("MONGODB"));
    try (ServerLock serverLock = new ServerLock("mongodb")) {
      MongoReplicaSet.initiate(client);
    }
    client.getDatabase(name).createCollection("effect");
    effects = client.getDatabase(name).getCollection("effect");
  }

  @Override
  public Barrier barrier() {
    return MongoBarrier.of(client, name);
  }

  @Override
  public IdempotenceStore records() {
    return MongoIdempotence.of(client, name, 2);
  }

  @Override
  public void write(Object local, String note) {
    effects.insertOne((ClientSession) local, new Document("note", note));
  }

  @Override
  public List<String> effects() {
    return effects.find().map(each -> each.getString("note")).into(new ArrayList<>());
  }

  @Override
  public void administer(String command) {
    Matcher call = Pattern.compile("db\\.(\\w+)\\.updateOne\\((\\{.*?}), (.*)\\)").matcher(command);
    assertThat(call.matches()).as(command).isTrue();
    client
        .getDatabase(name)
        .getCollection(call.group(1))
        .updateOne(Document.parse(call.group(2)), Document.parse(call.group(3)));
  }

  @Override
  public void disconnect() {
    client.close();
  }

  @Override
  public void close() {
    client.close();
  }
}
