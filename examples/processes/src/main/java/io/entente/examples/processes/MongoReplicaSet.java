package io.entente.examples.processes;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoDatabase;
import java.util.concurrent.locks.LockSupport;
import org.bson.Document;

/** Makes a new one-node MongoDB a replica set, which its package has no shell to do. */
public final class MongoReplicaSet {
  private MongoReplicaSet() {}

  /** Returns once the node takes writes. */
  public static void initiate(MongoClient client) {
    MongoDatabase admin = client.getDatabase("admin");
    Document hello = new Document("hello", 1);
    if (!admin.runCommand(hello).containsKey("setName")) {
      admin.runCommand(new Document("replSetInitiate", new Document()));
    }
    for (int i = 0; !admin.runCommand(hello).getBoolean("isWritablePrimary"); i++) {
      if (i == 600) {
        throw new IllegalStateException("MongoDB has elected no primary in a minute");
      }
      LockSupport.parkNanos(MILLISECONDS.toNanos(100));
    }
  }
}
