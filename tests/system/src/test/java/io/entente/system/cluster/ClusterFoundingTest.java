package io.entente.system.cluster;

import static io.entente.rigs.CoordinatorRig.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import com.fasterxml.jackson.databind.JsonNode;
import io.entente.rigs.ApiTestClient;
import io.entente.rigs.CommandRun;
import io.entente.rigs.InProcessCluster;
import io.entente.testkit.TestCoordinator;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;

/** When nodes found a cluster, and when they must not. */
class ClusterFoundingTest {
  private static final String[] ALL = {"a", "b", "c"};
  private static final String OPEN = "{'xid': 'x', 'mode': 'tcc', 'open': true, 'timeout': '1h'}";

  @TempDir Path folder;

  private static void awaitUnready(
      InProcessCluster nodes, String id, String reason, Duration during) {
    ApiTestClient api = new ApiTestClient(nodes.http(id));
    eventually()
        .during(during)
        .untilAsserted(() -> assertThat(api.get("/health/ready").detail(503)).contains(reason));
  }

  @Test
  @Execution(CONCURRENT)
  void twoNodesThatHaveLostTheirDisksDoNotFoundAClusterWhileTheThirdIsDown() {
    try (InProcessCluster nodes = new InProcessCluster(folder, "127.0.0.1")) {
      nodes.start(ALL).await(ALL);
      nodes.stopAll();
      nodes.start("a", folder.resolve("new-a"));
      nodes.start("b", folder.resolve("new-b"));

      awaitUnready(nodes, "a", "waiting for c to answer", Duration.ofSeconds(6));
      assertThat(nodes.entente("b", "cluster", "status").error(1))
          .contains("waiting for c to answer", "entente cluster init");
      nodes.start("c");
      awaitUnready(nodes, "a", "the directory of one that has not: c", Duration.ZERO);
    }
  }

  @Test
  @Execution(CONCURRENT)
  void anOperatorFoundsAClusterWithAMajorityAndTheLastNodeJoinsLater() {
    try (InProcessCluster nodes = new InProcessCluster(folder, "127.0.0.1")) {
      nodes.start("b");
      assertThat(nodes.entente("b", "cluster", "init", "--yes").error(1)).contains("majority");
      nodes.start("c");
      assertThat(nodes.entente("c", "cluster", "init").error(2)).contains("second time", "--yes");

      JsonNode founded = new ApiTestClient(nodes.http("c")).post("/v1/cluster/init", "").json(200);
      new ApiTestClient(nodes.http("b")).post("/v1/transactions", OPEN).json(202);
      assertThat(nodes.entente("b", "cluster", "init", "--yes").error(1)).contains("already");
      nodes.start("a").await(ALL);
      assertThat(nodes.entente("a", "cluster", "status").ok())
          .contains("Cluster id: " + founded.get("cluster").textValue());
    }
  }

  @Test
  @Execution(CONCURRENT)
  void twoNodesThatAreAskedAtOnceFoundOneCluster() {
    try (InProcessCluster nodes = new InProcessCluster(folder, "127.0.0.1")) {
      nodes.start("a", "b");
      awaitUnready(nodes, "a", "waiting for c to answer", Duration.ZERO);
      awaitUnready(nodes, "b", "waiting for c to answer", Duration.ZERO);
      CompletableFuture<Integer> second =
          CompletableFuture.supplyAsync(
              () -> new ApiTestClient(nodes.http("b")).post("/v1/cluster/init", "").status(),
              task -> new Thread(task).start());
      JsonNode founded = new ApiTestClient(nodes.http("a")).post("/v1/cluster/init", "").json(200);

      assertThat(second.join()).isIn(200, 409);
      assertThat(new ApiTestClient(nodes.http("b")).get("/v1/cluster").json(200).get("cluster"))
          .isEqualTo(founded.get("cluster"));
    }
  }

  @Test
  @Execution(CONCURRENT)
  void aNodeThatIsStartedAtAnotherAddressSaysHowToMoveIt() {
    try (InProcessCluster nodes = new InProcessCluster(folder, "127.0.0.1")) {
      nodes.start(ALL).await(ALL);
      nodes.stop("c");
      String moved = nodes.listed("d").replace("d=", "c=");
      nodes.settings.put("cluster", nodes.listed("a") + "," + nodes.listed("b") + "," + moved);
      nodes.start("c");
      awaitUnready(nodes, "c", "knows it at " + nodes.listed("c").substring(2), Duration.ZERO);
    }
  }

  @Test
  @Execution(CONCURRENT)
  void aSingleNodesHistoryIsServedOnlyOnceEveryListedNodeHasJoinedIt() {
    try (InProcessCluster nodes = new InProcessCluster(folder, "127.0.0.1")) {
      String id;
      try (TestCoordinator single =
          TestCoordinator.start(Map.of("data", nodes.data("c").toString()))) {
        ApiTestClient api = new ApiTestClient(single.httpAddress());
        api.post("/v1/transactions", OPEN).json(202);
        id = api.get("/v1/cluster").json(200).get("coordinator").textValue();
      }
      nodes.start("c", "a");
      awaitUnready(nodes, "c", "waiting for b to join", Duration.ofSeconds(6));

      nodes.start("b").await(ALL);
      new ApiTestClient(nodes.http("b")).get("/v1/transactions/x").json(200);
      assertThat(nodes.entente("b", "cluster", "status").ok()).contains("Coordinator id: " + id);
    }
  }

  @Test
  @Execution(CONCURRENT)
  void theCommandAsksTheNextNodeWhenOneHasNoLeader() {
    try (InProcessCluster nodes = new InProcessCluster(folder, "127.0.0.1");
        TestCoordinator serving = TestCoordinator.start(Map.of())) {
      nodes.settings.put("election-timeout", "100ms");
      nodes.start("a");
      new ApiTestClient(serving.httpAddress()).post("/v1/transactions", OPEN).json(202);
      Map<String, String> both =
          Map.of("ENTENTE_SERVER", nodes.http("a") + "," + serving.httpAddress());

      assertThat(CommandRun.run(both, "tx", "show", "x").ok()).contains("ACTIVE");
      assertThat(CommandRun.run(both, "cluster", "status").ok()).contains("leader");
      CommandRun.run(both, "tx", "rollback", "x").ok();
    }
  }
}
