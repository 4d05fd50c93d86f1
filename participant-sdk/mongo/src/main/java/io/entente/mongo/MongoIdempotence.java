package io.entente.mongo;

import com.mongodb.client.MongoClient;
import io.entente.sdk.idempotence.IdempotenceStore;

/**
 * Idempotence records on MongoDB. Sharing a transaction needs a replica set or a sharded cluster.
 */
public final class MongoIdempotence {
  private static final int MAX_COLLECTIONS = 1024;

  private MongoIdempotence() {}

  /** A store with one collection in this database. */
  public static IdempotenceStore of(MongoClient client, String database) {
    return of(client, database, 1);
  }

  /**
   * A store that spreads its keys over up to 1,024 collections. A database keeps the count that it
   * began with, and refuses another, under which keys would not be found.
   */
  public static IdempotenceStore of(MongoClient client, String database, int collections) {
    if (collections < 1 || collections > MAX_COLLECTIONS) {
      throw new IllegalArgumentException("collections must be from 1 to " + MAX_COLLECTIONS);
    }
    return new MongoRecords(new MongoAccess(client, database), collections);
  }
}
