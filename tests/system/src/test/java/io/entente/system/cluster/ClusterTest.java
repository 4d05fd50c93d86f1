package io.entente.system.cluster;

import static io.entente.rigs.CoordinatorRig.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.entente.rigs.ApiTestClient;
import io.entente.rigs.CommandRun;
import io.entente.rigs.InProcessCluster;
import io.entente.rigs.StockResource;
import io.entente.rigs.TestParticipant;
import io.entente.sdk.Entente;
import io.entente.sdk.Outcome;
import io.entente.sdk.Rejected;
import io.entente.sdk.TccPlan;
import io.entente.testkit.TestCoordinator;
import io.entente.undo.JdbcUndoLog;
import io.entente.undo.UndoRig;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;

class ClusterTest {
  private static final String[] ALL = {"a", "b", "c"};
  private static final String PLAN =
      "{'xid': '%s', 'mode': 'tcc', 'branches': [{'name': 'a', 'resource': 'stock.reserve',"
          + " 'input': {'name': 'book', 'count': 1}}]}";

  private final StockResource stock = new StockResource();
  private Path folder;
  private InProcessCluster nodes;
  private Entente client;

  @BeforeEach
  void prepare(@TempDir Path made) {
    folder = made;
    nodes = new InProcessCluster(folder, "127.0.0.1");
  }

  @AfterEach
  void close() {
    if (client != null) {
      client.close();
    }
    nodes.close();
    stock.close();
  }

  private String start() {
    String leader = nodes.start(ALL).await(ALL);
    client = stock.servedBy(Entente.connect(nodes.address(ALL), "shop"));
    return leader;
  }

  private static String other(String leader) {
    return leader.equals("c") ? "b" : "c";
  }

  @Test
  @Execution(CONCURRENT)
  void aFollowerPassesSdksOnAndForwardsEveryKindOfRequest() {
    String follower = other(start());
    try (Entente lost = Entente.connect(nodes.address("d", follower), "lost")) {
      StockResource.commit(lost, "sdk");
    }
    ApiTestClient api = new ApiTestClient(nodes.http(follower));
    assertThat(api.post("/v1/transactions?wait=1m", PLAN, "http").at(200, "/status"))
        .isEqualTo("COMMITTED");
    assertThat(api.get("/v1/transactions/none").detail(404)).contains("\"none\"");
    assertThat(api.post("/v1/transactions", "{'xid': 'x', 'mode': 'tcc', 'size': 1}").detail(400))
        .contains("size");
    assertThat(api.get("/v1/nothing").at(404, "/type")).endsWith("no-route");
    assertThat(api.get("/api/dtmsvr/newGid").body()).contains("gid");
    assertThat(api.get("/metrics").body())
        .contains("entente_cluster_leading 0", "entente_cluster_leader_known 1");
    eventually().until(() -> api.get("/health/ready").status() == 200);
    api.post("/v1/transactions", "{'xid': 'open', 'mode': 'tcc', 'open': true}").json(202);
    assertThat(api.post("/v1/transactions/open/rollback?wait=1m", "{'by': 'ops'}").body())
        .contains("127.0.0.1 for 127.0.0.1");

    assertThat(nodes.entente(follower, "backup", folder.resolve("backup").toString()).ok())
        .contains("3 transactions");
    nodes.awaitSameState(ALL);
    assertThat(
            CommandRun.run(Map.of(), "log", "verify", "--data", nodes.data(follower).toString())
                .ok())
        .contains("3 transactions");
  }

  @Test
  @Execution(CONCURRENT)
  void aFollowerForwardsToItsLeaderAlone() throws IOException {
    URI follower = nodes.http(other(start()));
    try (TestParticipant participant = new TestParticipant();
        Socket socket = new Socket(follower.getHost(), follower.getPort())) {
      socket
          .getOutputStream()
          .write(
              ("GET @127.0.0.1:"
                      + participant.port()
                      + "/v1/log HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")
                  .getBytes(UTF_8));
      assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
          .startsWith("HTTP/1.1 400");
      assertThat(participant.calls).isEmpty();
    }
  }

  @Test
  @Execution(CONCURRENT)
  void aRollingRestartFailsNoRequest() {
    start();
    for (String id : List.of("a", "b", "c", "a")) {
      ApiTestClient staying = new ApiTestClient(nodes.http(id.equals("c") ? "b" : "c"));
      nodes.entente(id, "cluster", "transfer", id).ok();
      StockResource.Gate gate = stock.block("confirm");
      String round = id + stock.effects().size();
      CompletableFuture<Outcome> bySdk = StockResource.order(client, "sdk-" + round).runAsync();
      CompletableFuture<ApiTestClient.Answer> byHttp =
          CompletableFuture.supplyAsync(
              () -> staying.post("/v1/transactions?wait=1m", PLAN, "http-" + round));
      gate.awaitReached();
      assertThat(nodes.stop(id)).isNull();
      gate.open();
      assertThat(bySdk.join()).isInstanceOf(Outcome.Committed.class);
      assertThat(byHttp.join().at(200, "/status")).isEqualTo("COMMITTED");
      nodes.start(id).await(ALL);
    }
    eventually()
        .untilAsserted(() -> assertThat(stock.effects()).hasSize(16).doesNotHaveDuplicates());
    nodes.awaitSameState(ALL);
  }

  @Test
  @Execution(CONCURRENT)
  void aNodeThatIsFarBehindOrEmptyCatchesUpFromASnapshotAndTheLogIsTrimmed() throws IOException {
    nodes.settings.put("max-raft-log", "64KiB");
    start();
    String leader = "c";
    nodes.entente("a", "cluster", "transfer", leader).ok();
    String behind = "a"; // The first that a joining node asks is then the node itself.
    nodes.stop(behind);
    IntStream.range(0, 150).forEach(i -> StockResource.commit(client, "x" + i));
    // The log is kept for a node that has only just gone, up to 16 times its limit.
    assertThat(
            client
                .tcc("large")
                .branch(
                    "a", StockResource.RESERVE, new StockResource.Item("x".repeat(1_000_000), 1))
                .run())
        .isInstanceOf(Outcome.Committed.class);
    eventually()
        .ignoreExceptions()
        .until(
            () -> {
              try (Stream<Path> files = Files.walk(nodes.data(leader).resolve("raft"))) {
                return files.noneMatch(
                    file -> file.getFileName().toString().matches("log_(inprogress_)?\\d(-.*)?"));
              }
            });
    nodes.start(behind).await(ALL);
    nodes.awaitSameState(ALL);

    nodes.stop(behind);
    nodes.start(behind, folder.resolve("empty"));
    nodes.await(ALL);
    nodes.entente(leader, "cluster", "transfer", behind).ok();
    assertThat(client.outcome("x0")).get().isInstanceOf(Outcome.Committed.class);
    StockResource.commit(client, "after");
    nodes.awaitSameState(ALL);
    assertThat(nodes.entente(behind, "log", "verify").ok()).contains("152 transactions");
  }

  @Test
  @Execution(CONCURRENT)
  void anEmptiedNodeCannotHelpALaggingOneToForgetWhatWasAcknowledged() {
    start();
    nodes.entente("a", "cluster", "transfer", "a").ok();
    nodes.stop("c");
    StockResource.commit(client, "x");
    nodes.stop("b");
    nodes.stop("a");
    nodes.start("b", folder.resolve("empty"));
    nodes.start("c");
    ApiTestClient lagging = new ApiTestClient(nodes.http("c"));
    assertThat(lagging.get("/v1/transactions/x").detail(503)).contains("no leader");
    lagging.get("/health/ready").json(503);
    assertThat(nodes.entente("c", "cluster", "status").error(1)).contains("knows no leader");

    nodes.start("a").await(ALL);
    assertThat(lagging.get("/v1/transactions/x").at(200, "/status")).startsWith("COMMIT");
  }

  @Test
  @Execution(CONCURRENT)
  void aBatchLargerThanARaftEntryAndTheExpiryOfHistoryReachEveryNode() {
    nodes.settings.put("retention", "2s");
    String leader = start();
    StockResource.Item large = new StockResource.Item("x".repeat(1_000_000), 1);
    TccPlan plan = client.tcc("large");
    IntStream.range(0, 7).forEach(i -> plan.branch("b" + i, StockResource.RESERVE, large));
    assertThat(plan.run()).isInstanceOf(Outcome.Committed.class);
    nodes.awaitSameState(ALL);
    eventually()
        .until(
            () ->
                new ApiTestClient(nodes.http(leader)).get("/v1/transactions/large").status()
                    == 404);
    nodes.awaitSameState(ALL);
  }

  @Test
  @Execution(CONCURRENT)
  void aSingleNodeBecomesTheFirstMemberWithItsHistoryAndItsOpenTransactions() {
    try (TestCoordinator single =
            TestCoordinator.start(Map.of("data", nodes.data("c").toString()));
        Entente entente = stock.servedBy(Entente.connect(single.address(), "shop"))) {
      StockResource.commit(entente, "old");
      new ApiTestClient(single.httpAddress())
          .post("/v1/transactions", "{'xid': 'open', 'mode': 'tcc', 'open': true, 'timeout': '1h'}")
          .json(202);
    }
    nodes.start("c", "a", "b").await(ALL);
    nodes.stop("c");
    nodes.await("a", "b");
    ApiTestClient api = new ApiTestClient(nodes.http("a"));
    assertThat(api.get("/v1/transactions/old").at(200, "/status")).isEqualTo("COMMITTED");
    assertThat(api.post("/v1/transactions/open/commit?wait=1m", "").at(200, "/status"))
        .isEqualTo("COMMITTED");
  }

  @Test
  @Execution(CONCURRENT)
  void aStoppedMembersDirectoryRestoresAndFoundsANewCluster() {
    String leader = start();
    StockResource.commit(client, "x");
    nodes.stopAll();
    try (InProcessCluster next = new InProcessCluster(folder.resolve("next"), "127.0.0.1")) {
      CommandRun.run(
              Map.of(),
              "restore",
              nodes.data(leader).toString(),
              "--data",
              next.data("a").toString())
          .ok();
      next.start(ALL).await(ALL);
      assertThat(next.entente("b", "tx", "show", "x").ok()).contains("COMMIT");
    }
  }

  @Test
  @Execution(CONCURRENT)
  void rowLocksAndTheirWaitersSurviveAChangeOfLeader() throws SQLException {
    String leader = start();
    UndoRig.run(stock.database, UndoRig.STOCK, UndoRig.ITEMS);
    DataSource wrapped =
        client.dataSource(
            "db", JdbcUndoLog.builder(stock.database).lockWait(Duration.ofMinutes(2)).build());
    FutureTask<Integer> waiter =
        new FutureTask<>(
            () ->
                client.inTransaction(
                    "waiter", tx -> UndoRig.run(wrapped, "UPDATE stock SET n = n + 1")));
    Runnable awaitWaiter =
        () ->
            eventually()
                .until(
                    () ->
                        nodes
                            .entente(other(leader), "locks")
                            .out()
                            .matches("(?s).*holder +ACTIVE +waiter.*"));

    assertThatThrownBy(
            () ->
                client.inTransaction(
                    "holder",
                    tx -> {
                      UndoRig.run(wrapped, "UPDATE stock SET n = 0");
                      new Thread(waiter).start();
                      awaitWaiter.run();
                      nodes.stop(leader);
                      awaitWaiter.run();
                      throw new Rejected("no");
                    }))
        .hasCauseInstanceOf(Rejected.class);

    assertThat(waiter).succeedsWithin(Duration.ofMinutes(1)).isEqualTo(3);
    assertThat(stock.column("SELECT n FROM stock ORDER BY id")).containsExactly("11", "21", "31");
  }
}
