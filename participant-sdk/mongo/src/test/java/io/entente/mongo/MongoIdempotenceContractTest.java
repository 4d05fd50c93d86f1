package io.entente.mongo;

import io.entente.storetest.internal.IdempotenceContract;
import io.entente.storetest.internal.StoreFixture;

class MongoIdempotenceContractTest extends IdempotenceContract {
  @Override
  protected StoreFixture fresh() throws Exception {
    return new MongoFixture();
  }
}
