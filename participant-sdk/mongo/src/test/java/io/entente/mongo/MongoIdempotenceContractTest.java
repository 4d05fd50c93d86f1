package io.entente.mongo;

import io.entente.storetest.IdempotenceContract;
import io.entente.storetest.StoreFixture;

class MongoIdempotenceContractTest extends IdempotenceContract {
  @Override
  protected StoreFixture fresh() throws Exception {
    return new MongoFixture();
  }
}
