package io.entente.chaos.faults;

import io.entente.chaos.workload.TransferCallers;
import io.entente.examples.processes.ChildProcess;
import io.entente.examples.processes.ClusterProcesses;
import io.entente.examples.processes.CoordinatorProcess;
import java.io.IOException;
import java.util.Locale;
import java.util.Map;
import java.util.random.RandomGenerator;

/**
 * Kills a cluster's leader again and again, with every other fault after the first kill, and then
 * one now and again.
 */
public final class LeaderFaults {
  private enum LeaderFault {
    LEADER_FROZEN,
    LEADER_CUT_OFF,
    LEADER_CANNOT_SEND,
    LEADER_CANNOT_RECEIVE,
    ALL_KILLED,
    LEADER_LOSES_ITS_DISK,
    LEADER_STOPPED
  }

  private final ClusterProcesses nodes;
  private final TransferCallers callers;
  private final Map<String, Integer> counts;

  public LeaderFaults(
      ClusterProcesses nodes, TransferCallers callers, Map<String, Integer> counts) {
    this.nodes = nodes;
    this.callers = callers;
    this.counts = counts;
  }

  public void inject(int kills, RandomGenerator random) throws IOException, InterruptedException {
    LeaderFault[] others = LeaderFault.values();
    for (int done = 0; done < kills; done++) {
      callers.awaitProgress(30 + random.nextInt(50));
      String leader = nodes.leader();
      nodes.node(leader).child().kill();
      counts.merge("kill -9 the leader", 1, Integer::sum);
      if (random.nextBoolean()) {
        callers.awaitProgress(50); // The other two must go on without it.
      }
      nodes.node(leader).restart();
      System.out.printf("%4d  kill -9 %s; so far %s%n", done + 1, leader, callers.tally);
      if (done == 0) {
        for (LeaderFault fault : others) {
          inject(fault);
        }
      } else if (random.nextBoolean()) {
        inject(others[random.nextInt(others.length)]);
      }
    }
    nodes.awaitWhole();
  }

  /** Each lasts until the tellers have made progress in spite of it. */
  private void inject(LeaderFault fault) throws IOException, InterruptedException {
    nodes.awaitWhole();
    callers.awaitProgress(30);
    String id = nodes.leader();
    CoordinatorProcess leader = nodes.node(id);
    String name = fault.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    counts.merge(name, 1, Integer::sum);
    System.out.println("      " + name);
    switch (fault) {
      case LEADER_FROZEN -> {
        leader.child().freeze();
        callers.awaitProgress(50);
        leader.child().thaw();
      }
      case ALL_KILLED -> {
        ChildProcess.signal(
            "KILL", nodes.ids().stream().map(each -> nodes.node(each).child().handle()).toList());
        for (String each : nodes.ids()) {
          nodes.node(each).child().awaitExit();
          nodes.node(each).restart();
        }
      }
      case LEADER_LOSES_ITS_DISK -> {
        leader.child().kill();
        leader.empty();
        leader.restart();
      }
      case LEADER_STOPPED -> {
        leader.child().stop();
        leader.restart();
      }
      default -> {
        nodes.cut(
            id,
            fault != LeaderFault.LEADER_CANNOT_RECEIVE,
            fault != LeaderFault.LEADER_CANNOT_SEND);
        callers.awaitProgress(50);
        nodes.mend();
      }
    }
    nodes.awaitWhole();
  }
}
