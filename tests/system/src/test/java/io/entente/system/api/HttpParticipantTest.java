package io.entente.system.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.JsonNode;
import io.entente.rigs.ApiTestClient;
import io.entente.rigs.CoordinatorRig;
import io.entente.rigs.TestParticipant;
import io.entente.sdk.Resource;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Plans sent over HTTP, and the coordinator's calls to URLs. */
class HttpParticipantTest extends CoordinatorRig {
  private static final String KEY = "0123456789abcdef";
  private static final String QUICK = ", 'retry': {'kind': 'fixed', 'initial': '1ms'}";

  private final ApiTestClient api = new ApiTestClient(coordinator.httpAddress());
  private final TestParticipant participant = own(new TestParticipant());

  @Override
  public Map<String, String> settings() {
    return Map.of(
        "signing-key",
        KEY + ", http://localhost/other another-key-for-others",
        "max-payload",
        "64KiB",
        "max-url-calls",
        "2");
  }

  @Test
  void httpAndSdkBranchesMixAndEachCallSaysWhoAndWhat() {
    serveStock();
    participant.on("/b/try", TestParticipant.Reply.json("\ufeff{\"hold\": 1.10}"));
    JsonNode done =
        api.run(
            "tcc",
            "'name': 'a', 'resource': 'stock.reserve', 'input': {'name': 'book', 'count': 2}",
            participant.tcc("b")
                + ", 'after': ['a'], 'input': [0.10000000000000000001, 1E400,"
                + " '\u00e9\ud83d\ude00']");
    assertThat(done.get("status").asText()).isEqualTo("COMMITTED");
    assertThat(stock.effects()).containsExactly("x/a try", "x/a confirm");
    TestParticipant.Call tried = participant.last("/b/try");
    TestParticipant.Call confirmed = participant.last("/b/confirm");
    assertThat(confirmed.body())
        .isEqualTo(
            "{\"input\":[0.10000000000000000001,1E400,\"\u00e9\ud83d\ude00\"],\"result\":{\"hold\":1.10},\"results\":{\"a\":{\"id\":\"a\",\"count\":2}},\"numbers\":{}}");
    assertThat(
            Stream.of("Xid", "Began", "Branch", "Phase", "Decided")
                .map(name -> confirmed.header("Entente-" + name)))
        .containsExactly("x", done.get("began").asText(), "b", "confirm", "true");
    assertThat(tried.header("Entente-Decided")).isNull();
    assertThat(confirmed.header("traceparent"))
        .matches("00-[0-9a-f]{32}-[0-9a-f]{16}-01")
        .startsWith(tried.header("traceparent").substring(0, 36));
    assertThat(confirmed.clientPort()).as("the connection is kept").isEqualTo(tried.clientPort());
  }

  @Test
  void theSdkCallsUrlsToo() {
    Resource<String, Integer> price =
        Resource.of("price", String.class, Integer.class)
            .stepAt(URI.create(participant.url("/do")), URI.create(participant.url("/undo")));
    participant.on("/do", TestParticipant.Reply.json("42"));
    assertThat(caller.<Integer>inTransaction("x", tx -> tx.call("a", price, "book"))).isEqualTo(42);

    Resource<String, Void> hold =
        Resource.of("hold", String.class, Void.class)
            .tccAt(
                URI.create(participant.url("/try")),
                URI.create(participant.url("/confirm")),
                URI.create(participant.url("/cancel")));
    Resource<String, Void> tell =
        Resource.of("tell", String.class, Void.class)
            .actionAt(URI.create(participant.url("/tell")));
    caller.tcc("y").branch("a", hold, "book").afterCommit("b", tell, "sold").run();
    api.get("/v1/transactions/y?wait=1m").json(200);
    assertThat(participant.paths()).containsExactly("/do", "/try", "/confirm", "/tell");
  }

  @Test
  void aCallIsSignedOverItsAddressHeadersAndBody() throws Exception {
    String trace = "00-" + "ab".repeat(16) + "-" + "cd".repeat(8) + "-01";
    api.send(
            "POST",
            "/v1/transactions?wait=1m",
            ("{\"xid\": \"x\", \"mode\": \"saga\", \"branches\": [{\"name\": \"a\", \"urls\":"
                    + " {\"action\": \""
                    + participant.url("/do?k=v")
                    + "\"}}]}")
                .getBytes(UTF_8),
            "traceparent",
            trace)
        .json(200);
    TestParticipant.Call call = participant.last("/do");
    String time = call.header("Entente-Signature").split("[=,]")[1];
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(KEY.getBytes(UTF_8), "HmacSHA256"));
    byte[] expected =
        mac.doFinal(
            String.join(
                    "\n",
                    time,
                    "/do?k=v",
                    "x",
                    call.header("Entente-Began"),
                    "a",
                    "action",
                    "false",
                    call.body())
                .getBytes(UTF_8));
    assertThat(call.header("Entente-Signature"))
        .isEqualTo("t=" + time + ",v1=" + HexFormat.of().formatHex(expected));
    assertThat(call.header("traceparent")).isEqualTo(trace);
  }

  @ParameterizedTest
  @CsvSource({
    "204,COMMITTED,,1",
    "409,ROLLED_BACK,rejected,1",
    "422,ROLLED_BACK,rejected,1",
    "408,COMMITTED,,2",
    "425,COMMITTED,,2",
    "429,COMMITTED,,2",
    "503,COMMITTED,,2",
    "404,ROLLED_BACK,failed,1",
    "401,ROLLED_BACK,failed,1",
    "307,ROLLED_BACK,failed,1"
  })
  void beforeTheDecisionTheStatusSaysWhatFollows(int status, String end, String code, int tries) {
    participant.on(
        "/a/try",
        new TestParticipant.Reply(status, "", "Location", participant.url("/elsewhere")),
        new TestParticipant.Reply(200, ""));
    JsonNode done = api.run("tcc", participant.tcc("a") + QUICK);
    assertThat(done.get("status").asText()).isEqualTo(end);
    assertThat(done.at("/reason/code").textValue()).isEqualTo(code);
    assertThat(participant.paths())
        .hasSize(tries + 1)
        .endsWith(code == null ? "/a/confirm" : "/a/cancel");
  }

  @Test
  void aCancelSaysWhetherItsTryIsKnownToHaveSucceededEvenWithNoResult() {
    participant.on("/a/try", new TestParticipant.Reply(204, ""));
    participant.on("/b/try", new TestParticipant.Reply(409, "no"));

    api.run("tcc", participant.tcc("a"), participant.tcc("b") + ", 'after': ['a']");

    assertThat(participant.last("/a/cancel").body()).contains("\"result\":null", "\"tried\":true");
    assertThat(participant.last("/b/cancel").body()).doesNotContain("tried");
  }

  @Test
  void afterTheDecisionEverythingButSuccessIsRetried() {
    participant.on(
        "/a/confirm",
        new TestParticipant.Reply(409, "no"),
        new TestParticipant.Reply(404, ""),
        TestParticipant.Reply.json("{"),
        new TestParticipant.Reply(200, "<p>"));
    assertThat(api.run("tcc", participant.tcc("a") + QUICK).at("/branches/0/attempts").asInt())
        .isEqualTo(4);
  }

  @ParameterizedTest
  @CsvSource({"1,broken JSON", "300000,past max-payload"})
  void aSuccessThatCannotBeStoredRollsBack(int size, String cause) {
    participant.on("/a/do", TestParticipant.Reply.json("\"" + "x".repeat(size)));
    assertThat(api.run("saga", participant.step("a")).at("/reason/detail").asText())
        .contains(cause);
    assertThat(participant.paths()).containsExactly("/a/do", "/a/undo");
  }

  @Test
  void retryAfterSetsTheWait() {
    participant.on(
        "/a/do",
        new TestParticipant.Reply(429, "", "Retry-After", "0"),
        new TestParticipant.Reply(200, ""));
    assertThat(
            api.run("saga", participant.step("a") + ", 'retry': {'kind': 'fixed', 'initial': '1d'}")
                .get("status")
                .asText())
        .isEqualTo("COMMITTED");
  }

  @Test
  void stepsFollowEachOtherAndUnwindInReverseBeforeTheCallback() {
    participant.on("/c/do", new TestParticipant.Reply(409, "sold out"));
    JsonNode done =
        api.run(
            "saga",
            participant.step("a"),
            "'name': 'sorry', 'callback': 'rollback', 'urls': {'action': '"
                + participant.url("/sorry")
                + "'}",
            "'name': 'b', 'urls': {'action': '" + participant.url("/b/do") + "'}",
            participant.step("c"));
    assertThat(done.at("/reason/detail").asText()).isEqualTo("sold out");
    assertThat(participant.paths())
        .containsExactly("/a/do", "/b/do", "/c/do", "/c/undo", "/a/undo", "/sorry");
  }

  @Test
  void aPivotIsRetriedWhereAnotherStepWouldGiveUp() {
    participant.on("/a/do", new TestParticipant.Reply(404, ""), new TestParticipant.Reply(200, ""));
    assertThat(
            api.run("saga", participant.step("a") + ", 'pivot': true" + QUICK)
                .get("status")
                .asText())
        .isEqualTo("COMMITTED");
  }

  @ParameterizedTest
  @CsvSource({"200,COMMITTED,3", "409,ROLLED_BACK,2"})
  void onlyAYesOrA409SettlesACheck(int status, String end, int calls) {
    participant.on(
        "/check",
        new TestParticipant.Reply(422, "a framework's complaint"),
        new TestParticipant.Reply(status, ""));
    assertThat(
            api.post(
                    "/v1/transactions?wait=1m",
                    "{'xid': 'x', 'mode': 'message', 'open': true, 'timeout': '1ms', 'check': '%s',"
                        + " 'branches': [{'name': 'a', 'urls': {'action': '%s'}}]}",
                    participant.url("/check"),
                    participant.url("/a"))
                .at(200, "/status"))
        .isEqualTo(end);
    assertThat(participant.calls).hasSize(calls);
  }

  @Test
  void aCallThatTimesOutLosesItsConnectionAndIsCancelled() throws IOException {
    try (ServerSocket silent = new ServerSocket(0, 5, InetAddress.getLoopbackAddress())) {
      api.post(
              "/v1/transactions?wait=0",
              "{'xid': 'x', 'mode': 'saga', 'branches': [{'name': 'a', 'callTimeout': '3s',"
                  + " 'retry': {'kind': 'never'}, 'urls': {'action': 'http://127.0.0.1:%d',"
                  + " 'compensate': '%s'}}]}",
              silent.getLocalPort(),
              participant.url("/undo"))
          .json(202);
      try (Socket call = silent.accept()) {
        catchThrowable(
            call.getInputStream()
                ::readAllBytes); // It returns, by a reset or an end, once the coordinator closes.
      }
      assertThat(api.get("/v1/transactions/x?wait=1m").at(200, "/reason/detail"))
          .contains("no answer from", "within 3s");
      assertThat(participant.paths()).containsExactly("/undo");
    }
  }

  @Test
  void aParticipantThatCouldNeverBeReachedNeedsNoCancel() {
    participant.stop();
    JsonNode done =
        api.run("tcc", participant.tcc("a") + ", 'retry': {'initial': '1ms', 'maxAttempts': 3}");
    assertThat(done.at("/reason/detail").asText())
        .contains("retries are exhausted: cannot connect to " + participant.url(""));
    assertThat(done.at("/branches/0/status").asText()).isEqualTo("SKIPPED");
  }

  @Test
  void aBacklogSurvivesARestartAndDrainsWithinItsBoundWhenTheParticipantReturns() {
    AtomicInteger running = new AtomicInteger();
    AtomicInteger most = new AtomicInteger();
    participant.on(
        "/a",
        call -> {
          most.accumulateAndGet(running.incrementAndGet(), Math::max);
          LockSupport.parkNanos(5_000_000);
          running.decrementAndGet();
          return new TestParticipant.Reply(200, "");
        });
    participant.stop();
    for (int i = 0; i < 20; i++) {
      api.post(
              "/v1/transactions?wait=0",
              "{'xid': 'x%d', 'mode': 'message', 'retry': {'kind': 'fixed', 'initial': '1d'},"
                  + " 'branches': [{'name': 'a', 'urls': {'action': '%s'}}]}",
              i,
              participant.url("/a"))
          .json(202);
    }
    coordinator.restart();
    ApiTestClient again = new ApiTestClient(coordinator.httpAddress());
    eventually()
        .untilAsserted(
            () ->
                assertThat(again.get("/v1/participants").at(200, "/resources/0/waiting"))
                    .isEqualTo("20"));
    participant.start();
    eventually()
        .untilAsserted(
            () ->
                assertThat(
                        again
                            .get("/v1/transactions?status=committed")
                            .json(200)
                            .get("transactions"))
                    .hasSize(20));
    assertThat(most).hasValueLessThanOrEqualTo(2);
  }

  @Test
  void anOpenTransactionTakesBranchesAndReportsUntilItsCommit() {
    api.post("/v1/transactions", "{'xid': 'x', 'mode': 'tcc', 'open': true}").json(202);
    participant.on("/a/try", TestParticipant.Reply.json("5"));
    assertThat(
            api.post("/v1/transactions/x/branches?wait=1m", "{%s}", participant.tcc("a"))
                .at(200, "/result"))
        .isEqualTo("5");
    assertThat(
            api.post("/v1/transactions/x/branches", "{%s, 'input': 1}", participant.tcc("a"))
                .detail(409))
        .contains("another input");
    assertThat(
            api.post("/v1/transactions/x/branches", "{%s, 'runBy': 'Caller'}", participant.tcc("b"))
                .at(200, "/outcome"))
        .isEqualTo("pending");
    assertThat(api.post("/v1/transactions/x/commit", "{'done': ['b', 'a']}").detail(404))
        .contains("no caller-run branch \"a\"");
    assertThat(api.get("/v1/transactions/x").at(200, "/branches/1/status")).isEqualTo("TRYING");
    assertThat(api.post("/v1/transactions/x/commit?wait=1m", "{'done': ['b']}").at(200, "/status"))
        .isEqualTo("COMMITTED");
    assertThat(participant.paths()).containsExactlyInAnyOrder("/a/try", "/a/confirm", "/b/confirm");
    assertThat(
            api.post("/v1/transactions/x/branches", "{%s}", participant.tcc("a"))
                .at(200, "/outcome"))
        .isEqualTo("done");
    api.post("/v1/transactions/x/branches", "{%s}", participant.tcc("c")).json(409);
    api.post("/v1/transactions/x/branches/b/outcome", "{'outcome': 'failed'}").json(409);
    api.post("/v1/transactions/x/rollback", "").json(409);
    api.post("/v1/transactions/x/commit", "").json(200);
  }

  @Test
  void aRejectedBranchRollsAnOpenTransactionBack() {
    api.post("/v1/transactions", "{'xid': 'x', 'mode': 'saga', 'open': true}").json(202);
    participant.on("/a/do", new TestParticipant.Reply(422, "no funds"));
    assertThat(
            api.post("/v1/transactions/x/branches?wait=1m", "{%s}", participant.step("a"))
                .at(200, "/outcome"))
        .isEqualTo("rejected");
    api.post("/v1/transactions/x/branches", "{%s}", participant.step("b")).json(409);
    assertThat(api.post("/v1/transactions/x/commit", "").detail(409)).contains("no funds");
    api.post("/v1/transactions/x/rollback?wait=1m", "").json(200);
  }

  @Test
  void theSamePlanIsTheSameTransactionAndAnotherUrlIsAConflict() {
    assertThat(api.run("saga", participant.step("a")).get("began"))
        .isEqualTo(
            api.run("SAGA", participant.step("a") + ", 'input': null, 'after': []").get("began"));
    assertThat(
            api.post(
                    "/v1/transactions",
                    "{'xid': 'x', 'mode': 'saga', 'branches': [{%s}]}",
                    participant.step("a").replace("/do", "/else"))
                .detail(409))
        .contains("another URL");
    assertThat(participant.calls).hasSize(1);
  }

  @Test
  void secretsInUrlsReachTheParticipantAndNothingElse() {
    participant.on(
        "/a",
        call ->
            new TestParticipant.Reply(
                404,
                "Cannot POST "
                    + call.target()
                    + " as "
                    + call.header("Authorization")
                    + " with hunter2hunter2"));
    String url = participant.url("/a?key=hunter2hunter2").replace("//", "//shop:swordfish99@");
    String shown =
        api.run("saga", "'name': 'a', 'urls': {'action': '" + url + "'}")
            + entente("log", "dump", "--json").ok()
            + entente("log", "dump").ok()
            + entente("tx", "show", "x").ok()
            + api.post(
                    "/v1/transactions",
                    "{'xid': 'y', 'mode': 'saga', 'branches': [{'name': 'a', 'urls': {'action':"
                        + " '%s|'}}]}",
                    url)
                .detail(400);
    String basic = Base64.getEncoder().encodeToString("shop:swordfish99".getBytes(UTF_8));
    assertThat(participant.last("/a").header("Authorization")).isEqualTo("Basic " + basic);
    assertThat(participant.last("/a").target()).hasQuery("key=hunter2hunter2");
    assertThat(shown)
        .contains(participant.url("/a?***"), "Cannot POST")
        .doesNotContain("hunter2", "swordfish", basic);
  }

  @Test
  void anUnknownCharsetDoesNotUndoASuccess() {
    participant.on(
        "/a/do",
        new TestParticipant.Reply(200, "7", "Content-Type", "Application/JSON; charset=utf8mb4"));
    assertThat(api.run("saga", participant.step("a")).at("/branches/0/result").asInt())
        .isEqualTo(7);
  }

  @Test
  void aStepAddedToASagaFollowsTheOneBeforeItEvenWhenItIsSentAgain() {
    api.post("/v1/transactions", "{'xid': 'x', 'mode': 'saga', 'open': true}").json(202);
    for (String name : List.of("a", "b", "c", "b", "a")) {
      assertThat(
              api.post("/v1/transactions/x/branches?wait=1m", "{%s}", participant.step(name))
                  .at(200, "/after/0"))
          .isEqualTo(Map.of("a", "", "b", "a", "c", "b").get(name));
    }
  }

  @Test
  void aLongWaitOutlastsItsSlices() {
    assertThat(
            api.post(
                    "/v1/transactions?wait=1m",
                    "{'xid': 'x', 'mode': 'tcc', 'open': true, 'timeout': '6s'}")
                .at(200, "/reason/code"))
        .isEqualTo("timeout");
  }
}
