package io.entente.storetest.internal;

import io.entente.sdk.idempotence.IdempotenceStore;

/** One of Entente's own stores, which keep idempotence records as well as barrier rows. */
public abstract class StoreFixture extends BarrierDriver {
  public abstract IdempotenceStore records();

  /** Makes the store unreachable. */
  public abstract void disconnect();
}
