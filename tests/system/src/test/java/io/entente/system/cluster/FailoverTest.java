package io.entente.system.cluster;

import static io.entente.rigs.CoordinatorRig.eventually;
import static io.entente.support.Prerequisite.need;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.entente.coordinator.internal.server.launch.Main;
import io.entente.examples.processes.ChildProcess;
import io.entente.examples.processes.ClusterProcesses;
import io.entente.examples.processes.PartitionProxy;
import io.entente.jdbc.JdbcBarrier;
import io.entente.rigs.ApiTestClient;
import io.entente.rigs.StockResource;
import io.entente.rigs.TestParticipant;
import io.entente.sdk.Config;
import io.entente.sdk.Entente;
import io.entente.sdk.Outcome;
import io.entente.sdk.Resource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/**
 * A cluster of real processes, whose leader is killed, frozen or cut off. bin/chaos does so under
 * load.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@EnabledOnOs(value = OS.LINUX, disabledReason = "the switchboard reads /proc")
class FailoverTest {
  private static final String OPEN = "{'xid': '%s', 'mode': 'tcc', 'open': true, 'timeout': '1h'}";

  private static final int RETRIED = 5;

  private final PartitionProxy switchboard = new PartitionProxy();
  private ClusterProcesses nodes;
  private Path folder;

  @BeforeAll
  void start(@TempDir Path made) throws IOException {
    folder = made;
    nodes =
        new ClusterProcesses(
            ChildProcess.java(
                "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx256m", Main.class.getName()),
            Map.of("ENTENTE_ELECTION_TIMEOUT", "700ms"),
            folder,
            switchboard);
  }

  @AfterEach
  void everyNodeEndsWithTheSameState() {
    nodes.mend();
    nodes.awaitWhole();
    assertThat(nodes.agree()).isTrue();
  }

  @AfterAll
  void stop() throws IOException {
    nodes.close();
    switchboard.close();
  }

  private ApiTestClient api(String id) {
    return new ApiTestClient(nodes.node(id).httpAddress());
  }

  private String other(String id) {
    return id.equals("a") ? "b" : "a";
  }

  private void awaitSuccessorOf(String old) {
    eventually()
        .until(() -> !api(other(old)).get("/v1/cluster").at(200, "/leader").matches(old + "|null"));
  }

  @Test
  void rulesAndConfigurationOutliveTheLeaderAndAPlainCallIsNotSentAgain() throws IOException {
    nodes.awaitWhole();
    String old = nodes.leader();
    ApiTestClient follower = api(other(old));
    StockResource.Gate gate = new StockResource.Gate();
    AtomicInteger runs = new AtomicInteger();
    try (Entente entente =
        Entente.builder(nodes.address(), "shop").patience(Duration.ofMinutes(2)).connect()) {
      entente.serveCalls(
          Resource.of("slow", String.class, Integer.class),
          input -> {
            gate.pass();
            return runs.incrementAndGet();
          });
      Config config = entente.config();
      follower.put("/v1/rules", "{'limits': [{'label': 'held', 'concurrent': 1}]}").json(200);
      String held =
          "{'xid': '%s', 'mode': 'tcc', 'open': true, 'timeout': '1h', 'labels': {'held': 'x'}}";
      follower.post("/v1/transactions", held, "held-1").json(202);
      CompletableFuture<ApiTestClient.Answer> call =
          CompletableFuture.supplyAsync(
              () -> follower.post("/v1/%63alls/slow", "{'timeout': '2m'}"));
      gate.awaitReached();
      follower.put("/v1/config/shop", "{'values': {'k': '1'}}").json(200);
      nodes.node(old).child().kill();
      gate.open();
      awaitSuccessorOf(old);

      call.join().json(502);
      eventually().untilAsserted(() -> follower.post("/v1/transactions", held, "held-2").json(429));
      follower.put("/v1/config/shop", "{'version': 1, 'values': {'k': '2'}}").json(200);
      eventually().until(() -> config.get("k").equals(Optional.of("2")));
      assertThat(runs).hasValue(1);
      assertThat(follower.post("/v1/rules/rollback", "{'version': 0}").at(200, "/version"))
          .isEqualTo("2");
      follower.post("/v1/transactions/held-1/rollback?wait=1m", "").json(200);
    } finally {
      gate.open();
    }
    nodes.node(old).restart();
  }

  @Test
  void eachDueTimeOfAJobRunsOnceThroughTheLeadersDeath() throws IOException {
    nodes.awaitWhole();
    String old = nodes.leader();
    ApiTestClient follower = api(other(old));
    try (StockResource stock = new StockResource();
        Entente entente = Entente.connect(nodes.address(), "worker")) {
      entente.serve(
          Resource.of("tick", Void.class, Void.class),
          (branch, none) -> {
            stock.note(branch, "" + branch.dueAt().orElseThrow().toEpochMilli());
            return null;
          },
          JdbcBarrier.of(stock.database));
      follower
          .put(
              "/v1/jobs/tick",
              "{'every': '1s', 'plan': {'branches': [{'name': 'a', 'resource': 'tick'}]}}")
          .json(200);
      eventually().until(() -> !stock.effects().isEmpty());
      nodes.node(old).child().kill();
      awaitSuccessorOf(old);
      int before = stock.effects().size();
      eventually().until(() -> stock.effects().size() > before + 2);
      follower.post("/v1/jobs/tick/delete", "").json(200);

      List<Long> due =
          stock.effects().stream().map(note -> Long.valueOf(note.split(" ")[1])).toList();
      assertThat(due)
          .isEqualTo(Stream.iterate(due.get(0), time -> time + 1000).limit(due.size()).toList());
    }
    nodes.node(old).restart();
  }

  @Test
  void aCallerSeesOnlyAPauseWhenTheLeaderIsKilledOrCutOffInEachPhase() throws IOException {
    try (StockResource stock = new StockResource();
        Entente entente =
            stock.servedBy(
                Entente.builder(nodes.address(), "shop")
                    .patience(Duration.ofMinutes(2))
                    .connect())) {
      for (String fault : List.of("killed", "mute", "deaf")) {
        nodes.awaitWhole();
        StockResource.Gate gate = stock.block(fault.equals("mute") ? "confirm" : "try");
        CompletableFuture<Outcome> outcome = StockResource.order(entente, fault).runAsync();
        gate.awaitReached();
        String leader = nodes.leader();
        if (fault.equals("killed")) {
          nodes.node(leader).child().kill();
        } else {
          nodes.cut(leader, fault.equals("mute"), fault.equals("deaf"));
        }
        gate.open();
        awaitSuccessorOf(leader);
        assertThat(outcome.join()).isInstanceOf(Outcome.Committed.class);
        StockResource.commit(entente, fault);
        nodes.mend();
        if (fault.equals("killed")) {
          nodes.node(leader).restart();
        }
      }
      assertThat(stock.effects())
          .containsExactly(
              "killed/a try",
              "killed/a confirm",
              "mute/a try",
              "mute/a confirm",
              "deaf/a try",
              "deaf/a confirm");
    }
  }

  @Test
  void aDeposedLeaderThatWakesUpMakesNoCallAndGivesNoAnswerFromItsOldState() throws Exception {
    try (TestParticipant participant = new TestParticipant()) {
      participant.on("/a/confirm", new TestParticipant.Reply(500, "down"));
      String old = nodes.leader();
      for (int i = 0; i < RETRIED; i++) {
        api(old)
            .post(
                "/v1/transactions?wait=0",
                "{'xid': 'retried-%d', 'mode': 'tcc', 'retry': {'kind': 'fixed', 'initial': '2s'},"
                    + " 'branches': [{%s}]}",
                i,
                participant.tcc("a"))
            .json(202);
        LockSupport.parkNanos(MILLISECONDS.toNanos(200));
      }
      eventually()
          .until(
              () ->
                  api(old)
                      .get("/v1/transactions/retried-" + (RETRIED - 1))
                      .body()
                      .contains("down"));
      nodes.node(old).child().freeze();
      nodes.cut(old, true, true); // So that on waking it cannot hear of its successor.
      awaitSuccessorOf(old);
      ApiTestClient next = api(other(old));
      eventually().until(() -> next.post("/v1/transactions", OPEN, "newer").status() == 202);
      participant.on("/a/confirm", new TestParticipant.Reply(200, ""));
      eventually()
          .until(
              () ->
                  IntStream.range(0, RETRIED)
                      .allMatch(
                          i ->
                              next.get("/v1/transactions/retried-" + i)
                                  .body()
                                  .contains("COMMITTED")));
      int calls = participant.calls.size();

      CompletableFuture<ApiTestClient.Answer> asked =
          CompletableFuture.supplyAsync(() -> api(old).get("/v1/transactions/newer"));
      nodes.node(old).child().thaw();
      assertThat(asked.join().detail(503)).contains("leader");
      // All have come due meanwhile, and only some can have been on their way out when it froze.
      assertThat(participant.calls).hasSizeLessThan(calls + RETRIED);
      nodes.mend();
      eventually().until(() -> api(old).get("/v1/transactions/newer").status() == 200);
    }
  }

  @Test
  void withNoMajorityCallersHearThatItIsNotKnownAndTheClusterHealsByItself() throws IOException {
    String survivor = nodes.leader();
    api(survivor).post("/v1/transactions", OPEN, "before").json(202);
    List<String> others = nodes.ids().stream().filter(id -> !id.equals(survivor)).toList();
    others.forEach(id -> nodes.node(id).child().kill());
    assertThat(api(survivor).post("/v1/transactions", OPEN, "during").detail(503))
        .contains("no leader");
    api(survivor).get("/v1/transactions/before").json(503);
    try (Entente entente =
        Entente.builder(nodes.address(), "shop").patience(Duration.ofSeconds(1)).connect()) {
      assertThat(StockResource.order(entente, "unknown").run()).isInstanceOf(Outcome.Pending.class);
    }
    for (String id : others) {
      nodes.node(id).restart();
    }
    eventually()
        .until(() -> api(survivor).post("/v1/transactions", OPEN, "during").status() == 202);
    api(survivor).get("/v1/transactions/before").json(200);
  }

  @Test
  void aLeaderWhoseDiskHangsStopsSoThatAnotherCanLead() throws IOException {
    String old = nodes.leader();
    ChildProcess leader = nodes.node(old).child();
    Path log = folder.resolve("strace.log");
    need(
        Stream.of(System.getenv("PATH").split(":"))
            .anyMatch(each -> Files.exists(Path.of(each, "strace"))),
        "strace is not installed");
    try (ChildProcess hang =
        new ChildProcess(
            List.of(
                "strace",
                "-f",
                "-p",
                "" + leader.handle().pid(),
                "-e",
                "trace=fsync,fdatasync",
                "-e",
                "inject=fsync,fdatasync:delay_enter=600s"),
            Map.of(),
            log)) {
      eventually()
          .until(() -> !hang.handle().isAlive() || Files.readString(log).contains("attached"));
      need(hang.handle().isAlive(), "strace cannot attach here");

      eventually()
          .ignoreExceptions()
          .until(() -> api(other(old)).post("/v1/transactions", OPEN, "unsynced").status() == 202);
      eventually()
          .until(
              () ->
                  Files.readString(folder.resolve(old).resolve("coordinator.log"))
                      .contains("stopping: the disk has not synced"));
      hang.kill();
    }
    assertThat(leader.awaitExit()).isEqualTo(1);
    nodes.node(old).restart();
  }
}
