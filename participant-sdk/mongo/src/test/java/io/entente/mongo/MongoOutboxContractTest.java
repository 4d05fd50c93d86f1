package io.entente.mongo;

import io.entente.storetest.OutboxContract;
import io.entente.storetest.internal.StoreFixture;

class MongoOutboxContractTest extends OutboxContract {
  @Override
  protected StoreFixture fresh() throws Exception {
    return new MongoFixture();
  }
}
