package io.entente.benchmark;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.entente.benchmark.load.Load;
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
record Replication(
    Rounds throughput,
    double aloneP50Ms,
    double replicatedP50Ms,
    double residentMiB,
    List<Double> pausesMs,
    double medianPauseMs)
    implements Figures {
  private static final int ROUNDS = 5;

  static Replication measure(Path folder, int kills, int warmup, int seconds) throws Exception {
    try (Rig one = new Rig(folder.resolve("one"), Map.of());
        ClusterProcesses three =
            new ClusterProcesses(
                Rig.launcher(), Rig.environment(Map.of()), folder.resolve("three"), null);
        Entente client = Rig.connect(three.address())) {
      NoOp handlers = new NoOp(client);
      Transfers transfers = new Transfers(client, NoOp.FIRST, NoOp.SECOND);
      System.err.println("warming up each for " + warmup + " s");
      one.load(warmup);
      load(transfers, handlers, warmup);
      Rounds rounds =
          Rounds.of(ROUNDS, () -> one.load(seconds), () -> load(transfers, handlers, seconds));
      double alone = Load.flatOut(() -> one.transfers::submit, 1, seconds).percentileMs(50);
      double replicated = Load.flatOut(() -> transfers::submit, 1, seconds).percentileMs(50);
      double resident = Usage.of(three.node(three.leader()).child()).peakResidentMiB();
      List<Double> pauses = new ArrayList<>();
      for (int kill = 0; kill < kills; kill++) {
        pauses.add(pause(three, transfers, handlers, seconds));
      }
      if (!three.agree()) {
        throw new IllegalStateException("the nodes' states differ");
      }
      return new Replication(
          rounds,
          alone,
          replicated,
          resident,
          pauses,
          Rounds.median(pauses.stream().mapToDouble(each -> each)));
    }
  }

  private static Load.Result load(Transfers transfers, NoOp handlers, int seconds)
      throws InterruptedException {
    long before = handlers.effects();
    Load.Result load = Load.flatOut(() -> transfers::submit, Rig.CALLERS, seconds);
    // With no barrier, an election makes the Confirms in flight run twice.
    Rig.expect(2 * load.count(), Math.min(2 * load.count(), handlers.effects() - before));
    return load;
  }

  private static double pause(
      ClusterProcesses three, Transfers transfers, NoOp handlers, int seconds) throws Exception {
    Set<String> confirmed = ConcurrentHashMap.newKeySet();
    handlers.witness = branch -> confirmed.add(branch.xid() + branch.name());
    FutureTask<Load.Result> running =
        new FutureTask<>(() -> Load.flatOut(() -> transfers::submit, Rig.CALLERS, 2 * seconds));
    new Thread(running).start();
    SECONDS.sleep(seconds);
    CoordinatorProcess leader = three.node(three.leader());
    long start = System.nanoTime();
    leader.child().kill();
    transfers.submit();
    double pauseMs = (double) (System.nanoTime() - start) / 1e6;
    Rig.expect(2 * (running.get().count() + 1), confirmed.size());
    leader.restart();
    three.awaitWhole();
    three.awaitNoneOpen();
    return pauseMs;
  }

  @Override
  public void print() {
    System.out.printf(
        Locale.ROOT,
        "one node, and with replication to two more: %s%none caller's p50: %.1f ms without, %.1f with%nthe leader held at most %.0f MiB%npauses after its kill -9: %s ms; median %.0f%n",
        throughput.summary(),
        aloneP50Ms,
        replicatedP50Ms,
        residentMiB,
        pausesMs.stream().map(Math::round).toList(),
        medianPauseMs);
  }
}
