package io.entente.benchmark.sdk;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.mongodb.WriteConcern;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import com.zaxxer.hikari.HikariDataSource;
import io.entente.benchmark.harness.AlternatingRounds;
import io.entente.benchmark.harness.BenchmarkResult;
import io.entente.examples.processes.MongoReplicaSet;
import io.entente.jdbc.JdbcIdempotence;
import io.entente.mongo.MongoIdempotence;
import io.entente.redis.RedisIdempotence;
import io.entente.sdk.idempotence.Idempotence;
import io.entente.sdk.idempotence.IdempotenceStore;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import javax.sql.DataSource;
import org.bson.Document;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.params.SetParams;

/**
 * Idempotence's primitives beside the bare driver's call for the same write, on one thread and by
 * short turns.
 */
public record IdempotenceBenchmark(List<IdempotenceBenchmark.OperationResult> pairs)
    implements BenchmarkResult {
  private static final int WRITES_PER_TURN = 50;
  private static final long KEEP_MS = Duration.ofDays(30).toMillis();

  /** One operation on one store. The ratio is the median of the turns' ratios. */
  record OperationResult(
      String store, String operation, double barePerSecond, double perSecond, double ratio) {}

  /** A write that must succeed. */
  private interface Write {
    boolean apply(String key) throws SQLException;
  }

  private record RunLength(int warmup, int seconds) {}

  public static IdempotenceBenchmark measure(int warmup, int seconds) throws SQLException {
    List<OperationResult> pairs = new ArrayList<>();
    RunLength length = new RunLength(Math.min(warmup, 5), seconds);
    for (String name : List.of("POSTGRESQL", "MARIADB", "REDIS", "MONGODB")) {
      String url = System.getenv("TEST_" + name + "_URL");
      if (url != null) {
        pairs.addAll(
            name.equals("REDIS")
                ? redis(url, length)
                : name.equals("MONGODB")
                    ? mongo(url, length)
                    : jdbc(name.toLowerCase(Locale.ROOT), url, length));
      }
    }
    return new IdempotenceBenchmark(pairs);
  }

  private static List<OperationResult> jdbc(String name, String url, RunLength length)
      throws SQLException {
    try (HikariDataSource pool = new HikariDataSource()) {
      pool.setJdbcUrl(url);
      return compare(
          name,
          JdbcIdempotence.of(pool),
          length,
          key ->
              update(
                  pool,
                  "INSERT INTO entente_idempotence (status, expires_at, id) VALUES ('saved', ?, ?)",
                  key),
          key ->
              update(
                  pool,
                  "UPDATE entente_idempotence SET status = 'moved', expires_at = ? WHERE id = ? AND"
                      + " status = 'saved'",
                  key));
    }
  }

  private static boolean update(DataSource pool, String sql, String key) throws SQLException {
    try (Connection connection = pool.getConnection();
        PreparedStatement statement = connection.prepareStatement(sql)) {
      statement.setLong(1, System.currentTimeMillis() + KEEP_MS);
      statement.setString(2, key);
      return statement.executeUpdate() == 1;
    }
  }

  private static List<OperationResult> redis(String url, RunLength length) throws SQLException {
    try (RedisClient redis = RedisClient.create(url)) {
      String swap =
          redis.scriptLoad(
              "return redis.call('GET', KEYS[1]) == 'saved' and redis.call('SET', KEYS[1], 'moved',"
                  + " 'PX', ARGV[1])");
      return compare(
          "redis",
          RedisIdempotence.of(redis),
          length,
          key -> redis.set(key, "saved", SetParams.setParams().nx().px(KEEP_MS)) != null,
          key -> "OK".equals(redis.evalsha(swap, 1, key, Long.toString(KEEP_MS))));
    }
  }

  private static List<OperationResult> mongo(String url, RunLength length) throws SQLException {
    try (MongoClient client = MongoClients.create(url)) {
      MongoReplicaSet.initiate(client);
      MongoCollection<Document> records =
          client
              .getDatabase("bench")
              .getCollection("entente_idempotence_0")
              .withWriteConcern(WriteConcern.MAJORITY);
      return compare(
          "mongodb",
          MongoIdempotence.of(client, "bench"),
          length,
          key ->
              records
                  .insertOne(
                      new Document("_id", key)
                          .append("status", "saved")
                          .append("expiresAt", Instant.now().plusMillis(KEEP_MS)))
                  .wasAcknowledged(),
          key ->
              records
                      .updateOne(
                          new Document("_id", key).append("status", "saved"),
                          new Document(
                              "$set",
                              new Document("status", "moved")
                                  .append("expiresAt", Instant.now().plusMillis(KEEP_MS))))
                      .getMatchedCount()
                  == 1);
    }
  }

  private static List<OperationResult> compare(
      String name, IdempotenceStore store, RunLength length, Write bareSave, Write bareSwap)
      throws SQLException {
    System.err.println("measuring " + name);
    try (Idempotence keys = Idempotence.open(store)) {
      List<Write> writes =
          List.of(
              bareSave,
              keys::saveIfAbsent,
              bareSwap,
              key -> keys.checkAndSetStatus(key, "saved", "moved"));
      List<double[]> rounds = new ArrayList<>();
      for (int duration : new int[] {length.warmup, length.seconds}) {
        rounds.clear();
        for (long start = System.nanoTime();
            System.nanoTime() - start < SECONDS.toNanos(duration); ) {
          String prefix = UUID.randomUUID().toString();
          double[] rates = new double[writes.size()];
          for (int turn = 0; turn < rates.length; turn++) {
            int which = turn ^ (rounds.size() & 1); // Each side goes first in every other round.
            rates[which] = rate(writes.get(which), prefix + (which & 1));
          }
          rounds.add(rates);
        }
      }
      return List.of(
          pair(name, "saveIfAbsent", rounds, 0), pair(name, "checkAndSetStatus", rounds, 2));
    }
  }

  private static double rate(Write write, String prefix) throws SQLException {
    long start = System.nanoTime();
    for (int i = 0; i < WRITES_PER_TURN; i++) {
      if (!write.apply(prefix + ":" + i)) {
        throw new IllegalStateException("a write had no effect");
      }
    }
    return WRITES_PER_TURN * 1e9 / (double) (System.nanoTime() - start);
  }

  private static OperationResult pair(
      String store, String operation, List<double[]> rounds, int bare) {
    return new OperationResult(
        store,
        operation,
        AlternatingRounds.median(rounds.stream().mapToDouble(rates -> rates[bare])),
        AlternatingRounds.median(rounds.stream().mapToDouble(rates -> rates[bare + 1])),
        AlternatingRounds.median(
            rounds.stream().mapToDouble(rates -> rates[bare + 1] / rates[bare])));
  }

  @Override
  public void print() {
    System.out.println("store       operation           bare/s  entente/s  ratio");
    pairs.forEach(
        pair ->
            System.out.printf(
                Locale.ROOT,
                "%-11s %-17s %8.0f %10.0f %6.2f%n",
                pair.store,
                pair.operation,
                pair.barePerSecond,
                pair.perSecond,
                pair.ratio));
  }
}
