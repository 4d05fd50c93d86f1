package io.entente.chaos.faults;

import static java.util.Objects.requireNonNull;

import io.entente.chaos.workload.AcknowledgedOutcomes;
import io.entente.chaos.workload.TransferCallers;
import io.entente.examples.processes.ChildProcess;
import io.entente.examples.processes.ClusterProcesses;
import io.entente.examples.processes.CoordinatorProcess;
import io.entente.examples.processes.DemoWorkspace;
import io.entente.examples.processes.RunningCoordinator;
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
public final class PowerCuts implements AutoCloseable {
  private final DemoWorkspace workspace;
  private final Map<String, Integer> counts;

  /** By data directory. */
  private final Map<Path, LoopDeviceDisk> disks = new HashMap<>();

  public PowerCuts(DemoWorkspace workspace, Map<String, Integer> counts) {
    this.workspace = workspace;
    this.counts = counts;
  }

  public CoordinatorProcess startOneNode() throws IOException {
    disks.put(workspace.data(), new LoopDeviceDisk(workspace.data()));
    return workspace.coordinator();
  }

  public ClusterProcesses startCluster() throws IOException {
    for (String id : ClusterProcesses.IDS) {
      disks.put(workspace.data(id), new LoopDeviceDisk(workspace.data(id)));
    }
    // A short log, so that cuts come soon after snapshots are taken and installed.
    return workspace.cluster(Map.of("ENTENTE_MAX_RAFT_LOG", "64KiB"), null);
  }

  /** After each cut, every outcome that was heard before it must still be in the log. */
  public void inject(
      int cuts, RunningCoordinator coordinator, TransferCallers callers, RandomGenerator random)
      throws IOException,
          InterruptedException,
          ExecutionException,
          AcknowledgedOutcomes.LostOutcomeException {
    for (int done = 0; done < cuts; done++) {
      callers.awaitProgress(30 + random.nextInt(50));
      List<CoordinatorProcess> targets =
          coordinator instanceof ClusterProcesses nodes
              ? choose(nodes, done % 2 == 0 ? nodes.ids().size() : 1 + random.nextInt(2), random)
              : List.of((CoordinatorProcess) coordinator);
      String name = "power cut of " + targets.size() + " of " + disks.size() + " nodes";
      counts.merge(name, 1, Integer::sum);
      cut(targets);
      long cutAt = System.nanoTime();
      if (2 * targets.size() < disks.size()) {
        callers.awaitProgress(random.nextInt(150)); // Sometimes enough for it to need a snapshot.
      }
      callers.pause(); // The processor is better spent on the restart.
      restart(targets);
      int checked = callers.acknowledged.check(coordinator, cutAt, Duration.ofDays(1));
      counts.merge("outcomes found again after a cut", checked, Integer::sum);
      if (coordinator instanceof ClusterProcesses nodes) {
        nodes.awaitWhole();
      }
      System.out.printf("%4d  %s; so far %s%n", done + 1, name, callers.tally);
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

  private void cut(List<CoordinatorProcess> targets) throws IOException {
    ChildProcess.signal("KILL", targets.stream().map(each -> each.child().handle()).toList());
    for (CoordinatorProcess target : targets) {
      target.child().awaitExit();
      requireNonNull(disks.get(target.data())).loseUnsyncedWrites();
    }
  }

  private static void restart(List<CoordinatorProcess> targets)
      throws InterruptedException, ExecutionException {
    ExecutorService threads = Executors.newCachedThreadPool();
    List<Future<?>> starts = new ArrayList<>();
    for (CoordinatorProcess target : targets) {
      starts.add(
          threads.submit(
              () -> {
                target.restart();
                return target;
              }));
    }
    threads.shutdown();
    for (Future<?> start : starts) {
      start.get();
    }
  }

  @Override
  public void close() throws IOException {
    for (LoopDeviceDisk disk : disks.values()) {
      disk.close();
    }
  }
}
