package io.entente.sdk;

import io.entente.sdk.internal.barrier.UserStoreBarrier;
import io.entente.sdk.internal.serving.NoBarrier;
import io.entente.sdk.store.TransactionalStore;
import java.util.Objects;

/**
 * Makes each phase of a branch take effect at most once, a Cancel without a Try do nothing, and a
 * Try after its Cancel be refused; and the same of an action and its compensation. Get one from a
 * store's module, such as {@code JdbcBarrier}, or from {@link #on}. Do not implement this
 * interface.
 */
public interface Barrier {

  /**
   * No barrier. The handler gets duplicates, a Cancel with no Try and so a null result, and a Try
   * after its Cancel, perhaps at the same time, and must deal with them itself.
   */
  static Barrier none() {
    return new NoBarrier();
  }

  /** A barrier on a store for which Entente has no module. It can be an outbox too. */
  static Barrier on(TransactionalStore store) {
    return new UserStoreBarrier(Objects.requireNonNull(store, "store"));
  }
}
