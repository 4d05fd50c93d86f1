package io.entente.chaos;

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
final class LeaderFaults {
  private enum Other {
    LEADER_FROZEN,
    LEADER_CUT_OFF,
    LEADER_CANNOT_SEND,
    LEADER_CANNOT_RECEIVE,
    ALL_KILLED,
    LEADER_LOSES_ITS_DISK,
    LEADER_STOPPED
  }

  private final ClusterProcesses nodes;
  private final Tellers tellers;
  private final Map<String, Integer> counts;

  LeaderFaults(ClusterProcesses nodes, Tellers tellers, Map<String, Integer> counts) {
    this.nodes = nodes;
    this.tellers = tellers;
    this.counts = counts;
  }

  void inflict(int kills, RandomGenerator random) throws IOException, InterruptedException {
    Other[] others = Other.values();
    for (int done = 0; done < kills; done++) {
      tellers.awaitProgress(30 + random.nextInt(50));
      String leader = nodes.leader();
      nodes.node(leader).child().kill();
      counts.merge("kill -9 the leader", 1, Integer::sum);
      if (random.nextBoolean()) {
        tellers.awaitProgress(50); // The other two must go on without it.
      }
      nodes.node(leader).restart();
      System.out.printf("%4d  kill -9 %s; so far %s%n", done + 1, leader, tellers.tally);
      if (done == 0) {
        for (Other fault : others) {
          inflict(fault);
        }
      } else if (random.nextBoolean()) {
        inflict(others[random.nextInt(others.length)]);
      }
    }
    nodes.awaitWhole();
  }

  /** Each lasts until the tellers have made progress in spite of it. */
  private void inflict(Other fault) throws IOException, InterruptedException {
    nodes.awaitWhole();
    tellers.awaitProgress(30);
    String id = nodes.leader();
    CoordinatorProcess leader = nodes.node(id);
    String name = fault.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    counts.merge(name, 1, Integer::sum);
    System.out.println("      " + name);
    switch (fault) {
      case LEADER_FROZEN -> {
        leader.child().freeze();
        tellers.awaitProgress(50);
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
        nodes.cut(id, fault != Other.LEADER_CANNOT_RECEIVE, fault != Other.LEADER_CANNOT_SEND);
        tellers.awaitProgress(50);
        nodes.mend();
      }
    }
    nodes.awaitWhole();
  }
}
