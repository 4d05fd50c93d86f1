package io.entente.examples.sharded.demo;

import static java.util.Objects.requireNonNull;

import io.entente.examples.processes.ChildProcess;
import io.entente.examples.processes.CoordinatorProcess;
import io.entente.examples.processes.DemoWorkspace;
import io.entente.examples.sharded.PlainJdbc;
import io.entente.sdk.Entente;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.h2.tools.Server;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Each way to shard, queries across shards, and a growth whose worker is killed. */
public final class ShardedDemo {
  static final Duration GROWTH_TIMEOUT = Duration.ofSeconds(5);

  private ShardedDemo() {}

  public static void main(String[] args) {
    Map<String, String> flags = new HashMap<>(Map.of("--rows", "40000"));
    for (int i = 0; i + 1 < args.length; i += 2) {
      flags.put(args[i], args[i + 1]);
    }
    String postgresql = flags.remove("--postgresql");
    String rows = requireNonNull(flags.remove("--rows"));
    if (args.length % 2 != 0
        || !flags.isEmpty()
        || !rows.matches("[1-9][0-9]{3,5}")
        || (postgresql != null && !postgresql.matches("jdbc:postgresql://[^/]+/.*"))) {
      System.err.println(
          "demo: sharded takes --rows 1000..999999 and --postgresql"
              + " jdbc:postgresql://HOST/DATABASE?user=…");
      System.exit(2);
    }
    System.setProperty("h2.bindAddress", "127.0.0.1");
    boolean holds = false;
    try {
      holds = run(postgresql, Integer.parseInt(rows));
    } catch (Exception e) {
      LoggerFactory.getLogger(ShardedDemo.class).error("the demo has failed", e);
    }
    System.exit(holds ? 0 : 1);
  }

  private static boolean run(@Nullable String postgresql, int rows) throws Exception {
    DemoWorkspace workspace = new DemoWorkspace("sharded");
    System.out.println(
        "Starting a coordinator, and five databases on "
            + (postgresql == null ? "H2." : "PostgreSQL."));
    boolean holds;
    try (ShardDatabases databases = new ShardDatabases(postgresql);
        CoordinatorProcess coordinator = workspace.coordinator();
        Entente entente = Entente.connect(coordinator.address(), "shop")) {
      MirroredShop mirrored = new MirroredShop(entente, coordinator.httpAddress(), databases);
      List<Long> customers = TwoDatabaseSteps.run(mirrored);

      System.out.println("\n4. From two databases to four while purchases go on");
      try (ChildProcess worker = worker(workspace, coordinator, databases, postgresql == null)) {
        GrowthSteps.fill(mirrored, rows);
        worker.readLine();
        GrowthSteps.run(mirrored, customers, () -> killDuringTheCopy(mirrored, worker));
      }
      holds = mirrored.faults().isEmpty();
    }
    System.out.println(
        holds
            ? "\nThe shards agree with the unsharded copy: no row was lost or doubled."
            : "\nWRONG: the data is not as it should be.");
    workspace.suggest("config history shop.shards");
    return holds;
  }

  /** It reaches embedded databases through H2's server, on loopback. */
  private static ChildProcess worker(
      DemoWorkspace workspace,
      CoordinatorProcess coordinator,
      ShardDatabases databases,
      boolean embedded)
      throws IOException, SQLException {
    String server =
        embedded
            ? "tcp://127.0.0.1:"
                + Server.createTcpServer("-tcpPort", "0", "-tcpDaemon").start().getPort()
                + "/"
            : "";
    Map<String, String> urls = new HashMap<>();
    databases.shards.forEach(
        (name, pool) ->
            urls.put("URL_" + name, pool.getJdbcUrl().replace("jdbc:h2:", "jdbc:h2:" + server)));
    List<String> command =
        new ArrayList<>(ChildProcess.java("-XX:TieredStopAtLevel=1", GrowthWorker.class.getName()));
    command.addAll(List.of(coordinator.address(), coordinator.httpAddress().toString()));
    return new ChildProcess(command, urls, workspace.folder().resolve("worker.log"));
  }

  private static long killDuringTheCopy(MirroredShop mirrored, ChildProcess worker)
      throws SQLException {
    long start = System.nanoTime();
    while (copied(mirrored) == 0 && System.nanoTime() - start < Duration.ofMinutes(1).toNanos()) {
      LockSupport.parkNanos(Duration.ofMillis(5).toNanos());
    }
    worker.kill();
    long copied = copied(mirrored);
    mirrored.check(
        copied > 0,
        "the job's worker is killed with %,d purchases copied; another takes over"
            .formatted(copied));
    mirrored.sharding.serveGrowth(GROWTH_TIMEOUT);
    return copied;
  }

  private static long copied(MirroredShop mirrored) throws SQLException {
    return Long.parseLong(
            PlainJdbc.query(mirrored.databases.named("c"), "SELECT COUNT(*) FROM purchase_2")
                .get(0))
        + Long.parseLong(
            PlainJdbc.query(mirrored.databases.named("d"), "SELECT COUNT(*) FROM purchase_3")
                .get(0));
  }
}
