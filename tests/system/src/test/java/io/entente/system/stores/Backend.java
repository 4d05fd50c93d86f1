package io.entente.system.stores;

import io.entente.jdbc.JdbcFixture;
import io.entente.mongo.MongoFixture;
import io.entente.redis.RedisFixture;
import io.entente.storetest.internal.StoreFixture;
import io.entente.support.TestDatabase;

/** Every kind of store. bin/test starts the servers. */
public enum Backend {
  H2,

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

      case REDIS, REDIS_CLUSTER -> new RedisFixture(this == REDIS_CLUSTER);
      case MONGODB -> new MongoFixture();
    };
  }
}
