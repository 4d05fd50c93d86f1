package io.entente.mongo;

import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.FindOneAndUpdateOptions;
import com.mongodb.client.model.Updates;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.message.Invocation;
import io.entente.sdk.internal.barrier.BarrierRow;
import io.entente.sdk.internal.barrier.BarrierStore;
import io.entente.sdk.internal.barrier.RowAccess;
import org.bson.Document;
import org.bson.conversions.Bson;
import org.jspecify.annotations.Nullable;

/** One branch's document in {@code entente_barrier}. A write to it is what locks it. */
final class MongoRow implements RowAccess {
  private final ClientSession session;
  private final MongoCollection<Document> rows;
  private final MongoCollection<Document> stores;
  private final long began;
  private final Bson id;

  /** Whether the open transaction has found a row, and has written nothing but its lock. */
  private boolean onlyRead;

  MongoRow(
      ClientSession session,
      MongoCollection<Document> rows,
      MongoCollection<Document> stores,
      Invocation call) {
    this.session = session;
    this.rows = rows;
    this.stores = stores;
    began = call.began();
    id = Filters.eq(call.began() + "/" + call.xid() + "/" + call.branch());
  }

  @Override
  public BarrierRow lock(boolean create) {
    begin();
    BarrierRow row = take(create);
    onlyRead = row.state() != BarrierRow.State.NONE;
    return row;
  }

  /** Any error aborts the transaction on the server, so one that the work swallowed shows here. */
  @Override
  public BarrierRow lockAfter(BarrierStore.Work work) throws Exception {
    begin();
    work.run(local(), null);
    return take(true);
  }

  private BarrierRow take(boolean create) {
    Document found =
        rows.findOneAndUpdate(
            session,
            id,
            Updates.combine(
                Updates.inc("locks", 1L),
                Updates.setOnInsert("began", began),
                Updates.setOnInsert("state", BarrierRow.State.NONE.name())),
            new FindOneAndUpdateOptions().upsert(create));
    if (found == null) {
      return BarrierRow.NONE;
    }
    String answer = found.getString("answer");
    return new BarrierRow(
        BarrierRow.State.valueOf(found.getString("state")),
        answer == null ? null : Json.of(answer));
  }

  @Override
  public void store(BarrierRow.State from, BarrierRow.State to, @Nullable Json answer) {
    onlyRead = false;
    Bson state = Updates.set("state", to.name());
    rows.updateOne(
        session,
        id,
        answer == null ? state : Updates.combine(state, Updates.set("answer", answer.toString())));
  }

  /** It shares the row's snapshot, and the purge stores it before it deletes, so it is exact. */
  @Override
  public long horizon() {
    begin();
    Document store = stores.find(session, Filters.eq(MongoStore.NAME)).first();
    if (store == null) {
      throw new IllegalStateException("the barrier's document in entente_store has been deleted");
    }
    return store.getLong("horizon");
  }

  @Override
  public Object local() {
    onlyRead = false;
    return MongoAccess.guard(session);
  }

  @Override
  public void commit() {
    session.commitTransaction();
  }

  /** What a transaction has read is safe from a failover only once it commits, so a repeat does. */
  @Override
  public void rollback() {
    if (session.hasActiveTransaction() && onlyRead) {
      session.commitTransaction();
    } else if (session.hasActiveTransaction()) {
      session.abortTransaction();
    }
    onlyRead = false;
  }

  private void begin() {
    if (!session.hasActiveTransaction()) {
      MongoAccess.begin(session);
    }
  }
}
