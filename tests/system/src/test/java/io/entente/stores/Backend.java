package io.entente.stores;

import io.entente.jdbc.H2Replanning;
import io.entente.jdbc.JdbcFixture;
import io.entente.jdbc.TestDatabase;
import io.entente.mongo.MongoFixture;
import io.entente.redis.RedisFixture;
import io.entente.storetest.StoreFixture;
import java.net.URI;

/** The stores that the contract runs on. bin/test starts the servers. */
public enum Backend {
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
  public StoreFixture fresh() throws Exception {
    return switch (this) {
      case H2, POSTGRESQL, MARIADB, MYSQL -> new JdbcFixture(TestDatabase.valueOf(name()).fresh());
      case H2_REPLANNING -> new JdbcFixture(H2Replanning.of(TestDatabase.H2.fresh()));
      case REDIS, REDIS_CLUSTER ->
          new RedisFixture(URI.create(TestDatabase.url(name())), this == REDIS_CLUSTER);
      case MONGODB -> new MongoFixture(TestDatabase.url(name()));
    };
  }

  public boolean hasTransactions() {
    return this != REDIS && this != REDIS_CLUSTER;
  }
}
