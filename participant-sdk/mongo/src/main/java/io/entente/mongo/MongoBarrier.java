package io.entente.mongo;

import com.mongodb.client.MongoClient;
import io.entente.sdk.Barrier;

/**
 * Barriers on a MongoDB replica set or sharded cluster. A handler passes {@code
 * branch.local(ClientSession.class)} to each operation, and its changes commit with the barrier's
 * row. After a transient error, such as a write conflict, the handler is run again.
 */
public final class MongoBarrier {
  private MongoBarrier() {}

  /** A barrier whose collections are in this database. It can be an outbox too. */
  public static Barrier of(MongoClient client, String database) {
    return new MongoStore(new MongoAccess(client, database));
  }
}
