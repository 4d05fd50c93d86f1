package io.entente.system.features;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.entente.rigs.ApiTestClient;
import io.entente.rigs.CoordinatorRig;
import io.entente.rigs.TestParticipant;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import pub.dtm.client.DtmClient;
import pub.dtm.client.exception.FailureException;
import pub.dtm.client.saga.Saga;

/** DTM's own Java client, unmodified, and the requests that its other clients send. */
class DtmTest extends CoordinatorRig {
  private final ApiTestClient api = new ApiTestClient(coordinator.httpAddress());
  private final TestParticipant participant = own(new TestParticipant());
  private final DtmClient dtm = new DtmClient(coordinator.httpAddress().getAuthority());

  private JsonNode end(String gid) {
    api.get("/v1/transactions/" + gid + "?wait=1m").json(200);
    return api.get("/api/dtmsvr/query?gid=" + gid).json(200);
  }

  private void branch(pub.dtm.client.tcc.Tcc tcc, String name) throws Exception {
    tcc.callBranch(
            Map.of("amount", 30),
            participant.url("/" + name + "/try"),
            participant.url("/" + name + "/confirm"),
            participant.url("/" + name + "/cancel"))
        .close();
  }

  private ApiTestClient.Answer post(String route, String body, Object... values) {
    return api.post("/api/dtmsvr/" + route, body, values);
  }

  @Test
  void tccConfirmsInReverse() throws Exception {
    String gid =
        dtm.tccGlobalTransaction(
            tcc -> {
              branch(tcc, "out");
              branch(tcc, "in");
            });
    JsonNode found = end(gid);
    assertThat(found.at("/transaction/status").asText()).isEqualTo("succeed");
    assertThat(found.get("branches"))
        .map(row -> row.get("op").asText() + " " + row.get("status").asText())
        .containsExactly(
            "cancel prepared", "confirm succeed", "cancel prepared", "confirm succeed");
    assertThat(participant.paths())
        .containsExactly("/out/try", "/in/try", "/in/confirm", "/out/confirm");
    assertThat(participant.last("/in/confirm").target())
        .hasQuery("gid=" + gid + "&trans_type=tcc&branch_id=02&op=confirm");
    assertThat(participant.last("/in/confirm").body()).isEqualTo("{\"amount\":30}");
  }

  @Test
  void tccCancelsInReverseAfterAFailedTry() {
    participant.on("/in/try", new TestParticipant.Reply(409, "FAILURE"));
    assertThatThrownBy(
            () ->
                dtm.tccGlobalTransaction(
                    "g",
                    tcc -> {
                      branch(tcc, "out");
                      branch(tcc, "in");
                    }))
        .isInstanceOf(FailureException.class);
    assertThat(end("g").at("/transaction/status").asText()).isEqualTo("failed");
    assertThat(participant.paths())
        .containsExactly("/out/try", "/in/try", "/in/cancel", "/out/cancel");
  }

  private Saga saga(String gid) {
    return dtm.newSaga(gid)
        .add(participant.url("/a/do"), participant.url("/a/undo"), Map.of("n", 1))
        .add(participant.url("/b/do"), participant.url("/b/undo"), Map.of("n", 2));
  }

  @Test
  void aSagaGoesOnThroughOngoingAndAnythingButA200() throws Exception {
    participant.on(
        "/b/do",
        new TestParticipant.Reply(200, "ONGOING"),
        new TestParticipant.Reply(204, ""),
        new TestParticipant.Reply(404, ""),
        new TestParticipant.Reply(200, "{\"dtm_result\":\"SUCCESS\"}"));
    saga("g").enableWaitResult().submit();
    assertThat(participant.paths()).containsExactly("/a/do", "/b/do", "/b/do", "/b/do", "/b/do");
    saga("g").submit();
    assertThat(participant.calls).hasSize(5);
  }

  @Test
  void aSagaCompensatesItsFailedStepToo() {
    participant.on("/b/do", new TestParticipant.Reply(200, "{\"dtm_result\":\"FAILURE\"}"));
    assertThatThrownBy(saga("g").enableWaitResult()::submit).isInstanceOf(FailureException.class);
    assertThat(end("g").at("/transaction/rollback_reason").asText()).contains("FAILURE");
    assertThat(api.get("/api/dtmsvr/query?gid=g").body()).doesNotContain("FAILURE");
    assertThat(participant.paths()).containsExactly("/a/do", "/b/do", "/b/undo", "/a/undo");
  }

  @Test
  void aConcurrentSagaKeepsItsOrders() throws Exception {
    saga("g").enableConcurrent().addBranchOrder(0, List.of(1)).enableWaitResult().submit();
    assertThat(participant.paths()).containsExactly("/b/do", "/a/do");
  }

  /** The Java client's setters for these call themselves without end. */
  @Test
  void optionsReachTheCallsAndHeadersStaySecret() {
    post(
            "submit",
            "{'gid': 'g', 'trans_type': 'saga', 'wait_result': true, 'timeout_to_fail': 600,"
                + " 'retry_interval': 7, 'branch_headers': {'X-Key': 'open-sesame'}, 'steps':"
                + " [{'action': '%s'}], 'payloads': ['{}']}",
            participant.url("/a/do"))
        .json(200);
    assertThat(participant.last("/a/do").header("X-Key")).isEqualTo("open-sesame");
    assertThat(api.get("/v1/log").body())
        .contains("timeout 10m; retry exponential 7s")
        .doesNotContain("open-sesame");
  }

  @Test
  void aRetryLimitEndsActionsAndNeverCompensations() {
    participant.on("/do", new TestParticipant.Reply(500, ""));
    participant.on(
        "/undo",
        new TestParticipant.Reply(500, ""),
        new TestParticipant.Reply(409, ""),
        new TestParticipant.Reply(200, ""));
    post(
            "submit",
            "{'gid': 'g', 'trans_type': 'saga', 'retry_limit': 1, 'custom_data': null, 'steps':"
                + " [{'action': '', 'compensate': ''}, {'action': '%s', 'compensate': '%s', 'data':"
                + " 'not JSON '}]}",
            participant.url("/do"),
            participant.url("/undo"))
        .json(200);
    end("g");
    assertThat(participant.paths()).containsExactly("/do", "/do", "/undo", "/undo", "/undo");
    assertThat(participant.last("/undo").body()).isEqualTo("not JSON ");
  }

  private String message(String gid, int timeout) {
    return "{'gid': '%s', 'trans_type': 'msg', 'timeout_to_fail': %d, 'query_prepared': '%s', 'steps': [{'action': '%s'}, {'action': '%s'}], 'payloads': ['{}', '']}"
        .formatted(
            gid, timeout, participant.url("/check"), participant.url("/a"), participant.url("/b"));
  }

  @Test
  void aMessageIsDeliveredInOrderOnceItIsSubmittedAndNeverIfItIsAborted() {
    post("prepare", message("no", 600)).json(200);
    post("abort", message("no", 600)).json(200);
    post("submit", message("no", 600)).json(409);
    post("prepare", message("g", 600)).json(200);
    assertThat(
            api.get("/api/dtmsvr/all?status=prepared&transType=msg")
                .json(200)
                .findValuesAsText("gid"))
        .containsExactly("g");
    post("submit", message("g", 600)).json(200);
    end("g");
    assertThat(participant.calls)
        .map(call -> call.method() + " " + call.target().getPath())
        .containsExactly("POST /a", "GET /b");
    post("abort", message("g", 600)).json(409);
    post("prepare", message("g", 600)).json(409);
    post("submit", message("unprepared", 0)).json(200);
    assertThat(end("unprepared").at("/transaction/status").asText()).isEqualTo("succeed");
    JsonNode page = api.get("/api/dtmsvr/all?limit=2").json(200);
    assertThat(
            api.get("/api/dtmsvr/all?position=" + page.get("next_position").asText())
                .json(200)
                .findValuesAsText("gid"))
        .containsExactly("no");
  }

  @ParameterizedTest
  @CsvSource({"200,succeed", "409,failed"})
  void aQuietSenderIsAsked(int answer, String status) {
    participant.on("/check", new TestParticipant.Reply(answer, ""));
    post("prepare", message("g", 1)).json(200);
    assertThat(end("g").at("/transaction/status").asText()).isEqualTo(status);
    assertThat(participant.last("/check").target())
        .hasQuery("gid=g&trans_type=msg&branch_id=00&op=msg");
  }

  @Test
  void forceStopParksAndChangesNoDecision() {
    participant.on("/a", new TestParticipant.Reply(500, ""));
    post("submit", message("g", 0)).json(200);
    post("forceStop", "{'gid': 'g'}").json(200);
    assertThat(api.get("/v1/transactions/g").at(200, "/branches/0/parked")).isEqualTo("true");
    participant.on("/a", new TestParticipant.Reply(200, ""));
    post("resetNextCronTime", "{'gid': 'g'}").json(200);
    assertThat(end("g").at("/transaction/status").asText()).isEqualTo("succeed");
  }

  @Test
  void whatIsNotSupportedIsRefusedClearlyAndStoresNothing() {
    assertThat(post("prepare", "{'gid': 'g', 'trans_type': 'xa'}").at(400, "/message"))
        .contains("does not support DTM's xa");
    assertThat(post("prepareWorkflow", "{}").at(400, "/message"))
        .contains("no XA, workflow or topics");
    assertThat(
            post("submit", "{'gid': 'g', 'trans_type': 'msg', 'steps': [{'action': 'topic://t'}]}")
                .at(400, "/message"))
        .contains("topics");
    assertThat(
            post(
                    "prepare",
                    "{'gid': 'g', 'trans_type': 'tcc', 'branch_headers': {'X': 'a\\r\\nY: b'}}")
                .at(400, "/message"))
        .contains("branch_headers");
    assertThat(
            post("registerTccBranch", "{'gid': 'g', 'trans_type': 'tcc', 'branch_id': '01'}")
                .at(409, "/dtm_result"))
        .isEqualTo("FAILURE");
    assertThat(api.get("/api/dtmsvr/query?gid=g").json(200).get("transaction").isNull()).isTrue();
  }

  @Test
  void dtmsWordsSettleNoOtherTransaction() {
    api.post("/v1/transactions", "{'xid': 'g', 'mode': 'tcc', 'open': true}").json(202);
    for (String route : List.of("prepare", "submit", "abort")) {
      post(route, "{'gid': 'g', 'trans_type': 'tcc'}").json(409);
    }
    assertThat(api.get("/v1/transactions/g").at(200, "/status")).isEqualTo("ACTIVE");
  }

  @Test
  void aDelayThatComesOnlyInTheSubmitHoldsThroughARestart() {
    post("prepare", message("g", 600)).json(200);
    post("submit", "{'gid': 'g', 'trans_type': 'msg', 'custom_data': '{\\'delay\\': 3600}'}")
        .json(200);
    coordinator.restart();
    JsonNode found =
        new ApiTestClient(coordinator.httpAddress()).get("/v1/transactions/g").json(200);
    assertThat(Instant.parse(found.at("/branches/0/nextAttemptAt").asText()))
        .isAfter(Instant.now().plusSeconds(3000));
    post("submit", message("later", 0)).json(200);
    end("later");
    assertThat(participant.paths()).containsExactly("/a", "/b");
  }
}
