package io.entente.chaos;

import static java.util.Objects.requireNonNull;

import io.entente.examples.processes.ChildProcess;
import io.entente.examples.processes.ClusterProcesses;
import io.entente.examples.processes.RunningCoordinator;
import io.entente.examples.processes.CoordinatorProcess;
import io.entente.examples.processes.DemoWorkspace;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.random.RandomGenerator;

/**
 * Runs the coordinator on disks of its own, and cuts their power while it works. The banks keep
 * theirs, so they remember every call that the coordinator has made.
 */
final class PowerCuts implements AutoCloseable {
  private final DemoWorkspace workspace;
  private final Map<String, Integer> counts;

  /** By data directory. */
  private final Map<Path, LoopDisk> disks = new HashMap<>();

  PowerCuts(DemoWorkspace workspace, Map<String, Integer> counts) {
    this.workspace = workspace;
    this.counts = counts;
  }

  CoordinatorProcess startOneNode() throws IOException {
    disks.put(workspace.data(), new LoopDisk(workspace.data()));
    return workspace.coordinator();
  }

  ClusterProcesses startCluster() throws IOException {
    for (String id : ClusterProcesses.IDS) {
      disks.put(workspace.data(id), new LoopDisk(workspace.data(id)));
    }
    // A short log, so that cuts come soon after snapshots are taken and installed.
    return workspace.cluster(Map.of("ENTENTE_MAX_RAFT_LOG", "64KiB"), null);
  }

  /** After each cut, every outcome that was heard before it must still be in the log. */
  void inflict(int cuts, RunningCoordinator coordinator, Tellers tellers, RandomGenerator random)
      throws IOException, InterruptedException, ExecutionException, Receipts.LostException {
    for (int done = 0; done < cuts; done++) {
      tellers.awaitProgress(30 + random.nextInt(50));
      List<CoordinatorProcess> victims =
          coordinator instanceof ClusterProcesses nodes
              ? choose(nodes, done % 2 == 0 ? nodes.ids().size() : 1 + random.nextInt(2), random)
              : List.of((CoordinatorProcess) coordinator);
      String name = "power cut of " + victims.size() + " of " + disks.size() + " nodes";
      counts.merge(name, 1, Integer::sum);
      cut(victims);
      long cutAt = System.nanoTime();
      if (2 * victims.size() < disks.size()) {
        tellers.awaitProgress(random.nextInt(150)); // Sometimes enough for it to need a snapshot.
      }
      tellers.rest(); // The processor is better spent on the restart.
      restart(victims);
      int checked = tellers.receipts.check(coordinator, cutAt, Duration.ofDays(1));
      counts.merge("outcomes found again after a cut", checked, Integer::sum);
      if (coordinator instanceof ClusterProcesses nodes) {
        nodes.awaitWhole();
      }
      System.out.printf("%4d  %s; so far %s%n", done + 1, name, tellers.tally);
    }
  }

  private static List<CoordinatorProcess> choose(
      ClusterProcesses nodes, int count, RandomGenerator random) {
    List<CoordinatorProcess> chosen =
        new ArrayList<>(nodes.ids().stream().map(nodes::node).toList());
    while (chosen.size() > count) {
      chosen.remove(random.nextInt(chosen.size()));
    }
    return chosen;
  }

  private void cut(List<CoordinatorProcess> victims) throws IOException {
    ChildProcess.signal("KILL", victims.stream().map(each -> each.child().handle()).toList());
    for (CoordinatorProcess victim : victims) {
      victim.child().awaitExit();
      requireNonNull(disks.get(victim.data())).loseUnsyncedWrites();
    }
  }

  private static void restart(List<CoordinatorProcess> victims)
      throws InterruptedException, ExecutionException {
    ExecutorService threads = Executors.newCachedThreadPool();
    List<Future<?>> starts = new ArrayList<>();
    for (CoordinatorProcess victim : victims) {
      starts.add(
          threads.submit(
              () -> {
                victim.restart();
                return victim;
              }));
    }
    threads.shutdown();
    for (Future<?> start : starts) {
      start.get();
    }
  }

  @Override
  public void close() throws IOException {
    for (LoopDisk disk : disks.values()) {
      disk.close();
    }
  }
}
