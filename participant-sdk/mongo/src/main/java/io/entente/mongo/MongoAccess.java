package io.entente.mongo;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.mongodb.MongoClientSettings;
import com.mongodb.MongoException;
import com.mongodb.ReadConcern;
import com.mongodb.ReadPreference;
import com.mongodb.TransactionOptions;
import com.mongodb.WriteConcern;
import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.FindOneAndUpdateOptions;
import com.mongodb.client.model.ReturnDocument;
import com.mongodb.client.model.Updates;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.bson.Document;

/** The user's client and database, with reads and writes that survive a failover. */
final class MongoAccess {
  private static final int FORMAT = 1;
  private static final int NO_SUCH_TRANSACTION = 251;
  private static final int MAX_VANISHED = 2;
  private static final long PATIENCE_NANOS = SECONDS.toNanos(10);
  private static final TransactionOptions TRANSACTION =
      TransactionOptions.builder()
          .readConcern(ReadConcern.SNAPSHOT)
          .writeConcern(WriteConcern.MAJORITY)
          .readPreference(ReadPreference.primary())
          .build();

  private final MongoClient client;
  private final MongoDatabase database;

  /** Runs transactions on a session. What it leaves uncommitted is rolled back. */
  interface Job<T> {
    T run(ClientSession session) throws Exception;
  }

  MongoAccess(MongoClient client, String name) {
    this.client = client;
    database =
        client
            .getDatabase(name)
            .withCodecRegistry(MongoClientSettings.getDefaultCodecRegistry())
            .withWriteConcern(WriteConcern.MAJORITY)
            .withReadConcern(ReadConcern.MAJORITY)
            .withReadPreference(ReadPreference.primary());
  }

  MongoCollection<Document> collection(String name) {
    return database.getCollection(name);
  }

  MongoCollection<Document> stores() {
    return collection("entente_store");
  }

  boolean hasTransactions() {
    Document hello = database.runCommand(new Document("hello", 1));
    return hello.containsKey("setName") || "isdbgrid".equals(hello.get("msg"));
  }

  /** Gives a store's description, after saving this one if it is the first. */
  Document identify(String store, Document first) {
    Document stored =
        requireNonNull(
            stores()
                .findOneAndUpdate(
                    Filters.eq(store),
                    Updates.setOnInsert(first.append("format", FORMAT)),
                    new FindOneAndUpdateOptions()
                        .upsert(true)
                        .returnDocument(ReturnDocument.AFTER)));
    if (stored.getInteger("format") > FORMAT) {
      throw new IllegalStateException(
          "the "
              + store
              + " collections have a format that is newer than this release's format "
              + FORMAT);
    }
    return stored;
  }

  static void begin(ClientSession session) {
    session.startTransaction(TRANSACTION);
  }

  /** MongoDB fails a conflicting write and does not wait, so the job is run again for a while. */
  <T> T withSession(Job<T> job) throws Exception {
    long start = System.nanoTime();
    int vanished = 0;
    for (int races = 1; ; races++) {
      try (ClientSession session = client.startSession()) {
        return job.run(session);
      } catch (MongoException e) {
        // The server ends a transaction at any error, so this is what a swallowed one looks like.
        if (e.getCode() == NO_SUCH_TRANSACTION && ++vanished == MAX_VANISHED) {
          throw new IllegalStateException(
              "the transaction was aborted under the work; did it swallow an error?", e);
        }
        if (!e.hasErrorLabel(MongoException.TRANSIENT_TRANSACTION_ERROR_LABEL)
            || System.nanoTime() - start > PATIENCE_NANOS) {
          throw e;
        }
        Thread.sleep(ThreadLocalRandom.current().nextLong(1, Math.min(100, 4L * races)));
      }
    }
  }

  /** The session that a handler gets. It cannot end the transaction by mistake. */
  static ClientSession guard(ClientSession session) {
    return (ClientSession)
        Proxy.newProxyInstance(
            ClientSession.class.getClassLoader(),
            new Class<?>[] {ClientSession.class},
            (proxy, method, arguments) -> {
              String name = method.getName();
              if (name.equals("close")) {
                return null; // So that try-with-resources does no harm.
              } else if (Set.of(
                      "commitTransaction",
                      "abortTransaction",
                      "startTransaction",
                      "withTransaction")
                  .contains(name)) {
                throw new IllegalStateException(
                    "a handler may not call "
                        + name
                        + "(): return to commit, or throw to roll back");
              }
              try {
                return method.invoke(session, arguments);
              } catch (InvocationTargetException e) {
                throw requireNonNull(e.getCause());
              }
            });
  }
}
