package io.entente.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.type.TypeReference;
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
record CacheHits(List<CacheHits.Size> sizes) implements Figures {
  private static final int TURN = 200;

  /**
   * Medians over short turns.
   *
   * @param ratio the hits' rate over the GETs'
   */
  record Size(String value, int bytes, double getMicros, double hitMicros, double ratio) {}

  record Account(String id, String owner, String currency, BigDecimal balance, long version) {}

  static CacheHits measure(Path folder, int warmup, int seconds) throws IOException {
    try (RedisClient redis =
            RedisClient.create(requireNonNull(System.getenv("TEST_REDIS_URL"), "it needs Redis"));
        Rig rig = new Rig(folder, Map.of())) {
      List<Pair> pairs =
          List.of(
              Pair.of(rig.client, redis, "number", new TypeReference<Long>() {}, 1_234_567L),
              Pair.of(rig.client, redis, "account", new TypeReference<Account>() {}, account(7)),
              Pair.of(
                  rig.client,
                  redis,
                  "50-accounts",
                  new TypeReference<List<Account>>() {},
                  IntStream.range(0, 50).mapToObj(CacheHits::account).toList()));
      pairs.forEach(pair -> pair.measure(warmup / pairs.size()));
      return new CacheHits(pairs.stream().map(pair -> pair.measure(seconds)).toList());
    }
  }

  private static Account account(int number) {
    return new Account("A-" + number, "customer-" + number, "EUR", new BigDecimal("1204.50"), 31);
  }

  private record Pair(String name, int bytes, Runnable get, Runnable hit) {
    static <V> Pair of(
        Entente entente, RedisClient redis, String name, TypeReference<V> type, V value) {
      Cache<V> cache = Cache.builder(name, type).expiry(Duration.ofDays(1)).open(entente, redis);
      cache.put("key", value);
      byte[] key = ("entente:cache:" + name + "/key").getBytes(UTF_8);
      return new Pair(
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

    Size measure(int seconds) {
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
      return new Size(
          name,
          bytes,
          Rounds.median(gets.build()),
          Rounds.median(hits.build()),
          Rounds.median(ratios.build()));
    }

    private static double micros(Runnable read) {
      long start = System.nanoTime();
      for (int i = 0; i < TURN; i++) {
        read.run();
      }
      return (double) (System.nanoTime() - start) / 1e3 / TURN;
    }
  }

  @Override
  public void print() {
    System.out.println("value         bytes   GET us   hit us  hits' rate over GETs'");
    for (Size size : sizes) {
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
