package io.entente.examples.bank.demo;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.entente.examples.bank.Transfer;
import io.entente.examples.bank.audit.AuditedBank;
import io.entente.examples.bank.audit.OutcomeTally;
import io.entente.examples.processes.ChildProcess;
import io.entente.examples.processes.ClusterProcesses;
import io.entente.examples.processes.CoordinatorProcess;
import io.entente.examples.processes.RunningCoordinator;
import io.entente.sdk.Entente;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Many callers making transfers in both directions, with the coordinator killed among them. */
final class ConcurrentTransfers {
  private static final int CALLERS = 16;
  private static final int REPORTS = 6;

  private final Entente entente;
  private final AuditedBank north;
  private final AuditedBank south;
  private final OutcomeTally tally;

  ConcurrentTransfers(Entente entente, AuditedBank north, AuditedBank south, OutcomeTally tally) {
    this.entente = entente;
    this.north = north;
    this.south = south;
    this.tally = tally;
  }

  void run(int transfers, RunningCoordinator coordinator)
      throws IOException, InterruptedException, ExecutionException {
    ExecutorService callers = Executors.newFixedThreadPool(CALLERS);
    try {
      Random random = new Random(transfers);
      List<Future<?>> results = new ArrayList<>();
      for (int i = 1; i <= transfers; i++) {
        Transfer transfer =
            random.nextBoolean()
                ? transfer(i, north, south, random)
                : transfer(i, south, north, random);
        results.add(callers.submit(() -> tally.add(transfer, transfer.run(entente))));
      }
      for (int done = 1; done <= transfers; done++) {
        results.get(done - 1).get();
        if (done % (transfers / REPORTS) == 0) {
          System.out.printf("   %5d of %d   so far %s%n", done, transfers, tally);
        }
        if (done == transfers / 3 && coordinator instanceof ClusterProcesses cluster) {
          failOver(cluster);
        } else if (done == transfers / 3) {
          crash(leader(coordinator));
        }
      }
    } finally {
      callers.shutdownNow();
    }
  }

  private static Transfer transfer(int number, AuditedBank from, AuditedBank to, Random random) {
    return new Transfer(
        "transfer-" + number,
        from.bank(),
        from.account(1 + random.nextInt(AuditedBank.ACCOUNTS)),
        to.bank(),
        to.account(1 + random.nextInt(AuditedBank.ACCOUNTS)),
        1 + random.nextInt(200));
  }

  static CoordinatorProcess leader(RunningCoordinator coordinator) {
    return coordinator instanceof ClusterProcesses cluster
        ? cluster.node(cluster.leader())
        : (CoordinatorProcess) coordinator;
  }

  private static void failOver(ClusterProcesses cluster) {
    String old = cluster.leader();
    ChildProcess leader = cluster.node(old).child();
    System.out.println(
        "   kill -9 "
            + leader.handle().pid()
            + "   (node "
            + old
            + ", the leader, with transfers in flight)");
    leader.kill();
    long start = System.nanoTime();
    String next = cluster.leader();
    System.out.printf(
        "   node %s leads after %d ms, and %s stays down; the callers see only a pause%n",
        next, NANOSECONDS.toMillis(System.nanoTime() - start), old);
  }

  private static void crash(CoordinatorProcess coordinator) throws IOException {
    System.out.println(
        "   kill -9 "
            + coordinator.child().handle().pid()
            + "   (the coordinator, with transfers in flight)");
    coordinator.child().kill();
    long start = System.nanoTime();
    coordinator.restart();
    System.out.printf(
        "   the coordinator is back after %d ms, and carries on from its log%n",
        NANOSECONDS.toMillis(System.nanoTime() - start));
  }
}
