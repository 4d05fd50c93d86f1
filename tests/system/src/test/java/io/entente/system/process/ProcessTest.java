package io.entente.system.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.coordinator.internal.server.launch.Main;
import io.entente.examples.processes.ChildProcess;
import io.entente.examples.processes.CoordinatorProcess;
import io.entente.rigs.ApiTestClient;
import io.entente.rigs.CommandRun;
import io.entente.rigs.CoordinatorRig;
import io.entente.rigs.StockResource;
import io.entente.sdk.Barrier;
import io.entente.sdk.Entente;
import io.entente.sdk.Outcome;
import io.entente.sdk.Resource;
import io.entente.testkit.TestCoordinator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The server as its own process, with real signals. */
class ProcessTest {
  private static final List<String> ENTENTE =
      ChildProcess.java(
          "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx256m", Main.class.getName());

  @TempDir Path folder;

  private CoordinatorProcess serve() throws IOException {
    return new CoordinatorProcess(ENTENTE, Map.of(), folder);
  }

  private static CommandRun read(CoordinatorProcess server, String command) {
    return CommandRun.run(
        Map.of(),
        Stream.concat(Stream.of(command.split(" ")), Stream.of("--data", server.data().toString()))
            .toArray(String[]::new));
  }

  @Test
  void rulesThatWereAcknowledgedHoldAfterAKill() throws IOException {
    try (CoordinatorProcess server = serve()) {
      ApiTestClient api = new ApiTestClient(server.httpAddress());
      api.put("/v1/rules", "{'resources': {'s': {'calls': {'fallback': 1}}}}").json(200);
      api.put("/v1/rules", "{'resources': {'s': {'calls': {'fallback': 2}}}}").json(200);
      server.child().kill();
      server.restart();
      api = new ApiTestClient(server.httpAddress());
      assertThat(api.post("/v1/calls/s", "{}").at(200, "/result")).isEqualTo("2");
      api.post("/v1/rules/rollback", "{'version': 1}").json(200);
      assertThat(api.post("/v1/calls/s", "{}").at(200, "/result")).isEqualTo("1");
    }
  }

  @Test
  void everyTransactionEndsUnmixedAndAsItsCallerWasToldThroughKills() throws IOException {
    try (StockResource stock = new StockResource();
        CoordinatorProcess server = serve();
        Entente entente =
            stock.servedBy(
                Entente.builder(server.address(), "shop")
                    .patience(Duration.ofMinutes(2))
                    .phaseTwoWait(Duration.ofMinutes(2))
                    .connect())) {
      List<CompletableFuture<Outcome>> outcomes = new ArrayList<>();
      for (String phase : List.of("try", "confirm", "cancel")) {
        StockResource.Gate gate = stock.block(phase);
        for (int i = 0; i < 100; i++) {
          outcomes.add(
              StockResource.order(entente, phase + i)
                  .branch(
                      "b",
                      StockResource.RESERVE,
                      i % 3 == 0 ? StockResource.TOO_MANY : StockResource.BOOK)
                  .after("a")
                  .runAsync());
        }
        gate.awaitReached();
        server.child().kill();
        gate.open();
        server.restart();
      }
      List<String> expected = new ArrayList<>();
      for (int i = 0; i < outcomes.size(); i++) {
        Outcome outcome = outcomes.get(i).join();
        boolean commits = i % 100 % 3 != 0;
        assertThat(outcome)
            .isInstanceOf(commits ? Outcome.Committed.class : Outcome.RolledBack.class);
        (commits
                ? List.of("/a try", "/b try", "/a confirm", "/b confirm")
                : List.of("/a try", "/a cancel"))
            .forEach(effect -> expected.add(outcome.xid() + effect));
      }
      assertThat(stock.effects()).containsExactlyInAnyOrderElementsOf(expected);
      CoordinatorRig.eventually()
          .untilAsserted(
              () ->
                  assertThat(read(server, "log verify").ok())
                      .contains("300 transactions, 0 of them open"));
    }
  }

  @Test
  void theDirectoryReadsTheSameAsTheServerWhetherItIsUpOrStopped() throws IOException {
    try (StockResource stock = new StockResource();
        CoordinatorProcess server = serve();
        Entente entente = stock.servedBy(Entente.connect(server.address(), "shop"))) {
      StockResource.order(entente, "x").run();
      Map<String, String> environment = Map.of("ENTENTE_SERVER", server.httpAddress().toString());
      CommandRun.run(environment, "tx", "watch", "x").ok();
      Map<String, String> served = new HashMap<>();
      for (String command :
          List.of(
              "tx list",
              "tx show x",
              "tx show x --json",
              "log dump",
              "log dump --json",
              "log verify")) {
        served.put(command, CommandRun.run(environment, command.split(" ")).ok());
        assertThat(read(server, command).ok()).isEqualTo(served.get(command));
      }
      assertThat(server.child().stop()).as("the exit code after SIGTERM").isZero();
      served.forEach((command, output) -> assertThat(read(server, command).ok()).isEqualTo(output));
      assertThat(read(server, "participants").ok()).contains("stock.reserve");
    }
  }

  @Test
  void aSecondServerOnTheSameDirectoryOrPortExitsWithOneLine() throws IOException {
    try (CoordinatorProcess first = serve()) {
      Path other = folder.resolve("other");
      String port = first.address().split(":")[1];
      assertThat(refusal(first.data(), "0", "0"))
          .endsWith("is locked: another coordinator is using it");
      assertThat(refusal(other, port, "0"))
          .contains("cannot listen on " + first.address() + " (port)");
      assertThat(refusal(other, "0", "" + first.httpAddress().getPort())).contains("(http-port)");
      assertThat(other).doesNotExist();
      assertThat(first.metric("entente_transactions_open")).isZero();
    }
  }

  private String refusal(Path data, String port, String httpPort) throws IOException {
    List<String> command = new ArrayList<>(ENTENTE);
    command.addAll(
        List.of("serve", "--data", data.toString(), "--port", port, "--http-port", httpPort));
    Path log = Files.createTempFile(folder, "second", ".log");
    int exit = new ChildProcess(command, Map.of(), log).awaitExit();
    return new CommandRun(exit, "", Files.readString(log)).error(1);
  }

  @Test
  void aClientFollowsTheCoordinatorsNameToANewAddress() throws IOException {
    Path hosts = Files.writeString(folder.resolve("hosts"), "127.0.0.1 coordinator.test\n");
    TestCoordinator first = TestCoordinator.start();
    String port = first.address().split(":")[1];
    try (ChildProcess warehouse =
        new ChildProcess(
            ChildProcess.java(
                "-Djdk.net.hosts.file=" + hosts,
                "-Dsun.net.inetaddr.ttl=0",
                Warehouse.class.getName(),
                "coordinator.test:" + port,
                "jdbc:h2:mem:stock"),
            Map.of(),
            folder.resolve("warehouse.log"))) {
      try (first) {
        assertThat(StockResource.order(first.connect("shop"), "x").run())
            .isInstanceOf(Outcome.Committed.class);
      }
      try (TestCoordinator moved =
          TestCoordinator.start(Map.of("bind", "127.0.0.2", "port", port))) {
        Files.writeString(hosts, "127.0.0.2 coordinator.test\n");
        assertThat(StockResource.order(moved.connect("shop"), "y").run())
            .isInstanceOf(Outcome.Committed.class);
      }
    }
  }

  @Test
  void thePlainJavaGuidesProgramRuns() throws IOException {
    String guide = Files.readString(Path.of("../../docs/guides/plain-java.md"));
    String program = guide.split("```java.*\n")[1].split("```")[0];
    try (TestCoordinator coordinator = TestCoordinator.start()) {
      Path source = Files.writeString(folder.resolve("PlainApplication.java"), program);
      try (ChildProcess shop =
          new ChildProcess(
              ChildProcess.java(source.toString()),
              Map.of("ENTENTE_SERVERS", coordinator.address()),
              folder.resolve("shop.log"))) {
        assertThat(shop.readLine()).contains(" committed");
        assertThat(shop.readLine()).contains(" rolled back", "cannot take 11");
      }
    }
  }

  @Test
  void aParticipantThatIsKilledKeepsWhatItConfirmedAndAnH2FileThatWouldNotIsRefused()
      throws IOException {
    String url = "jdbc:h2:" + folder.resolve("stock");
    try (TestCoordinator coordinator = TestCoordinator.start()) {
      Entente entente = coordinator.connect("shop");
      try (StockResource delayed = new StockResource(url)) {
        assertThatThrownBy(() -> delayed.servedBy(entente))
            .hasMessageContaining("add ;WRITE_DELAY=0");
      }
      ChildProcess warehouse =
          new ChildProcess(
              ChildProcess.java(
                  Warehouse.class.getName(), coordinator.address(), url + ";WRITE_DELAY=0"),
              Map.of(),
              folder.resolve("warehouse.log"));
      IntStream.range(0, 50).forEach(i -> StockResource.commit(entente, "x" + i));
      warehouse.kill();
    }
    try (StockResource stock = new StockResource(url)) {
      assertThat(stock.effects()).hasSize(100);
    }
  }

  @Test
  void resultsThatAddUpToMoreThanTheHeapAllCommit() throws IOException {
    Resource<Integer, String> large = Resource.of("large", Integer.class, String.class);
    try (CoordinatorProcess server = serve();
        Entente entente = Entente.connect(server.address(), "shop")) {
      StockResource.Gate gate = new StockResource.Gate();
      entente.serve(
          large,
          (branch, size) -> {
            gate.pass();
            return "x".repeat(size);
          },
          Barrier.none());
      for (int i = 0; i < 400; i++) {
        entente.message("m" + i).to("a", large, 530_000).to("b", large, 1).after("a").send();
      }
      gate.open();
      server.awaitNoneOpen();
      assertThat(server.metric("entente_transactions_finished_total")).isEqualTo(400);
    }
  }

  static final class Warehouse {
    public static void main(String[] args) {
      new StockResource(args[1]).servedBy(Entente.connect(args[0], "warehouse"));
    }
  }
}
