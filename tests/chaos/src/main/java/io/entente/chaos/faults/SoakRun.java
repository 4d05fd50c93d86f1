package io.entente.chaos.faults;

import io.entente.chaos.usage.NodeUsage;
import io.entente.chaos.usage.UsageHistory;
import io.entente.chaos.workload.AcknowledgedOutcomes;
import io.entente.chaos.workload.TransferCallers;
import io.entente.examples.processes.ChildProcess;
import io.entente.examples.processes.ClusterProcesses;
import io.entente.examples.processes.CoordinatorProcess;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/** Gives a cluster one random fault after another for a set time, and measures its nodes. */
public final class SoakRun {
  /** This node is never restarted, since a restart would hide a leak. */
  public static final String NEVER_RESTARTED = "a";

  private static final int MOST_SAMPLES = 60;
  private static final int LONGEST_PAUSE_MS = 20_000;
  private static final int LONGEST_FREEZE_MS = 8000;

  /** The exit code after SIGKILL. */
  private static final int KILLED = 137;

  private enum Fault {
    LEADER_KILLED,
    LEADER_FROZEN,
    LEADER_TRANSFERRED,
    FOLLOWER_EMPTIED,
    LEADER_STOPPED,
    FOLLOWER_KILLED,
    FOLLOWER_FROZEN,
    FOLLOWER_STOPPED
  }

  private final ClusterProcesses nodes;
  private final TransferCallers callers;
  private final Map<String, Integer> counts;
  private final Duration length;

  public SoakRun(
      ClusterProcesses nodes,
      TransferCallers callers,
      Map<String, Integer> counts,
      Duration length) {
    this.nodes = nodes;
    this.callers = callers;
    this.counts = counts;
    this.length = length;
  }

  /** The heap is resident from the start, so that any growth of resident memory is outside it. */
  public static Map<String, String> settings(Duration length) {
    return Map.of(
        "ENTENTE_JAVA_OPTS", "-Xms256m -Xmx256m -XX:+AlwaysPreTouch -XX:TieredStopAtLevel=1",
        "ENTENTE_RETENTION", retention(length).toString(),
        "ENTENTE_MAX_RAFT_LOG", "2MiB");
  }

  /** It outlasts any fault, or a caller that sends its xid again would move the money twice. */
  private static Duration retention(Duration length) {
    return Duration.ofSeconds(length.toMinutes() < 10 ? 30 : 120);
  }

  /** It begins with each fault once, and goes on at random. */
  public UsageHistory run(RandomGenerator random)
      throws IOException, InterruptedException, AcknowledgedOutcomes.LostOutcomeException {
    UsageHistory usageHistory = new UsageHistory();
    Fault[] faults = Fault.values();
    Duration nextSample = Duration.ZERO;
    long start = System.nanoTime();
    for (int done = 0; ; done++) {
      Thread.sleep(done < faults.length ? 0 : random.nextInt(LONGEST_PAUSE_MS));
      callers.awaitProgress(50);
      Duration now = Duration.ofNanos(System.nanoTime() - start);
      if (now.compareTo(nextSample) >= 0) {
        for (String id : nodes.ids()) {
          usageHistory.add(now, id, NodeUsage.of(nodes.node(id)));
        }
        nextSample = nextSample.plus(length.dividedBy(MOST_SAMPLES));
      }
      if (now.compareTo(length) >= 0) {
        return usageHistory;
      }
      Fault fault = faults[done < faults.length ? done : random.nextInt(faults.length)];
      String name = fault.name().toLowerCase(Locale.ROOT).replace('_', ' ');
      System.out.printf(
          "%3d:%02d  %s; so far %s%n", now.toMinutes(), now.toSecondsPart(), name, callers.tally);
      inject(fault, random);
      counts.merge(name, 1, Integer::sum);
      nodes.awaitWhole();
      int checked =
          callers.acknowledged.check(nodes, System.nanoTime(), retention(length).dividedBy(2));
      counts.merge("outcomes found again after a fault", checked, Integer::sum);
    }
  }

  private void inject(Fault fault, RandomGenerator random)
      throws IOException, InterruptedException {
    switch (fault) {
      case LEADER_KILLED -> restart(restartableLeader(random), ChildProcess::kill, random);
      case LEADER_STOPPED -> restart(restartableLeader(random), SoakRun::stop, random);
      case FOLLOWER_KILLED ->
          restart(nodes.node(follower(false, random)), ChildProcess::kill, random);
      case FOLLOWER_STOPPED -> restart(nodes.node(follower(false, random)), SoakRun::stop, random);
      case LEADER_FROZEN -> freeze(nodes.leader(), random);
      case FOLLOWER_FROZEN -> freeze(follower(true, random), random);
      case LEADER_TRANSFERRED -> transfer(follower(true, random));
      case FOLLOWER_EMPTIED -> {
        CoordinatorProcess follower = nodes.node(follower(false, random));
        follower.child().kill();
        follower.empty();
        follower.restart();
      }
    }
  }

  private String follower(boolean includeNeverRestarted, RandomGenerator random) {
    String leader = nodes.leader();
    List<String> ids =
        nodes.ids().stream()
            .filter(
                id -> !id.equals(leader) && (includeNeverRestarted || !id.equals(NEVER_RESTARTED)))
            .toList();
    return ids.get(random.nextInt(ids.size()));
  }

  private CoordinatorProcess restartableLeader(RandomGenerator random) {
    String leader = nodes.leader();
    if (leader.equals(NEVER_RESTARTED)) {
      leader = follower(false, random);
      transfer(leader);
    }
    return nodes.node(leader);
  }

  /** An election on a busy machine can overtake a transfer, which is then counted as failed. */
  private void transfer(String id) {
    try {
      nodes.node(id).command("cluster", "transfer", id);
    } catch (IOException e) {
      System.out.println("        " + String.valueOf(e.getMessage()).strip());
      counts.merge("transfers that failed", 1, Integer::sum);
    }
  }

  private void restart(CoordinatorProcess node, Consumer<ChildProcess> end, RandomGenerator random)
      throws IOException, InterruptedException {
    end.accept(node.child());
    callers.awaitProgress(random.nextInt(200));
    node.restart();
  }

  private static void stop(ChildProcess node) {
    long start = System.nanoTime();
    if (node.stop() == KILLED) {
      throw new IllegalStateException("a node has not stopped within a minute of SIGTERM");
    }
    System.out.printf(
        "        it stopped in %d ms%n", Duration.ofNanos(System.nanoTime() - start).toMillis());
  }

  private void freeze(String id, RandomGenerator random) throws IOException, InterruptedException {
    nodes.node(id).child().freeze();
    Thread.sleep(random.nextInt(LONGEST_FREEZE_MS));
    nodes.node(id).child().thaw();
  }
}
