package io.entente.stores;

import io.entente.jdbc.Database;
import java.net.URI;

/** The stores that the contract runs on. bin/test starts the servers. */
enum Backend {
  H2,
  /** As when another connection changes a setting or the schema while each statement is open. */
  H2_REPLANNING,
  POSTGRESQL,
  MARIADB,
  MYSQL,
  REDIS,
  REDIS_CLUSTER,
  MONGODB;

  /** An empty store. */
  Shelf fresh() throws Exception {
    return switch (this) {
      case H2, POSTGRESQL, MARIADB, MYSQL -> new JdbcShelf(Database.valueOf(name()).fresh());
      case H2_REPLANNING -> new JdbcShelf(Replanning.of(Database.H2.fresh()));
      case REDIS, REDIS_CLUSTER ->
          new RedisShelf(URI.create(Database.url(name())), this == REDIS_CLUSTER);
      case MONGODB -> new MongoShelf(Database.url(name()));
    };
  }

  boolean hasTransactions() {
    return this != REDIS && this != REDIS_CLUSTER;
  }
}
