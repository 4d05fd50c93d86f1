package io.entente.benchmark.sdk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.type.TypeReference;
import io.entente.benchmark.harness.AlternatingRounds;
import io.entente.benchmark.harness.BenchmarkResult;
import io.entente.benchmark.harness.BenchmarkServer;
import io.entente.cache.Cache;
import io.entente.sdk.Entente;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import redis.clients.jedis.RedisClient;

/**
 * A cache hit against a bare GET of the same entry, from one thread on one client. The GET decodes
 * nothing, so the difference is all that the cache adds, its JSON too.
 */
public record CacheBenchmark(List<CacheBenchmark.ValueResult> sizes) implements BenchmarkResult {
  private static final int READS_PER_TURN = 200;

  /**
   * Medians over short turns.
   *
   * @param ratio the hits' rate over the GETs'
   */
  record ValueResult(String value, int bytes, double getMicros, double hitMicros, double ratio) {}

  record Account(String id, String owner, String currency, BigDecimal balance, long version) {}

  public static CacheBenchmark measure(Path folder, int warmup, int seconds) throws IOException {
    try (RedisClient redis =
            RedisClient.create(requireNonNull(System.getenv("TEST_REDIS_URL"), "it needs Redis"));
        BenchmarkServer server = new BenchmarkServer(folder, Map.of())) {
      List<TimedReads> pairs =
          List.of(
              TimedReads.of(
                  server.client, redis, "number", new TypeReference<Long>() {}, 1_234_567L),
              TimedReads.of(
                  server.client, redis, "account", new TypeReference<Account>() {}, account(7)),
              TimedReads.of(
                  server.client,
                  redis,
                  "50-accounts",
                  new TypeReference<List<Account>>() {},
                  IntStream.range(0, 50).mapToObj(CacheBenchmark::account).toList()));
      pairs.forEach(pair -> pair.measure(warmup / pairs.size()));
      return new CacheBenchmark(pairs.stream().map(pair -> pair.measure(seconds)).toList());
    }
  }

  private static Account account(int number) {
    return new Account("A-" + number, "customer-" + number, "EUR", new BigDecimal("1204.50"), 31);
  }

  private record TimedReads(String name, int bytes, Runnable get, Runnable hit) {
    static <V> TimedReads of(
        Entente entente, RedisClient redis, String name, TypeReference<V> type, V value) {
      Cache<V> cache = Cache.builder(name, type).expiry(Duration.ofDays(1)).open(entente, redis);
      cache.put("key", value);
      byte[] key = ("entente:cache:" + name + "/key").getBytes(UTF_8);
      return new TimedReads(
          name,
          redis.get(key).length,
          () -> requireNonNull(redis.get(key)),
          () ->
              cache.get(
                  "key",
                  () -> {
                    throw new IllegalStateException("a read of " + name + " has missed");
                  }));
    }

    ValueResult measure(int seconds) {
      DoubleStream.Builder gets = DoubleStream.builder();
      DoubleStream.Builder hits = DoubleStream.builder();
      DoubleStream.Builder ratios = DoubleStream.builder();
      long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds);
      do {
        double first = micros(get);
        double cached = (micros(hit) + micros(hit)) / 2;
        double bare = (first + micros(get)) / 2;
        gets.add(bare);
        hits.add(cached);
        ratios.add(bare / cached);
      } while (System.nanoTime() < end);
      return new ValueResult(
          name,
          bytes,
          AlternatingRounds.median(gets.build()),
          AlternatingRounds.median(hits.build()),
          AlternatingRounds.median(ratios.build()));
    }

    private static double micros(Runnable read) {
      long start = System.nanoTime();
      for (int i = 0; i < READS_PER_TURN; i++) {
        read.run();
      }
      return (double) (System.nanoTime() - start) / 1e3 / READS_PER_TURN;
    }
  }

  @Override
  public void print() {
    System.out.println("value         bytes   GET us   hit us  hits' rate over GETs'");
    for (ValueResult size : sizes) {
      System.out.printf(
          Locale.ROOT,
          "%-12s %6d %8.1f %8.1f %22.3f%n",
          size.value,
          size.bytes,
          size.getMicros,
          size.hitMicros,
          size.ratio);
    }
  }
}
