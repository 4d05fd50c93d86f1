package io.entente.examples.batch.demo;

import io.entente.examples.processes.ChildProcess;
import io.entente.examples.processes.CoordinatorProcess;
import io.entente.examples.processes.DemoWorkspace;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.h2.tools.Server;

/** Credits interest to 100,000 accounts on three workers, one of which is killed. */
public final class BatchDemo {
  private static final int ACCOUNTS = 100_000;
  private static final String DUE = "2026-01-31T23:00:00Z";
  private static final String DATABASE = "mem:accounts;DB_CLOSE_DELAY=-1;LOCK_TIMEOUT=20000";
  private static final String JOB =
      """
      plan:
        branches:
          - {name: interest, resource: accounts.interest, input: {basisPoints: 2}, split: 40}
          - {name: summary, resource: accounts.summary, after: [interest]}
      """;

  /** An account opens with this, so its interest is known without the job's own SQL. */
  private static final String OPENING = "5000 * id";

  private final DemoWorkspace workspace = new DemoWorkspace("batch");
  private final Connection database = DriverManager.getConnection("jdbc:h2:" + DATABASE);

  private BatchDemo() throws IOException, SQLException {}

  public static void main(String[] args) throws IOException, SQLException {
    if (args.length > 0) {
      System.err.println("demo: batch takes no flags");
      System.exit(2);
    }
    System.setProperty("h2.bindAddress", "127.0.0.1");
    System.exit(new BatchDemo().run() ? 0 : 1);
  }

  private boolean run() throws IOException, SQLException {
    System.out.println(
        "Starting a coordinator, a database of " + ACCOUNTS + " accounts, and three workers.");
    Server server = Server.createTcpServer("-tcpPort", "0", "-tcpDaemon").start();
    String url = "jdbc:h2:tcp://127.0.0.1:" + server.getPort() + "/" + DATABASE;
    try (CoordinatorProcess coordinator = workspace.coordinator();
        ChildProcess one = worker("worker-1", coordinator, url, false);
        ChildProcess two = worker("worker-2", coordinator, url, true);
        ChildProcess three = worker("worker-3", coordinator, url, false)) {
      openAccounts();
      for (ChildProcess worker : List.of(one, two, three)) {
        worker.readLine();
      }
      runSteps(coordinator, two);
    }
    boolean holds = audit();
    workspace.suggest("tx list", "tx show job:end-of-day:2026-01-31T23:00:00.000Z");
    return holds;
  }

  private void runSteps(CoordinatorProcess coordinator, ChildProcess victim) throws IOException {
    System.out.println("\n1. The job is saved, and started");
    System.out.print(JOB.indent(3));
    coordinator.command(
        "job",
        "apply",
        "end-of-day",
        Files.writeString(workspace.folder().resolve("job.yaml"), JOB).toString());
    command(coordinator, "job", "start", "end-of-day", DUE);

    System.out.println("\n2. A worker dies in the middle of a part");
    System.out.println("   worker-2 " + victim.readLine());
    System.out.println("   kill -9 " + victim.handle().pid());
    victim.kill();
    command(coordinator, "job", "watch", "end-of-day");

    System.out.println("\n3. Starting the same day again only finds its run");
    command(coordinator, "job", "start", "end-of-day", DUE);
  }

  private static void command(CoordinatorProcess coordinator, String... arguments)
      throws IOException {
    System.out.println("   $ entente " + String.join(" ", arguments));
    System.out.print(coordinator.command(arguments).indent(3));
  }

  private ChildProcess worker(
      String name, CoordinatorProcess coordinator, String url, boolean hangs) throws IOException {
    return new ChildProcess(
        ChildProcess.java(
            "-XX:TieredStopAtLevel=1",
            InterestWorker.class.getName(),
            name,
            coordinator.address(),
            url,
            String.valueOf(hangs)),
        Map.of(),
        workspace.folder().resolve(name + ".log"));
  }

  private void openAccounts() throws SQLException {
    try (Statement sql = database.createStatement()) {
      sql.execute(
          "CREATE TABLE account (id BIGINT PRIMARY KEY, balance BIGINT) AS SELECT id, "
              + OPENING
              + " FROM (SELECT x AS id FROM SYSTEM_RANGE(1, "
              + ACCOUNTS
              + "))");
      sql.execute("CREATE TABLE posting (account BIGINT, amount BIGINT)");
      sql.execute("CREATE TABLE summary (due VARCHAR, credited BIGINT)");
    }
  }

  private boolean audit() throws SQLException {
    System.out.println("\n4. The audit, from the database");
    boolean holds =
        Stream.of(
                expect(
                    "accounts with one day's interest",
                    "SELECT COUNT(*) FROM account WHERE balance = " + OPENING + " + id"),
                expect("postings", "SELECT COUNT(*) FROM posting"),
                expect(
                    "accounts with the right posting",
                    "SELECT COUNT(DISTINCT account) FROM posting WHERE amount = account"),
                expect("accounts in the summary", "SELECT SUM(credited) FROM summary"))
            .allMatch(Boolean::booleanValue);
    System.out.println(
        holds
            ? "   Every account was credited exactly once."
            : "   WRONG: each of those should be " + ACCOUNTS + ".");
    return holds;
  }

  private boolean expect(String what, String query) throws SQLException {
    try (Statement sql = database.createStatement();
        ResultSet row = sql.executeQuery(query)) {
      row.next();
      System.out.println("   " + what + ": " + row.getLong(1));
      return row.getLong(1) == ACCOUNTS;
    }
  }
}
