package io.entente.benchmark.recovery;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.entente.benchmark.harness.AlternatingRounds;
import io.entente.benchmark.harness.BenchmarkResult;
import io.entente.benchmark.harness.BenchmarkServer;
import io.entente.benchmark.harness.NoOpHandlers;
import io.entente.benchmark.harness.ProcessUsage;
import io.entente.benchmark.harness.TransferClient;
import io.entente.benchmark.load.LoadGenerator;
import io.entente.examples.processes.ClusterProcesses;
import io.entente.examples.processes.CoordinatorProcess;
import io.entente.sdk.Entente;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;

/**
 * Three nodes beside one, by turns; and then the leader's kill -9 under load, again and again.
 *
 * @param pausesMs for each kill, the time until a transaction that was sent after it had finished
 */
public record ClusterBenchmark(
    AlternatingRounds throughput,
    double aloneP50Ms,
    double replicatedP50Ms,
    double residentMiB,
    List<Double> pausesMs,
    double medianPauseMs)
    implements BenchmarkResult {
  private static final int ROUNDS = 5;

  public static ClusterBenchmark measure(Path folder, int kills, int warmup, int seconds)
      throws Exception {
    try (BenchmarkServer one = new BenchmarkServer(folder.resolve("one"), Map.of());
        ClusterProcesses three =
            new ClusterProcesses(
                BenchmarkServer.launcher(),
                BenchmarkServer.environment(Map.of()),
                folder.resolve("three"),
                null);
        Entente client = BenchmarkServer.connect(three.address())) {
      NoOpHandlers handlers = new NoOpHandlers(client);
      TransferClient transfers =
          new TransferClient(client, NoOpHandlers.FIRST, NoOpHandlers.SECOND);
      System.err.println("warming up each for " + warmup + " s");
      one.load(warmup);
      load(transfers, handlers, warmup);
      AlternatingRounds rounds =
          AlternatingRounds.of(
              ROUNDS, () -> one.load(seconds), () -> load(transfers, handlers, seconds));
      double alone =
          LoadGenerator.flatOut(() -> one.transfers::submit, 1, seconds).percentileMs(50);
      double replicated =
          LoadGenerator.flatOut(() -> transfers::submit, 1, seconds).percentileMs(50);
      double resident = ProcessUsage.of(three.node(three.leader()).child()).peakResidentMiB();
      List<Double> pauses = new ArrayList<>();
      for (int kill = 0; kill < kills; kill++) {
        pauses.add(pause(three, transfers, handlers, seconds));
      }
      if (!three.agree()) {
        throw new IllegalStateException("the nodes' states differ");
      }
      return new ClusterBenchmark(
          rounds,
          alone,
          replicated,
          resident,
          pauses,
          AlternatingRounds.median(pauses.stream().mapToDouble(each -> each)));
    }
  }

  private static LoadGenerator.Result load(
      TransferClient transfers, NoOpHandlers handlers, int seconds) throws InterruptedException {
    long before = handlers.effects();
    LoadGenerator.Result load =
        LoadGenerator.flatOut(() -> transfers::submit, BenchmarkServer.CALLERS, seconds);
    // With no barrier, an election makes the Confirms in flight run twice.
    BenchmarkServer.expect(
        2 * load.count(), Math.min(2 * load.count(), handlers.effects() - before));
    return load;
  }

  private static double pause(
      ClusterProcesses three, TransferClient transfers, NoOpHandlers handlers, int seconds)
      throws Exception {
    Set<String> confirmed = ConcurrentHashMap.newKeySet();
    handlers.confirmListener = branch -> confirmed.add(branch.xid() + branch.name());
    FutureTask<LoadGenerator.Result> running =
        new FutureTask<>(
            () ->
                LoadGenerator.flatOut(
                    () -> transfers::submit, BenchmarkServer.CALLERS, 2 * seconds));
    new Thread(running).start();
    SECONDS.sleep(seconds);
    CoordinatorProcess leader = three.node(three.leader());
    long start = System.nanoTime();
    leader.child().kill();
    transfers.submit();
    double pauseMs = (double) (System.nanoTime() - start) / 1e6;
    BenchmarkServer.expect(2 * (running.get().count() + 1), confirmed.size());
    leader.restart();
    three.awaitWhole();
    three.awaitNoneOpen();
    return pauseMs;
  }

  @Override
  public void print() {
    System.out.printf(
        Locale.ROOT,
        "one node, and with replication to two more: %s%none caller's p50: %.1f ms without, %.1f"
            + " with%nthe leader held at most %.0f MiB%npauses after its kill -9: %s ms; median"
            + " %.0f%n",
        throughput.summary(),
        aloneP50Ms,
        replicatedP50Ms,
        residentMiB,
        pausesMs.stream().map(Math::round).toList(),
        medianPauseMs);
  }
}
