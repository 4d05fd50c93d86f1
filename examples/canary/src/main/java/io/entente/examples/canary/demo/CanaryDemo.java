package io.entente.examples.canary.demo;

import static java.util.Objects.requireNonNull;

import io.entente.examples.bank.Bank;
import io.entente.examples.bank.Credit;
import io.entente.examples.bank.audit.AuditedBank;
import io.entente.examples.bank.audit.OutcomeTally;
import io.entente.examples.processes.CoordinatorProcess;
import io.entente.examples.processes.DemoWorkspace;
import io.entente.jdbc.JdbcBarrier;
import io.entente.sdk.Barrier;
import io.entente.sdk.Entente;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.h2.jdbcx.JdbcConnectionPool;

/** Shifts live transfers to a faulty version of a bank, sees them fail, and rolls the rule back. */
public final class CanaryDemo {
  private static final int WATCHED = 200;
  private static final String RULES =
      """
      resources:
        north.*:
          retry: {kind: fixed, initial: 20ms, maxAttempts: 2}
          canary: {version: v2, percent: %d, stickyBy: account}
      """;

  private final DemoWorkspace workspace = new DemoWorkspace("canary");
  private final AuditedBank audited =
      new AuditedBank(new Bank("north"), "jdbc:h2:mem:north;DB_CLOSE_DELAY=-1;LOCK_TIMEOUT=10000");
  private final VersionedDebit stable = new VersionedDebit("v1", false);
  private final VersionedDebit canary = new VersionedDebit("v2", true);
  private final List<String> problems = new ArrayList<>();

  private CanaryDemo() throws IOException {}

  public static void main(String[] args) throws IOException, SQLException, InterruptedException {
    if (args.length > 0) {
      System.err.println("demo: canary takes no flags");
      System.exit(2);
    }
    System.exit(new CanaryDemo().run() ? 0 : 1);
  }

  private boolean run() throws IOException, SQLException, InterruptedException {
    System.out.println("Starting a coordinator, a bank, and tellers who never stop.");
    audited.reset();
    OutcomeTally tally;
    try (CoordinatorProcess coordinator = workspace.coordinator();
        Entente old = serve(coordinator, stable);
        Entente caller = Entente.connect(coordinator.address(), "teller")) {
      try (TransferTraffic traffic = new TransferTraffic(caller, audited)) {
        tally = traffic.tally;
        System.out.println("\n1. A rule keeps all work from v2, and then v2 starts");
        apply(coordinator, 0);
        try (Entente next = serve(coordinator, canary)) {
          release(coordinator, traffic);
        }
      }
      coordinator.awaitNoneOpen();
    }
    audit(tally);
    workspace.suggest("tx list --status rolled_back --limit 5");
    return problems.isEmpty();
  }

  private void release(CoordinatorProcess coordinator, TransferTraffic traffic)
      throws IOException, InterruptedException {
    expectOnlyStable(traffic.watch(WATCHED));

    System.out.println("\n2. About a third of the accounts go to v2, which fails on odd amounts");
    apply(coordinator, 33);
    List<TransferTraffic.FinishedTransfer> shifted = traffic.watch(WATCHED);
    describe(shifted);
    expect(
        shifted.stream().anyMatch(TransferTraffic.FinishedTransfer::failed), "v2 has not failed");
    expect(
        shifted.stream().allMatch(each -> !each.failed() || ranOnCanary(each)),
        "a transfer has failed on v1");
    Map<Boolean, Set<String>> accounts =
        shifted.stream()
            .collect(
                Collectors.partitioningBy(
                    this::ranOnCanary,
                    Collectors.mapping(
                        TransferTraffic.FinishedTransfer::account, Collectors.toSet())));
    expect(
        Collections.disjoint(
            requireNonNull(accounts.get(true)), requireNonNull(accounts.get(false))),
        "an account has been on both versions");
    command(coordinator, "participants");

    System.out.println("\n3. The rule is rolled back");
    command(coordinator, "rules", "rollback", "1", "--by", "demo", "--note", "v2 fails");
    expectOnlyStable(traffic.watch(WATCHED));
  }

  private Entente serve(CoordinatorProcess coordinator, VersionedDebit release) {
    Entente entente =
        Entente.builder(coordinator.address(), "north")
            .instance(release.version + "-0")
            .version(release.version)
            .connect();
    Barrier barrier = JdbcBarrier.of(JdbcConnectionPool.create(audited.url(), "", ""));
    entente.serve(audited.bank().debit(), release, barrier);
    entente.serve(audited.bank().credit(), new Credit(), barrier);
    return entente;
  }

  private void apply(CoordinatorProcess coordinator, int percent) throws IOException {
    Path file =
        Files.writeString(workspace.folder().resolve("rules.yaml"), RULES.formatted(percent));
    System.out.println("   $ entente rules apply rules.yaml");
    System.out.print(
        coordinator.command("rules", "apply", file.toString(), "--by", "demo").indent(3));
  }

  private static void command(CoordinatorProcess coordinator, String... arguments)
      throws IOException {
    System.out.println(
        Stream.of(arguments)
            .map(each -> each.contains(" ") ? "'" + each + "'" : each)
            .collect(Collectors.joining(" ", "   $ entente ", "")));
    System.out.print(coordinator.command(arguments).indent(3));
  }

  private boolean ranOnCanary(TransferTraffic.FinishedTransfer transfer) {
    return canary.tried.contains(transfer.xid());
  }

  private void describe(List<TransferTraffic.FinishedTransfer> transfers) {
    System.out.printf(
        "   Of the next %d transfers, v2 had %d, and %d failed and were rolled back.%n",
        transfers.size(),
        transfers.stream().filter(this::ranOnCanary).count(),
        transfers.stream().filter(TransferTraffic.FinishedTransfer::failed).count());
  }

  private void expectOnlyStable(List<TransferTraffic.FinishedTransfer> transfers) {
    describe(transfers);
    expect(
        transfers.stream().noneMatch(each -> each.failed() || ranOnCanary(each)),
        "v2 had work, or work failed, at 0%");
  }

  private void expect(boolean holds, String otherwise) {
    if (!holds) {
      problems.add(otherwise);
    }
  }

  private void audit(OutcomeTally tally) throws SQLException {
    System.out.println("\n4. The audit, from the database and the handlers");
    problems.addAll(
        tally.audit(audited.read(), AuditedBank.ACCOUNTS * AuditedBank.OPENING_BALANCE));
    for (VersionedDebit release : List.of(stable, canary)) {
      System.out.printf(
          "   %s tried %d debits and settled %d%n",
          release.version, release.tried.size(), release.settled.size());
      expect(
          release.tried.containsAll(release.settled),
          release.version + " has settled the other's debit");
    }
    problems.forEach(problem -> System.out.println("   WRONG: " + problem));
    if (problems.isEmpty()) {
      System.out.println(
          "   "
              + tally
              + ". No transfer is mixed: the books balance, and each version settled its own.");
    }
  }
}
