package io.entente.sdk.internal.barrier;

import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.sdk.Barrier;
import io.entente.sdk.store.TransactionalStore;
import org.jspecify.annotations.Nullable;

/** The barrier's rules on a store that a user has written. */
public final class UserStoreBarrier implements Barrier, BarrierStore {
  private final TransactionalStore store;

  public UserStoreBarrier(TransactionalStore store) {
    this.store = store;
  }

  @Override
  public String open() throws Exception {
    return store.open();
  }

  @Override
  public @Nullable String bind(@Nullable String coordinator) throws Exception {
    return store.bind(coordinator);
  }

  @Override
  public String rebindCommand(@Nullable String coordinator) {
    return store.rebindCommand(coordinator);
  }

  @Override
  public Answer run(Invocation call, boolean outsideEffects, Work work) throws Exception {
    try (UserStoreRow row = new UserStoreRow(store, call)) {
      return new BarrierRules(row, call, outsideEffects, work).run();
    }
  }

  @Override
  public Answer send(Invocation call, Work work) throws Exception {
    try (UserStoreRow row = new UserStoreRow(store, call)) {
      return OutboxRules.send(row, call, work);
    }
  }

  @Override
  public Answer check(Invocation call) throws Exception {
    try (UserStoreRow row = new UserStoreRow(store, call)) {
      return OutboxRules.check(row, call);
    }
  }

  @Override
  public void purge(long horizon) throws Exception {
    store.purge(horizon);
  }
}
