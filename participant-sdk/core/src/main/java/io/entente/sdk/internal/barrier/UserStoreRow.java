package io.entente.sdk.internal.barrier;

import static java.util.Objects.requireNonNull;

import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.message.Invocation;
import io.entente.sdk.store.RowKey;
import io.entente.sdk.store.StoreTransaction;
import io.entente.sdk.store.TransactionalStore;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * One branch's row in a user's store. It is stored as its state, then a space and its answer if it
 * has one.
 */
final class UserStoreRow implements RowAccess, Closeable {
  private final TransactionalStore store;
  private final RowKey key;
  private @Nullable StoreTransaction open;
  private BarrierRow locked = BarrierRow.NONE;

  UserStoreRow(TransactionalStore store, Invocation call) {
    this.store = store;
    key = new RowKey(call.began(), call.xid(), call.branch());
  }

  private StoreTransaction transaction() throws Exception {
    if (open == null) {
      open = store.begin();
    }
    return open;
  }

  @Override
  public BarrierRow lock(boolean create) throws Exception {
    String value = transaction().lock(key);
    locked = value == null ? BarrierRow.NONE : parse(value);
    return locked;
  }

  private static BarrierRow parse(String value) {
    String[] parts = value.split(" ", 2);
    return new BarrierRow(
        BarrierRow.State.valueOf(parts[0]), parts.length == 1 ? null : Json.of(parts[1]));
  }

  @Override
  public BarrierRow lockAfter(BarrierStore.Work work) throws Exception {
    work.run(transaction().local(), null);
    return lock(true);
  }

  @Override
  public void store(BarrierRow.State from, BarrierRow.State to, @Nullable Json answer)
      throws Exception {
    Json kept = answer == null ? locked.answer() : answer;
    transaction().write(key, kept == null ? to.name() : to.name() + " " + kept);
  }

  @Override
  public long horizon() throws Exception {
    return transaction().horizon();
  }

  @Override
  public Object local() {
    return requireNonNull(open).local();
  }

  @Override
  public void commit() throws Exception {
    transaction().commit();
  }

  @Override
  public void rollback() throws IOException {
    close();
  }

  @Override
  public void close() throws IOException {
    StoreTransaction ending = open;
    open = null;
    if (ending != null) {
      ending.close();
    }
  }
}
