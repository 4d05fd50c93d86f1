package io.entente.system.cluster;

import static io.entente.rigs.CoordinatorRig.eventually;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.entente.coordinator.internal.server.launch.Main;
import io.entente.examples.processes.ChildProcess;
import io.entente.examples.processes.ClusterProcesses;
import io.entente.examples.processes.CoordinatorProcess;
import io.entente.rigs.ApiTestClient;
import io.entente.rigs.CommandRun;
import io.entente.rigs.StockResource;
import io.entente.sdk.Entente;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** A cluster of real processes with small heaps, whose heartbeats to SDKs are an hour apart. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@DisabledOnOs(value = OS.WINDOWS, disabledReason = "it freezes processes")
class ClusterProcessTest {
  private ClusterProcesses nodes;

  @BeforeAll
  void start(@TempDir Path folder) throws IOException {
    nodes =
        new ClusterProcesses(
            ChildProcess.java(
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:+ExitOnOutOfMemoryError",
                "-Xmx256m",
                Main.class.getName()),
            Map.of("ENTENTE_ELECTION_TIMEOUT", "2s", "ENTENTE_HEARTBEAT", "1h"),
            folder,
            null);
  }

  @AfterAll
  void stop() {
    nodes.close();
  }

  private CoordinatorProcess follower() {
    return nodes.node(nodes.leader().equals("c") ? "b" : "c");
  }

  @Test
  @Timeout(value = 8, unit = MINUTES)
  void anEmptyNodeCatchesUpFromAHistoryThatIsLargerThanTheLeadersHeap() throws IOException {
    nodes.awaitWhole();
    CoordinatorProcess leader = nodes.node(nodes.leader());
    CoordinatorProcess replaced = follower();
    replaced.child().kill();
    replaced.empty();
    try (Entente entente = Entente.connect(nodes.address(), "shop")) {
      HistoryFiller filler = new HistoryFiller(entente);
      filler.add(330);
      replaced.restart();
      ApiTestClient api = new ApiTestClient(replaced.httpAddress());
      Map<String, String> server = Map.of("ENTENTE_SERVER", leader.httpAddress().toString());
      eventually()
          .until(
              () -> CommandRun.run(server, "cluster", "status").out().contains("% of a snapshot"));
      api.get("/health/ready").json(503);
      filler.add(12);
      eventually().until(() -> api.get("/health/ready").status() == 200);
    }
    assertThat(nodes.ids()).allMatch(id -> nodes.node(id).child().handle().isAlive());
    assertThat(nodes.agree()).isTrue();
  }

  @Test
  void anSdkLeavesAFrozenLeaderButNotOneThatOnlyPauses() throws Exception {
    nodes.awaitWhole();
    CoordinatorProcess leader = nodes.node(nodes.leader());
    try (StockResource stock = new StockResource();
        Entente entente =
            stock.servedBy(
                Entente.builder(nodes.address(), "shop")
                    .patience(Duration.ofMinutes(1))
                    .connect())) {
      StockResource.commit(entente, "before");
      Path log = leader.data().resolveSibling("coordinator.log");
      long connections = connections(log);
      leader.child().freeze();
      Thread.sleep(1000); // The pause is what is tested.
      leader.child().thaw();
      StockResource.commit(entente, "paused");
      assertThat(connections(log)).isEqualTo(connections);

      leader.child().freeze();
      try {
        StockResource.commit(entente, "frozen");
      } finally {
        leader.child().thaw();
      }
    }
  }

  private static long connections(Path log) throws IOException {
    return Files.readAllLines(log).stream()
        .filter(line -> line.contains(" connected from "))
        .count();
  }
}
