package io.entente.examples.bank.demo;

import static java.util.Objects.requireNonNullElse;

import io.entente.examples.bank.Bank;
import io.entente.examples.bank.BankService;
import io.entente.examples.bank.Transfer;
import io.entente.examples.bank.audit.AuditedBank;
import io.entente.examples.bank.audit.OutcomeTally;
import io.entente.examples.processes.ChildProcess;
import io.entente.examples.processes.DemoWorkspace;
import io.entente.examples.processes.RunningCoordinator;
import io.entente.sdk.Entente;
import io.entente.sdk.Outcome;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs two banks and a coordinator, crashes the coordinator under load, and audits the books. */
@Command(
    name = "bin/demo bank",
    description = "Moves money between two banks while the coordinator is killed.")
public final class BankDemo implements Callable<Integer> {
  @Option(
      names = "--north-db",
      paramLabel = "JDBC_URL",
      description =
          "The first bank's database; its demo_account rows are reset. Default: an H2 file.")
  @Nullable String northUrl;

  @Option(
      names = "--south-db",
      paramLabel = "JDBC_URL",
      description = "The second bank's database.")
  @Nullable String southUrl;

  @Option(
      names = "--transfers",
      paramLabel = "N",
      description = "How many concurrent transfers. Default: ${DEFAULT-VALUE}")
  int transfers = 1200;

  @Option(
      names = "--cluster",
      description = "Runs three nodes, and kills their leader. It is bin/demo cluster.")
  boolean cluster;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Shows this help.")
  boolean help;

  private final OutcomeTally tally = new OutcomeTally();

  public static void main(String[] args) {
    System.exit(
        new CommandLine(new BankDemo())
            .setExecutionExceptionHandler(
                (error, command, parsed) -> {
                  System.err.println("demo: " + requireNonNullElse(error.getMessage(), error));
                  return 1;
                })
            .execute(args));
  }

  @Override
  public Integer call() throws Exception {
    if (transfers < 100 || transfers > 1_000_000) {
      System.err.println("demo: --transfers must be between 100 and 1000000");
      return 2;
    }
    DemoWorkspace workspace = new DemoWorkspace("bank");
    Path folder = workspace.folder();
    AuditedBank north = audited("north", northUrl, folder);
    AuditedBank south = audited("south", southUrl, folder);

    System.out.println(
        "Starting "
            + (cluster ? "three coordinator nodes" : "a coordinator")
            + " and two banks, each in its own process, each bank with its own database.");

    Path data;
    // A bank that has started is bound to this run's coordinator, and to nobody else's.
    List<AuditedBank> bound = new ArrayList<>();
    try (RunningCoordinator coordinator =
            cluster ? workspace.cluster(Map.of(), null) : workspace.coordinator();
        ChildProcess northService = service(north, coordinator, folder);
        ChildProcess southService = service(south, coordinator, folder);
        Entente client = Entente.connect(coordinator.address(), "teller")) {
      northService.readLine();
      bound.add(north);
      southService.readLine();
      bound.add(south);
      runSteps(client, north, south, coordinator);
      data = ConcurrentTransfers.leader(coordinator).data();
    } finally {
      for (AuditedBank audited : bound) {
        audited.unbind();
      }
    }
    boolean balanced = audit(north, south);
    workspace.suggest(data, "tx list --limit 10", "tx show rent", "tx show yacht", "log verify");
    return balanced ? 0 : 1;
  }

  private void runSteps(
      Entente client, AuditedBank north, AuditedBank south, RunningCoordinator coordinator)
      throws Exception {
    System.out.println("\n1. A transfer that commits");
    runAndPrint(
        client,
        new Transfer("rent", north.bank(), north.account(1), south.bank(), south.account(1), 100),
        Outcome.Committed.class);
    System.out.println("\n2. A transfer that is rejected, so that its other half is cancelled");
    runAndPrint(
        client,
        new Transfer(
            "yacht", north.bank(), north.account(2), south.bank(), south.account(2), 1_000_000),
        Outcome.RolledBack.class);
    System.out.println("\n3. " + transfers + " concurrent transfers, and a crash");
    new ConcurrentTransfers(client, north, south, tally).run(transfers, coordinator);
    // A caller may have had its decision before the last Confirm; the audit must come after that.
    coordinator.awaitNoneOpen();
  }

  private void runAndPrint(Entente client, Transfer transfer, Class<? extends Outcome> expected) {
    Outcome outcome = transfer.run(client);
    tally.add(transfer, outcome);
    System.out.printf(
        "   %d from %s to %s: %s%n",
        transfer.amount(), transfer.fromAccount(), transfer.toAccount(), outcome);
    if (!expected.isInstance(outcome)) {
      throw new IllegalStateException("that should have been " + expected.getSimpleName());
    }
  }

  private boolean audit(AuditedBank north, AuditedBank south) throws SQLException {
    System.out.println("\n4. The audit, from the two databases");
    Map<String, AuditedBank.Sums> accounts = new TreeMap<>(north.read());
    accounts.putAll(south.read());
    long opening = 2 * AuditedBank.ACCOUNTS * AuditedBank.OPENING_BALANCE;
    System.out.printf(
        "   total before %d, after %d; on hold %d%n",
        opening,
        accounts.values().stream().mapToLong(AuditedBank.Sums::balance).sum(),
        accounts.values().stream().mapToLong(sums -> sums.held() + sums.incoming()).sum());
    List<String> problems = tally.audit(accounts, opening);
    problems.forEach(problem -> System.out.println("   WRONG: " + problem));
    if (problems.isEmpty()) {
      System.out.printf(
          "   The books balance: all %d accounts match what the callers of %d transfers were"
              + " told.%n",
          accounts.size(), tally.count());
    }
    return problems.isEmpty();
  }

  private static AuditedBank audited(String name, @Nullable String url, Path folder)
      throws SQLException {
    AuditedBank audited =
        new AuditedBank(
            new Bank(name),
            requireNonNullElse(
                url, "jdbc:h2:" + folder.resolve(name) + ";WRITE_DELAY=0;DB_CLOSE_ON_EXIT=FALSE"));
    audited.reset();
    return audited;
  }

  private static ChildProcess service(
      AuditedBank audited, RunningCoordinator coordinator, Path folder) throws IOException {
    String name = audited.bank().name();
    return new ChildProcess(
        ChildProcess.java(
            "-XX:TieredStopAtLevel=1", BankService.class.getName(), name, coordinator.address()),
        Map.of("BANK_JDBC_URL", audited.url()),
        folder.resolve(name + ".log"));
  }
}
