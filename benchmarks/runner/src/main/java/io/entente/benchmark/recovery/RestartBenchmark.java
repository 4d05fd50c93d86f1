package io.entente.benchmark.recovery;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.entente.benchmark.harness.BenchmarkResult;
import io.entente.benchmark.harness.BenchmarkServer;
import io.entente.benchmark.load.LoadGenerator;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/**
 * Kills the server under full load and starts it again at once, while the load goes on.
 *
 * @param finishedMs for each kill, the time from the restart until no transaction that began before
 *     it was open
 * @param longestWaitMs for each kill, the longest that a caller waited
 */
public record RestartBenchmark(
    List<Double> readyMs, List<Double> finishedMs, List<Double> longestWaitMs)
    implements BenchmarkResult {
  private static final long POLL_MS = 50;

  public static RestartBenchmark measure(Path folder, int kills, int warmup, int seconds)
      throws IOException, InterruptedException, ExecutionException {
    RestartBenchmark figures =
        new RestartBenchmark(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    try (BenchmarkServer server = new BenchmarkServer(folder, Map.of())) {
      server.load(warmup);
      for (int kill = 0; kill < kills; kill++) {
        figures.kill(server, seconds);
      }
    }
    return figures;
  }

  private void kill(BenchmarkServer server, int seconds)
      throws IOException, InterruptedException, ExecutionException {
    // With no barrier, a Confirm whose answer was lost in the kill runs twice.
    Set<String> confirmed = ConcurrentHashMap.newKeySet();
    server.coordinator.awaitNoneOpen();
    server.handlers.confirmListener = branch -> confirmed.add(branch.xid() + branch.name());
    FutureTask<LoadGenerator.Result> running =
        new FutureTask<>(
            () ->
                LoadGenerator.flatOut(
                    () -> server.transfers::submit, BenchmarkServer.CALLERS, 2 * seconds));
    new Thread(running).start();
    SECONDS.sleep(seconds);
    server.coordinator.child().kill();
    long start = System.nanoTime();
    long restartedAt = System.currentTimeMillis();
    readyMs.add(server.restart());
    while (hasOpen(server, "active", restartedAt) || hasOpen(server, "committing", restartedAt)) {
      MILLISECONDS.sleep(POLL_MS);
    }
    finishedMs.add((double) (System.nanoTime() - start) / 1e6);
    LoadGenerator.Result load = running.get();
    longestWaitMs.add(load.percentileMs(100));
    BenchmarkServer.expect(2 * load.count(), confirmed.size());
  }

  /** A list's cursor is a {@code began}, which is in microseconds. */
  private static boolean hasOpen(BenchmarkServer server, String status, long beganBeforeMs)
      throws IOException {
    URI list =
        server
            .coordinator
            .httpAddress()
            .resolve(
                "/v1/transactions?limit=1&status=" + status + "&after=" + beganBeforeMs * 1000);
    try (InputStream in = list.toURL().openStream()) {
      return !new ObjectMapper().readTree(in).required("transactions").isEmpty();
    }
  }

  @Override
  public void print() {
    System.out.println("kill  ready ms  earlier ones finished ms  longest wait ms");
    for (int i = 0; i < readyMs.size(); i++) {
      System.out.printf(
          Locale.ROOT,
          "%4d %9.0f %25.0f %16.0f%n",
          i + 1,
          readyMs.get(i),
          finishedMs.get(i),
          longestWaitMs.get(i));
    }
  }
}
