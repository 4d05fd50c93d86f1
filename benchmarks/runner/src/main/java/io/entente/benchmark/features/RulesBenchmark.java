package io.entente.benchmark.features;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.entente.benchmark.harness.AlternatingRounds;
import io.entente.benchmark.harness.BenchmarkResult;
import io.entente.benchmark.harness.BenchmarkServer;
import io.entente.benchmark.harness.TransferClient;
import io.entente.benchmark.load.BankDatabase;
import io.entente.benchmark.load.LoadGenerator;
import io.entente.examples.bank.Bank;
import io.entente.protocol.ErrorCode;
import io.entente.sdk.Entente;
import io.entente.sdk.EntenteException;
import io.entente.sdk.Resource;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;

/**
 * What rules cost, how well a limit holds, how fast plain calls are, and how soon a change arrives.
 *
 * @param hundredRules transactions with no rules, by turns with a hundred
 * @param plainCalls two-branch transactions, by turns with plain calls
 * @param refusingLimit what a flood gets through a limit, over the limit's rate
 * @param waitingLimit the same where the limit has callers wait
 * @param slowestRulesMs from sending rules to the first call that obeys them
 * @param slowestConfigMs from sending a configuration to its arrival at the last watcher
 */
public record RulesBenchmark(
    AlternatingRounds hundredRules,
    AlternatingRounds plainCalls,
    double refusingLimit,
    double waitingLimit,
    double slowestRulesMs,
    double slowestConfigMs)
    implements BenchmarkResult {
  private static final Resource<Bank.Entry, Long> QUOTE =
      Resource.of("bench.quote", Bank.Entry.class, Long.class);
  private static final int RATE = 1000;
  private static final int EXCESS_CALLERS = 32;
  private static final int WATCHERS = 50;
  private static final int CHANGES = 20;

  public static RulesBenchmark measure(Path folder, int warmup, int seconds)
      throws IOException, InterruptedException {
    try (BenchmarkServer server = new BenchmarkServer(folder, Map.of())) {
      server.client.serveCalls(QUOTE, Bank.Entry::amount);
      AlternatingRounds.Turn bare = () -> labelled(server, "{}");
      AlternatingRounds.Turn ruled = () -> labelled(server, aHundredRules());
      AlternatingRounds.Turn plain =
          () -> LoadGenerator.flatOut(() -> () -> quote(server), BenchmarkServer.CALLERS, 1);
      if (warmup > 0) {
        AlternatingRounds.of(warmup, bare, ruled);
      }
      AlternatingRounds rules = AlternatingRounds.of(seconds, bare, ruled);
      put(server, "/v1/rules", "{}");
      if (warmup > 0) {
        AlternatingRounds.of(warmup, () -> server.load(1), plain);
      }
      return new RulesBenchmark(
          rules,
          AlternatingRounds.of(seconds, () -> server.load(1), plain),
          throughLimit(server, "", seconds),
          throughLimit(server, ", 'maxWait': '1s'", seconds),
          slowestRules(server),
          slowestConfig(server));
    }
  }

  private static void quote(BenchmarkServer server) {
    BenchmarkServer.expect(
        BankDatabase.AMOUNT,
        server.client.call(QUOTE, new Bank.Entry(BankDatabase.payer(), BankDatabase.AMOUNT)));
  }

  private static LoadGenerator.Result labelled(BenchmarkServer server, String rules)
      throws InterruptedException {
    put(server, "/v1/rules", rules);
    long before = server.handlers.effects();
    LoadGenerator.Caller caller =
        () ->
            TransferClient.requireFinished(
                server
                    .transfers
                    .plan()
                    .label("channel", "c0")
                    .label("user", "u" + ThreadLocalRandom.current().nextInt(1000))
                    .run());
    LoadGenerator.Result load = LoadGenerator.flatOut(() -> caller, BenchmarkServer.CALLERS, 1);
    BenchmarkServer.expect(2 * load.count(), server.handlers.effects() - before);
    return load;
  }

  /** Each transaction meets four limits, and at each branch a breaker, isolation and a canary. */
  private static String aHundredRules() {
    String generous = "'perSecond': 1000000, 'concurrent': 100000";
    List<String> limits =
        new ArrayList<>(
            List.of(
                "{" + generous + "}",
                "{'label': 'user', " + generous + "}",
                "{'resource': 'bench.*', " + generous + "}"));
    List<String> resources = new ArrayList<>();
    List<String> instances = new ArrayList<>();
    for (int i = 0; i < 19; i++) {
      limits.add("{'label': 'channel', 'value': 'c%d', %s}".formatted(i, generous));
      limits.add("{'token': 't%d', %s}".formatted(i, generous));
      limits.add("{'resource': 'r%d', %s}".formatted(i, generous));
    }
    for (int i = 0; i < 30; i++) {
      resources.add(
          "'%s.*': {'breaker': {}, 'isolation': {}, 'canary': {'version': 'v2', 'percent': 10, 'stickyBy': 'user'}}"
              .formatted(i == 0 ? "bench" : "s" + i));
    }
    for (int i = 0; i < 10; i++) {
      instances.add("{'application': 'a%d', 'weight': 2}".formatted(i));
    }
    return "{'limits': %s, 'resources': {%s}, 'instances': %s}"
        .formatted(limits, String.join(", ", resources), instances);
  }

  /** The limit is new, so its burst is part of the count. */
  private static double throughLimit(BenchmarkServer server, String more, int seconds)
      throws InterruptedException {
    put(server, "/v1/rules", "{}");
    put(server, "/v1/rules", "{'limits': [{'perSecond': " + RATE + more + "}]}");
    long before = server.handlers.effects();
    LoadGenerator.Caller caller =
        () -> {
          try {
            server.transfers.submit();
          } catch (EntenteException e) {
            if (e.code() != ErrorCode.LIMITED) {
              throw e;
            }
          }
        };
    LoadGenerator.Result load = LoadGenerator.flatOut(() -> caller, EXCESS_CALLERS, seconds);
    return (double) (server.handlers.effects() - before) / 2 / load.seconds() / RATE;
  }

  private static double slowestRules(BenchmarkServer server) {
    Resource<Long, Long> absent = Resource.of("bench.absent", Long.class, Long.class);
    long slowest = 0;
    for (long change = 0; change < CHANGES; change++) {
      long start = System.nanoTime();
      put(
          server,
          "/v1/rules",
          "{'resources': {'bench.absent': {'calls': {'fallback': " + change + "}}}}");
      BenchmarkServer.expect(change, server.client.call(absent, 0L));
      slowest = Math.max(slowest, System.nanoTime() - start);
    }
    return (double) slowest / 1e6;
  }

  private static double slowestConfig(BenchmarkServer server) throws InterruptedException {
    List<Entente> watchers = new ArrayList<>();
    Semaphore arrivals = new Semaphore(0);
    long slowest = 0;
    try {
      for (int i = 0; i < WATCHERS; i++) {
        watchers.add(BenchmarkServer.connect(server.coordinator.address()));
        watchers.get(i).config().watch(snapshot -> arrivals.release());
      }
      awaitAll(arrivals);
      for (int change = 0; change < CHANGES; change++) {
        long start = System.nanoTime();
        put(server, "/v1/config/bench", "{'values': {'change': " + change + "}}");
        awaitAll(arrivals);
        slowest = Math.max(slowest, System.nanoTime() - start);
      }
    } finally {
      watchers.forEach(Entente::close);
    }
    return (double) slowest / 1e6;
  }

  private static void awaitAll(Semaphore arrivals) throws InterruptedException {
    if (!arrivals.tryAcquire(WATCHERS, 60, SECONDS)) {
      throw new IllegalStateException("a watcher has not had a configuration after a minute");
    }
  }

  private static void put(BenchmarkServer server, String path, String json) {
    try {
      server.coordinator.put(path, json.replace('\'', '"'));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void print() {
    System.out.println("a hundred rules: " + hundredRules.summary());
    System.out.printf(
        Locale.ROOT,
        "plain calls: %.0f a second, and %.0f transactions; median ratio %.2f, of rounds from %.2f"
            + " to %.2f%n",
        plainCalls.txPerSecondWith(),
        plainCalls.txPerSecondWithout(),
        plainCalls.ratio(),
        plainCalls.lowestRatio(),
        plainCalls.highestRatio());
    System.out.printf(
        Locale.ROOT,
        "a limit of %d a second lets through %.3f of that, or %.3f if callers wait%n",
        RATE,
        refusingLimit,
        waitingLimit);
    System.out.printf(
        Locale.ROOT,
        "the slowest of %d changes: rules %.0f ms, a configuration to %d watchers %.0f ms%n",
        CHANGES,
        slowestRulesMs,
        WATCHERS,
        slowestConfigMs);
  }
}
