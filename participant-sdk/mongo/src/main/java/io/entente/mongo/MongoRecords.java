package io.entente.mongo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.mongodb.ErrorCategory;
import com.mongodb.MongoWriteException;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.IndexOptions;
import com.mongodb.client.model.Indexes;
import com.mongodb.client.model.Projections;
import com.mongodb.client.model.UpdateOptions;
import com.mongodb.client.model.Updates;
import io.entente.sdk.idempotence.IdempotenceStore;
import io.entente.sdk.internal.idempotence.IdempotenceRecords;
import java.util.Date;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import org.bson.Document;
import org.bson.conversions.Bson;
import org.jspecify.annotations.Nullable;

/** Idempotence records in one or more collections, which a TTL index expires. */
final class MongoRecords implements IdempotenceStore, IdempotenceRecords {
  private static final Document LAPSED =
      Document.parse("{$lt: [{$add: ['$renewedAt', '$leaseMs']}, '$$NOW']}");

  private final MongoAccess mongo;
  private final List<MongoCollection<Document>> collections;
  private volatile boolean transactions;

  MongoRecords(MongoAccess mongo, int count) {
    this.mongo = mongo;
    collections =
        IntStream.range(0, count)
            .mapToObj(i -> mongo.collection("entente_idempotence_" + i))
            .toList();
  }

  @Override
  public void open() {
    int count =
        mongo
            .identify("idempotence", new Document("collections", collections.size()))
            .getInteger("collections");
    if (count != collections.size()) {
      throw new IllegalStateException(
          "this database spreads its keys over "
              + count
              + " collections, and not "
              + collections.size());
    }
    collections.forEach(
        each ->
            each.createIndex(
                Indexes.ascending("expiresAt"), new IndexOptions().expireAfter(0L, SECONDS)));
    transactions = mongo.hasTransactions();
  }

  /** The CRC-32 of the key's UTF-8, modulo the count. This is a stored format. */
  private MongoCollection<Document> home(String key) {
    CRC32 hash = new CRC32();
    hash.update(key.getBytes(UTF_8));
    return collections.get((int) (hash.getValue() % collections.size()));
  }

  @SuppressWarnings("JavaUtilDate") // The driver's own type for a time.
  private static Date after(long millis) {
    return new Date(System.currentTimeMillis() + millis);
  }

  @Override
  public boolean insert(String key, String status, long keepMs) {
    return unlessThere(
        () ->
            home(key)
                .insertOne(
                    new Document("_id", key)
                        .append("status", status)
                        .append("expiresAt", after(keepMs))));
  }

  @Override
  public boolean swap(String key, String expected, String next, long keepMs) {
    return home(key)
            .updateOne(
                new Document("_id", key).append("status", expected),
                new Document(
                    "$set", new Document("status", next).append("expiresAt", after(keepMs))))
            .getMatchedCount()
        == 1;
  }

  @Override
  public @Nullable Entry read(String key) {
    Document found =
        home(key)
            .find(Filters.eq(key))
            .projection(
                Projections.fields(
                    Projections.include("status", "request", "holder", "result"),
                    Projections.computed("lapsed", LAPSED)))
            .first();
    return found == null
        ? null
        : new Entry(
            found.getString("status"),
            found.get("request", ""),
            found.get("holder", ""),
            found.getBoolean("lapsed"),
            found.get("result", ""));
  }

  @Override
  public boolean delete(String key) {
    return home(key).deleteOne(Filters.eq(key)).getDeletedCount() == 1;
  }

  /** An upsert that matches nothing, since only an update can take the server's time. */
  @Override
  public boolean claim(Claim claim) {
    return unlessThere(
        () ->
            home(claim.key())
                .updateOne(
                    Filters.and(Filters.eq(claim.key()), Filters.exists("status", false)),
                    Updates.combine(
                        leased(claim),
                        Updates.set("status", RUNNING),
                        Updates.set("request", claim.request())),
                    new UpdateOptions().upsert(true)));
  }

  @Override
  public boolean takeOver(Claim claim, String from) {
    return home(claim.key())
            .updateOne(Filters.and(running(claim.key(), from), Filters.expr(LAPSED)), leased(claim))
            .getMatchedCount()
        == 1;
  }

  @Override
  public void renew(Claim claim) {
    home(claim.key()).updateOne(running(claim.key(), claim.holder()), leased(claim));
  }

  @Override
  public void release(Claim claim) {
    home(claim.key()).deleteOne(running(claim.key(), claim.holder()));
  }

  @Override
  public boolean finish(Claim claim, String result) {
    return home(claim.key())
            .updateOne(held(claim.key(), claim.holder()), done(claim, result))
            .getMatchedCount()
        == 1;
  }

  @Override
  public boolean hasTransactions() {
    return transactions;
  }

  @Override
  public boolean transact(Claim claim, Work work) throws Exception {
    MongoCollection<Document> home = home(claim.key());
    Bson mine = running(claim.key(), claim.holder());
    return mongo.withSession(
        session -> {
          MongoAccess.begin(session);
          // After a conflict with a takeover, this keeps the work from running once more.
          if (home.find(session, mine).first() == null) {
            return false;
          }
          String result = work.run(MongoAccess.guard(session));
          boolean held = home.updateOne(session, mine, done(claim, result)).getMatchedCount() == 1;
          if (held) {
            session.commitTransaction();
          }
          return held;
        });
  }

  private static Bson held(String key, String holder) {
    return Filters.and(Filters.eq(key), Filters.eq("holder", holder));
  }

  private static Bson running(String key, String holder) {
    return Filters.and(held(key, holder), Filters.eq("status", RUNNING));
  }

  private static Bson leased(Claim claim) {
    return Updates.combine(
        Updates.set("holder", claim.holder()),
        Updates.currentDate("renewedAt"),
        Updates.set("leaseMs", claim.leaseMs()),
        Updates.set("expiresAt", after(claim.keepMs())));
  }

  private static Bson done(Claim claim, String result) {
    return Updates.combine(
        Updates.set("status", DONE),
        Updates.set("result", result),
        Updates.set("expiresAt", after(claim.keepMs() - claim.leaseMs())));
  }

  private static boolean unlessThere(Runnable insert) {
    try {
      insert.run();
      return true;
    } catch (MongoWriteException e) {
      if (e.getError().getCategory() == ErrorCategory.DUPLICATE_KEY) {
        return false;
      }
      throw e;
    }
  }
}
