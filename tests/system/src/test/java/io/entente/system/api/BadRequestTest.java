package io.entente.system.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.entente.rigs.ApiTestClient;
import io.entente.rigs.CommandRun;
import io.entente.rigs.CoordinatorRig;
import io.entente.rigs.RawHttp;
import io.entente.rigs.TestParticipant;
import io.entente.testkit.TestCoordinator;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class BadRequestTest extends CoordinatorRig {
  private static final String HEAD =
      "POST /v1/transactions HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n";

  private final ApiTestClient api = new ApiTestClient(coordinator.httpAddress());
  @TempDir Path folder;

  @Override
  public Map<String, String> settings() {
    return Map.of("max-request", "64KiB", "max-payload", "1KiB", "max-open", "2");
  }

  static Stream<Arguments> plans() {
    String branch = "{'xid': 'x', 'mode': 'tcc', 'branches': [{'name': 'a', 'resource': 'r', %s}]}";
    String urls = "{'xid': 'x', 'mode': 'saga', 'branches': [{'name': 'a', 'urls': {%s}}]}";
    return Stream.of(
        Arguments.of("", "field \"xid\" is required"),
        Arguments.of("null", "must be an object"),
        Arguments.of("[]", "the body must be one JSON object"),
        Arguments.of("{'xid': 'x', 'mode': 'tcc', 'open': true} {}", "one JSON object"),
        Arguments.of("{'xid': 'x',\n 'mode'", "at line 2"),
        Arguments.of("{'xid': 'x', 'xid': 'y'}", "xid"),
        Arguments.of("{'xid': 'a b', 'mode': 'tcc', 'open': true}", "xid \"a b\""),
        Arguments.of("{'xid': 'x', 'mode': 'xa'}", "one of tcc, saga, message"),
        Arguments.of("{'xid': 'x', 'mode': 'tcc'}", "\"branches\" is required"),
        Arguments.of("{'xid': 'x', 'mode': 'tcc', 'open': 2}", "\"open\" must be true or false"),
        Arguments.of(
            "{'xid': 'x', 'mode': 'tcc', 'open': true, 'timeout': 30}", "field \"timeout\""),
        Arguments.of(
            "{'xid': 'x', 'mode': 'tcc', '@class': 'java.io.File'}", "unknown field \"@class\""),
        Arguments.of(
            "{'xid': 'x', 'mode': 'tcc', 'branches': [null]}", "\"branches[0]\" is required"),
        Arguments.of(
            "{'xid': 'x', 'mode': 'tcc', 'labels': {'k': []}}", "\"labels.k\" must be text"),
        Arguments.of("{'xid': 'x', 'mode': 'message', 'open': true}", "check"),
        Arguments.of(branch.formatted("'inptu': 1"), "unknown field \"branches[0].inptu\""),
        Arguments.of(branch.formatted("'after': 'b'"), "\"branches[0].after\" must be a list"),
        Arguments.of(branch.formatted("'after': ['b']"), "not a branch"),
        Arguments.of(branch.formatted("'urls': {}"), "not both"),
        Arguments.of(branch.formatted("'retry': {'jitter': 2}"), "\"branches[0].retry\""),
        Arguments.of(
            branch.formatted("'retry': {'maxAttempts': 1.5}"),
            "maxAttempts\" must be a whole number"),
        Arguments.of(branch.formatted("'retry': {'maxAttempts': 99999999999}"), "maxAttempts"),
        Arguments.of(branch.formatted("'input': " + "[".repeat(65) + "]".repeat(65)), "64 levels"),
        Arguments.of(branch.formatted("'input': " + "[".repeat(20_000)), "branches[0].input"),
        Arguments.of(urls.formatted(""), "\"branches[0].urls.action\" is required"),
        Arguments.of(urls.formatted("'action': 'file:///etc'"), "http://"),
        Arguments.of(
            urls.formatted("'try': 'http://localhost', 'confirm': 'http://localhost'"),
            "urls.cancel"));
  }

  @ParameterizedTest
  @MethodSource("plans")
  void aBadPlanNamesItsFieldAndStoresNothing(String plan, String cause) {
    assertThat(api.post("/v1/transactions", plan).detail(400))
        .contains(cause)
        .doesNotContain("io.entente", "com.fasterxml", "`");
    assertThat(api.get("/v1/log").json(200).get("records")).isEmpty();
  }

  @Test
  void damagedPlansNeverGetA5xx() {
    byte[] plan =
        "{\"xid\":\"x\",\"mode\":\"tcc\",\"retry\":{\"max\":\"1s\",\"jitter\":0.5},\"labels\":{\"a\":\"b\"},\"branches\":[{\"name\":\"a\",\"resource\":\"r\",\"input\":{\"k\":[1,\"s\"]},\"after\":[\"missing\"]}]}"
            .getBytes(UTF_8);
    Random random = new Random(55);
    for (int i = 0; i < 300; i++) {
      byte[] damaged =
          Arrays.copyOf(plan, i % 4 == 0 ? random.nextInt(1, plan.length) : plan.length);
      damaged[random.nextInt(damaged.length)] = (byte) random.nextInt(256);
      assertThat(api.send("POST", "/v1/transactions?wait=0", damaged).status())
          .as(new String(damaged, UTF_8))
          .isEqualTo(400);
    }
  }

  @Test
  void aPlanAsPeopleSaveItIsTheCleanPlan() {
    String saved =
        "\ufeff{\r\n"
            + "\t'xid': 'x', 'mode': 'TCC', 'open': null, 'timeout': '1H', 'labels': null, 'retry':"
            + " {'kind': 'Fixed', 'max': null}, 'check': null, 'delay': null,\r\n"
            + " 'branches': [{'name': 'a', 'resource': 'r', 'urls': null, 'after': null, 'pivot':"
            + " null, 'input': null}]}\r\n";
    assertThat(api.post("/v1/transactions?wait=0", saved).json(202).get("began"))
        .isEqualTo(
            api.post(
                    "/v1/transactions?wait=0s",
                    "{'xid': 'x', 'mode': 'tcc', 'branches': [{'name': 'a', 'resource': 'r'}]}")
                .json(202)
                .get("began"));
  }

  @Test
  void pastALimitTheRefusalComesFromTheHead() throws IOException {
    assertThat(api.send("POST", "/v1/transactions", new byte[2 << 20]).detail(413))
        .contains("max-request");
    for (String rest :
        List.of(
            "Content-Length: 70000\r\n\r\n",
            "Transfer-Encoding: chunked\r\n\r\n11170\r\n" + " ".repeat(70_000),
            "X: " + "y".repeat(20_000) + "\r\n\r\n")) {
      assertThat(RawHttp.raw(coordinator.httpAddress(), HEAD + rest)).startsWith("HTTP/1.1 413");
    }
    assertThat(RawHttp.raw(coordinator.httpAddress(), "\u0016\u0003 not HTTP\r\n\r\n"))
        .startsWith("HTTP/1.1 400");
  }

  @Test
  void aFormIsRefused() {
    api.send("POST", "/v1/transactions", "{}".getBytes(UTF_8), "Content-Type", "text/plain")
        .json(415);
    api.send("DELETE", "/v1/transactions", null).json(405);
  }

  @Test
  void pastTheLimitOnOpenTransactionsOnlyNewOnesAreRefused() {
    for (String xid : List.of("a", "b", "a")) {
      api.post("/v1/transactions", "{'xid': '%s', 'mode': 'tcc', 'open': true}", xid).json(202);
    }
    ApiTestClient.Answer refused =
        api.post("/v1/transactions", "{'xid': 'c', 'mode': 'tcc', 'open': true}");
    assertThat(refused.detail(429)).contains("max-open");
    assertThat(refused.response().headers().firstValue("Retry-After")).isPresent();
  }

  @Test
  void idleAndSlowClientsAreDropped() throws IOException {
    URI strict =
        own(TestCoordinator.start(Map.of("idle-timeout", "200ms", "slow-client-timeout", "200ms")))
            .httpAddress();
    for (String sent : List.of("", HEAD, HEAD + "Content-Length: 9\r\n\r\n{")) {
      assertThat(RawHttp.raw(strict, sent)).isEmpty();
    }
  }

  @Test
  void aConnectionPastTheLimitIsToldSoUntilALongPollsClientLeaves() throws IOException {
    TestCoordinator small = own(TestCoordinator.start(Map.of("max-connections", "1")));
    String health = "GET /health/live HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n";
    String plan = "{\"xid\": \"x\", \"mode\": \"tcc\", \"open\": true}";
    try (Socket polling =
        new Socket(InetAddress.getLoopbackAddress(), small.httpAddress().getPort())) {
      polling
          .getOutputStream()
          .write(
              (HEAD.replace(" HTTP", "?wait=5m HTTP")
                      + "Content-Length: "
                      + plan.length()
                      + "\r\n\r\n"
                      + plan)
                  .getBytes(UTF_8));
      assertThat(RawHttp.raw(small.httpAddress(), health))
          .startsWith("HTTP/1.1 503")
          .contains("max-connections");
    }
    eventually()
        .untilAsserted(
            () -> assertThat(RawHttp.raw(small.httpAddress(), health)).startsWith("HTTP/1.1 200"));
  }

  @Test
  void usersTextStaysTextInTheTerminalAndOutOfMetrics() throws IOException {
    TestParticipant participant = own(new TestParticipant());
    participant.on("/a/do", new TestParticipant.Reply(409, "\033[2J\r\nforged line"));
    CommandRun submitted =
        submit(
            "plan.json",
            "{'mode': 'saga', 'labels': {'k': 'evil\\u001b[2J'}, 'branches': [{"
                + participant.step("a")
                + ", 'input': '\\u009b'}]}");
    assertThat(submitted.exit()).isEqualTo(3);
    assertThat(submitted.out() + entente("tx", "list").ok() + entente("log", "dump").ok())
        .contains("\\u001b[2J\\u000d\\nforged")
        .doesNotContain("\033", "\u009b", "\r");
    assertThat(api.get("/metrics").body()).doesNotContain("evil", "forged");
  }

  private CommandRun submit(String name, String text, String... flags) throws IOException {
    Path file = Files.writeString(folder.resolve(name), text.replace('\'', '"'));
    return entente(
        Stream.concat(
                Stream.of(
                    "tx", "submit", file.toString(), "--wait", flags.length == 0 ? "1m" : flags[0]),
                Stream.of(flags).skip(1))
            .toArray(String[]::new));
  }

  @Test
  void submitTakesYamlAsItIsSavedAndItsExitSaysHowItEnded() throws IOException {
    TestParticipant participant = own(new TestParticipant());
    String yaml =
        "\ufeff# a plan\r\n"
            + "mode: Saga\r\n"
            + "timeout:\r\n"
            + "branches:\r\n"
            + "  - name: a\r\n"
            + "    input: {price: 1.10, country: no, zip: '007', note: ''}\r\n"
            + "    urls: {action: '"
            + participant.url("/a")
            + "'}\r\n";
    assertThat(submit("plan.yaml", yaml, "1m", "--json").json().get("status").asText())
        .isEqualTo("COMMITTED");
    assertThat(participant.last("/a").body())
        .contains("{\"price\":1.10,\"country\":\"no\",\"zip\":\"007\",\"note\":\"\"}");
    assertThat(submit("plan.yaml", yaml.replace("'007'", "007")).error(1))
        .contains("line 6", "007 is ambiguous");
    assertThat(
            submit(
                    "plan",
                    "{\t'mode': 'tcc', 'branches': [{'name': 'a', 'resource': 'absent'}]}",
                    "0")
                .exit())
        .isEqualTo(4);
    assertThat(submit("plan.json", "{'mode': 'tcc', 'branch': []}").error(1))
        .contains("unknown field \"branch\"");
    assertThat(submit("plan.yaml", "a: [secret: :\n").error(1))
        .contains("line ")
        .doesNotContain("secret");
  }

  @Test
  void pollsWhoseClientsHaveLeftKeepNobodyOut() throws IOException {
    URI small = own(TestCoordinator.start(Map.of("max-connections", "2"))).httpAddress();
    ApiTestClient client = new ApiTestClient(small);
    client.post("/v1/transactions", "{'xid': 'x', 'mode': 'tcc', 'open': true}").json(202);
    for (int i = 0; i < 30; i++) {
      try (Socket polling = new Socket(InetAddress.getLoopbackAddress(), small.getPort())) {
        polling
            .getOutputStream()
            .write(
                "GET /v1/transactions/x?wait=5m HTTP/1.1\r\nHost: localhost\r\n\r\n"
                    .getBytes(UTF_8));
        LockSupport.parkNanos(5_000_000);
      }
    }
    client.post("/v1/transactions/x/retry", "").json(200);
    eventually().untilAsserted(() -> client.get("/v1/transactions/x?wait=1ms").json(200));
    assertThat(
            RawHttp.raw(
                coordinator.httpAddress(),
                "HEAD /health/live HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n"))
        .startsWith("HTTP/1.1 200")
        .endsWith("\r\n\r\n");
  }
}
