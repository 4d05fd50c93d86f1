package io.entente.benchmark.features;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.entente.benchmark.harness.AlternatingRounds;
import io.entente.benchmark.harness.BenchmarkResult;
import io.entente.benchmark.harness.BenchmarkServer;
import io.entente.benchmark.harness.NoOpHandlers;
import io.entente.benchmark.load.LoadGenerator;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;

/**
 * What the console's pages ask for first, on a long history and beside a steady load, and what a
 * search that finds nothing does to that load.
 *
 * @param pages how long each page's requests take
 * @param wholeSearchSeconds how long that search takes to get through all the history
 */
public record ConsoleBenchmark(
    long stored,
    Map<String, PageTimes> pages,
    double wholeSearchSeconds,
    Commits without,
    Commits with)
    implements BenchmarkResult {
  private static final int RATE = 2000;
  private static final int LOADS = 10;
  private static final int ROUNDS = 7;
  private static final String LIST = "/v1/transactions?";
  private static final String NO_MATCH = LIST + "label=no=match";

  /** The server's first load of a page, when it has yet to load the code, and the later ones. */
  record PageTimes(double firstMs, double medianMs, double slowestMs) {
    static PageTimes of(List<Double> ms) {
      List<Double> later = ms.subList(1, ms.size());
      return new PageTimes(
          ms.get(0),
          AlternatingRounds.median(later.stream().mapToDouble(each -> each)),
          Collections.max(later));
    }
  }

  /** The medians of the rounds, but for the longest of all. */
  record Commits(double p50Ms, double p99Ms, double longestMs) {
    static Commits of(List<LoadGenerator.Result> rounds) {
      return new Commits(
          AlternatingRounds.median(rounds.stream().mapToDouble(round -> round.percentileMs(50))),
          AlternatingRounds.median(rounds.stream().mapToDouble(round -> round.percentileMs(99))),
          rounds.stream().mapToDouble(round -> round.percentileMs(100)).max().orElseThrow());
    }
  }

  public static ConsoleBenchmark measure(Path folder, long transactions, int warmup, int seconds)
      throws IOException, InterruptedException {
    try (BenchmarkServer server = new BenchmarkServer(folder, Map.of())) {
      ConsoleClient console =
          new ConsoleClient(server.coordinator.httpAddress(), new ObjectMapper());
      String oldest = server.transfers.plan().run().xid();
      System.err.println("running " + transactions + " transactions");
      long stored = 1;
      Instant middle = Instant.now();
      while (stored < transactions) {
        stored += server.load(seconds).count();
        middle = stored < transactions / 2 ? Instant.now() : middle;
      }
      console.get("/v1/identity"); // So that no page pays for starting this side's client.
      server.load(warmup, RATE);
      Map<String, List<String>> pages = pages(oldest, middle);
      var browsing = CompletableFuture.supplyAsync(() -> console.loads(pages));
      while (!browsing.isDone()) {
        server.load(1, RATE);
      }
      long start = System.nanoTime();
      console.search(() -> true);
      double wholeSeconds = (double) (System.nanoTime() - start) / 1e9;

      List<LoadGenerator.Result> without = new ArrayList<>();
      List<LoadGenerator.Result> with = new ArrayList<>();
      for (int round = 0; round < ROUNDS; round++) {
        without.add(server.load(seconds, RATE));
        with.add(underSearch(server, console, seconds));
      }
      return new ConsoleBenchmark(
          stored, browsing.join(), wholeSeconds, Commits.of(without), Commits.of(with));
    }
  }

  private static Map<String, List<String>> pages(String oldest, Instant middle) {
    String one = "/v1/transactions/" + oldest;
    Map<String, List<String>> pages = new LinkedHashMap<>();
    pages.put(
        "overview",
        List.of(
            "/v1/identity",
            "/v1/overview",
            "/v1/alerts",
            "/v1/alerts/local",
            LIST + "stuck=true&limit=10",
            LIST + "limit=10"));
    pages.put("latest", List.of(LIST + "limit=50"));
    pages.put(
        "by status and resource",
        List.of(LIST + "status=committed&resource=" + NoOpHandlers.FIRST.name()));
    pages.put("by time", List.of(LIST + "until=" + middle));
    pages.put("no match, first page", List.of(NO_MATCH));
    pages.put("oldest transaction", List.of(one, one + "/calls", "/v1/lines?xid=" + oldest));
    for (String name : List.of("participants", "locks", "sequences", "cluster", "lines")) {
      pages.put(name, List.of("/v1/" + name));
    }
    return pages;
  }

  private static LoadGenerator.Result underSearch(
      BenchmarkServer server, ConsoleClient console, int seconds) throws InterruptedException {
    AtomicBoolean wanted = new AtomicBoolean(true);
    CompletableFuture<Void> searching =
        CompletableFuture.runAsync(
            () -> {
              while (wanted.get()) {
                console.search(wanted::get);
              }
            });
    try {
      return server.load(seconds, RATE);
    } finally {
      wanted.set(false);
      searching.join();
    }
  }

  private record ConsoleClient(URI server, ObjectMapper json) {
    /** A page's requests go one after the other here, and side by side in a browser. */
    Map<String, PageTimes> loads(Map<String, List<String>> pages) {
      Map<String, List<Double>> times = new LinkedHashMap<>();
      for (int i = 0; i < LOADS; i++) {
        pages.forEach(
            (name, targets) -> {
              long start = System.nanoTime();
              targets.forEach(this::get);
              double ms = (double) (System.nanoTime() - start) / 1e6;
              times.computeIfAbsent(name, any -> new ArrayList<>()).add(ms);
            });
      }
      Map<String, PageTimes> loads = new LinkedHashMap<>();
      times.forEach((name, ms) -> loads.put(name, PageTimes.of(ms)));
      return loads;
    }

    void search(BooleanSupplier wanted) {
      JsonNode next = get(NO_MATCH).get("next");
      while (!next.isNull() && wanted.getAsBoolean()) {
        next = get(NO_MATCH + "&after=" + next.asText()).get("next");
      }
    }

    private JsonNode get(String target) {
      try (InputStream in = server.resolve(target).toURL().openStream()) {
        return json.readTree(in);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  @Override
  public void print() {
    System.out.printf(
        Locale.ROOT, "a history of %d transactions, beside %d a second%n", stored, RATE);
    pages.forEach(
        (page, loads) ->
            System.out.printf(
                Locale.ROOT,
                "%-24s first %4.0f ms, then median %4.0f and slowest %4.0f%n",
                page,
                loads.firstMs,
                loads.medianMs,
                loads.slowestMs));
    System.out.printf(
        Locale.ROOT,
        "a search through all of it: %.1f s%ncommits without it: %s%ncommits with it:    %s%n",
        wholeSearchSeconds,
        without,
        with);
  }
}
