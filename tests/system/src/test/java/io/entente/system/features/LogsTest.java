package io.entente.system.features;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.entente.coordinator.internal.server.launch.Main;
import io.entente.examples.processes.ChildProcess;
import io.entente.examples.processes.CoordinatorProcess;
import io.entente.protocol.internal.message.LogLine;
import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.message.Response;
import io.entente.protocol.internal.wire.MessageTags;
import io.entente.rigs.ApiTestClient;
import io.entente.rigs.CommandRun;
import io.entente.rigs.CoordinatorRig;
import io.entente.rigs.TestParticipant;
import io.entente.testkit.TestCoordinator;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LogsTest {
  private static final long NOW = System.currentTimeMillis();

  @TempDir Path folder;

  private static LogLine line(int secondsAgo, LogLine.Level level, String xid, String message) {
    return new LogLine(NOW - 1000L * secondsAgo, level, xid, "a", "log", message, null);
  }

  /** Sends lines as an SDK does, and gives the response. */
  private static Message send(String address, String service, String token, LogLine... lines)
      throws IOException {
    try (Socket socket =
        new Socket(InetAddress.getLoopbackAddress(), Integer.parseInt(address.split(":")[1]))) {
      DataOutputStream out = new DataOutputStream(socket.getOutputStream());
      DataInputStream in = new DataInputStream(socket.getInputStream());
      Message heard = null;
      long id = 0;
      for (Message message :
          List.of(
              new Message.Hello(1, 1, service, "i1", token),
              new Message.Lines(List.of(lines), 0))) {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        MessageTags.codec().write(message, body);
        out.writeInt(body.size());
        out.writeLong(id++);
        body.writeTo(out);
        do {
          int length = in.readInt();
          in.readLong();
          heard = MessageTags.codec().read(in.readNBytes(length));
        } while (heard instanceof Message.Ping);
      }
      return heard;
    }
  }

  private static List<String> messages(ApiTestClient api, String query) {
    return api.get("/v1/lines?" + query).json(200).findValuesAsText("message");
  }

  @Test
  void linesAreFoundByXidServiceLevelAndTimeEvenAfterAKill() throws IOException {
    try (CoordinatorProcess server =
        new CoordinatorProcess(
            ChildProcess.java("-XX:TieredStopAtLevel=1", Main.class.getName()), Map.of(), folder)) {
      ApiTestClient before = new ApiTestClient(server.httpAddress());
      assertThat(messages(before, "")).isEmpty();
      assertThat(server.data().resolve("lines")).doesNotExist();
      send(
          server.address(),
          "shop",
          null,
          line(7200, LogLine.Level.INFO, "x", "ordered"),
          line(1, LogLine.Level.DEBUG, "x1", "other"));
      send(
          server.address(),
          "bank",
          null,
          new LogLine(
              NOW - 3000,
              LogLine.Level.ERROR,
              "x",
              null,
              "log",
              "no\u001b[2J\nmoney",
              "Boom\n\tat here"));
      CoordinatorRig.eventually().until(() -> messages(before, "").size() == 3);
      server.child().kill();
      server.restart();

      ApiTestClient api = new ApiTestClient(server.httpAddress());
      String error = "no\u001b[2J\nmoney";
      assertThat(messages(api, "")).containsExactly("other", error, "ordered");
      assertThat(messages(api, "xid=x")).containsExactly(error, "ordered");
      assertThat(messages(api, "application=shop")).containsExactly("other", "ordered");
      assertThat(messages(api, "level=Info")).containsExactly(error, "ordered");
      assertThat(messages(api, "xid=x&since=1h")).containsExactly(error);
      assertThat(messages(api, "until=1h")).containsExactly("ordered");
      assertThat(messages(api, "after=" + api.get("/v1/lines?limit=2").at(200, "/next")))
          .containsExactly("ordered");
      assertThat(api.get("/v1/lines?level=loud").detail(400)).contains("\"loud\"");
      assertThat(api.get("/v1/lines?after=1").detail(400)).contains("cursor");
      assertThat(api.get("/v1/lines?since=1h&until=2h").detail(400))
          .contains("until is before since");
      assertThat(
              CommandRun.run(
                      Map.of("ENTENTE_SERVER", server.httpAddress().toString()),
                      "lines",
                      "--xid",
                      "x")
                  .ok()
                  .lines())
          .satisfiesExactly(
              first -> assertThat(first).endsWith("INFO   shop  x/a  ordered"),
              second -> assertThat(second).endsWith("ERROR  bank  x  no\\u001b[2J\\nmoney"),
              third -> assertThat(third).endsWith("Boom"),
              fourth -> assertThat(fourth).endsWith("    at here"));
    }
  }

  private String token(String name, String role) {
    return CommandRun.run(
            Map.of("ENTENTE_TOKENS", folder.resolve("tokens").toString()),
            "token",
            "create",
            name,
            "--role",
            role)
        .ok()
        .strip();
  }

  @Test
  void aViewerOfSomeResourcesLearnsNothingOfTheOthers() throws IOException {
    String caller = token("app", "caller");
    String everything = token("all", "viewer");
    String some = token("some", "viewer=stock.*");
    try (TestCoordinator coordinator =
        TestCoordinator.start(
            Map.of("tokens", folder.resolve("tokens").toString(), "alert-grace", "1ms"))) {
      for (String name : List.of("stock", "pay")) {
        new ApiTestClient(coordinator.httpAddress(), caller)
            .post(
                "/v1/transactions?wait=0",
                "{'xid': '%s', 'mode': 'tcc', 'timeout': '1h', 'branches': [{'name': 'a',"
                    + " 'resource': '%1$s.take'}]}",
                name)
            .json(202);
        assertThat(
                send(coordinator.address(), "app", caller, line(0, LogLine.Level.INFO, name, name)))
            .isEqualTo(new Response.Ok());
      }
      assertThat(
              send(
                  coordinator.address(),
                  "app",
                  everything,
                  line(0, LogLine.Level.INFO, "pay", "forged")))
          .isInstanceOf(Response.Refusal.class);
      ApiTestClient all = new ApiTestClient(coordinator.httpAddress(), everything);
      CoordinatorRig.eventually()
          .until(
              () ->
                  messages(all, "").size() == 2
                      && all.get("/v1/alerts").body().contains("pay.take"));
      assertThat(all.get("/metrics").body()).contains("pay.take");

      ApiTestClient api = new ApiTestClient(coordinator.httpAddress(), some);
      assertThat(api.get("/v1/identity").body())
          .isEqualTo("{\"name\":\"some\",\"roles\":{\"viewer\":[\"stock.*\"]}}");

      api.get("/v1/transactions/stock/calls").json(200);
      for (String target :
          List.of("/v1/lines", "/v1/lines?xid=stock", "/v1/transactions/pay/calls")) {
        api.get(target).json(403);
      }
      assertThat(api.get("/v1/alerts").body()).contains("no-instance").doesNotContain("pay.take");
      assertThat(api.get("/metrics").body())
          .contains("entente_calls_waiting 2")
          .doesNotContain("pay.take");
    }
  }

  @Test
  void aLogThatNobodyReadsHoldsUpNeitherCommitsNorTheStop() throws IOException {
    List<String> command =
        new ArrayList<>(ChildProcess.java("-XX:TieredStopAtLevel=1", Main.class.getName()));
    command.addAll(
        List.of(
            "serve",
            "--data",
            folder.resolve("data").toString(),
            "--port=0",
            "--http-port=0",
            "--log-level=debug"));
    Process server = new ProcessBuilder(command).start();
    try (TestParticipant participant = new TestParticipant()) {
      ApiTestClient api =
          new ApiTestClient(URI.create(server.inputReader().readLine().replaceFirst(".* ", "")));
      // Two records for each branch are twice what a pipe holds.
      String[] branches =
          IntStream.range(0, 400)
              .mapToObj(i -> participant.tcc("b".repeat(120) + i))
              .toArray(String[]::new);
      assertThat(api.run("tcc", branches).get("status").asText()).isEqualTo("COMMITTED");
      server.toHandle().destroy();
      assertThat(server.onExit().orTimeout(60, SECONDS).join().exitValue()).isZero();
    } finally {
      server.destroyForcibly();
    }
  }

  private List<String> logOfAFailure(String format) throws IOException {
    try (TestParticipant participant = new TestParticipant();
        CoordinatorProcess server =
            new CoordinatorProcess(
                ChildProcess.java("-XX:TieredStopAtLevel=1", Main.class.getName()),
                Map.of("ENTENTE_LOG_FORMAT", format, "ENTENTE_RETRY_KIND", "never"),
                folder)) {
      participant.on("/a/confirm", new TestParticipant.Reply(500, "say \"no\"\u001b[2J"));
      ApiTestClient api = new ApiTestClient(server.httpAddress());
      api.post(
              "/v1/transactions?wait=0",
              "{'xid': 'x', 'mode': 'tcc', 'branches': [{%s}]}",
              participant.tcc("a"))
          .json(202);
      CoordinatorRig.eventually()
          .until(() -> api.get("/v1/transactions/x").json(200).get("stuck").asBoolean());
    }
    return Files.readAllLines(folder.resolve("coordinator.log"));
  }

  @Test
  void theServersTextLinesNameTheXidAndTheBranch() throws IOException {
    assertThat(logOfAFailure("text"))
        .anyMatch(line -> line.matches("\\S+ INFO  opened .*"))
        .anyMatch(
            line ->
                line.contains("[xid=x, branch=a] failed: Confirm, attempt 1")
                    && line.contains("say \"no\""))
        .anyMatch(
            line ->
                line.contains("WARN  [xid=x, branch=a] parked")
                    && line.endsWith("entente tx show x"))
        .noneMatch(line -> line.contains("\u001b"));
  }

  @Test
  void theServersJsonLinesHaveThemAsFields() throws IOException {
    assertThat(logOfAFailure("JSON"))
        .map(ApiTestClient::parse)
        .filteredOn(
            line ->
                line.at("/mdc/xid").asText().equals("x")
                    && line.at("/mdc/branch").asText().equals("a"))
        .satisfiesExactly(
            failed -> assertThat(failed.get("formattedMessage").asText()).contains("say \"no\""),
            parked -> assertThat(parked.get("level").asText()).isEqualTo("WARN"));
  }
}
