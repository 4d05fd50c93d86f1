package io.entente.system.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.entente.rigs.ApiTestClient;
import io.entente.rigs.CoordinatorRig;
import io.entente.rigs.TestParticipant;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CallsTest extends CoordinatorRig {
  private final ApiTestClient api = new ApiTestClient(coordinator.httpAddress());
  private final TestParticipant participant = own(new TestParticipant());

  private JsonNode calls() {
    return api.get("/v1/transactions/x/calls").json(200).get("calls");
  }

  private List<String> told() {
    return calls()
        .valueStream()
        .map(
            call ->
                Stream.of("branch", "phase", "outcome", "attempts")
                    .map(field -> call.get(field).asText())
                    .collect(Collectors.joining(" ")))
        .toList();
  }

  @Test
  void eachOfASagasCallsStartsWhereTheOneBeforeItEnded() {
    participant.on(
        "/a/do",
        new TestParticipant.Reply(500, "first"),
        new TestParticipant.Reply(500, "second"),
        new TestParticipant.Reply(500, "third"),
        new TestParticipant.Reply(200, ""));
    participant.on("/b/do", new TestParticipant.Reply(409, "no"));
    api.run("saga", participant.step("a"), participant.step("b"), participant.step("never"));
    assertThat(told())
        .containsExactly(
            "a action done 4", "b action rejected 1", "b compensate done 1", "a compensate done 1");
    JsonNode calls = calls();
    for (int i = 1; i < calls.size(); i++) {
      assertThat(calls.get(i).get("startedAt")).isEqualTo(calls.get(i - 1).get("endedAt"));
    }
    assertThat(calls.get(0).get("failures").findValuesAsText("error"))
        .satisfiesExactly(
            first -> assertThat(first).contains("first"),
            latest -> assertThat(latest).contains("third"));
  }

  @Test
  void aCallKeepsItsStartThroughAnOperatorsRetryAndARollbackAbandonsIt() {
    JsonNode began =
        api.post(
                "/v1/transactions?wait=0",
                "{'xid': 'x', 'mode': 'tcc', 'branches': [{'name': 'a', 'resource': 'absent'}]}")
            .json(202);
    api.post("/v1/transactions/x/retry", "{}").json(200);
    assertThat(told()).containsExactly("a try pending 0");
    assertThat(calls().at("/0/startedAt")).isEqualTo(began.get("createdAt"));
    api.post("/v1/transactions/x/rollback?wait=1m", "{'by': 'ops'}").json(200);
    assertThat(told()).containsExactly("a try abandoned 0");
  }

  @Test
  void aSenderThatHasNotBeenAskedIsNoCall() {
    JsonNode prepared =
        api.post(
                "/v1/transactions",
                "{'xid': 'x', 'mode': 'message', 'open': true, 'check': '%s'}",
                participant.url("/check"))
            .json(202);
    assertThat(prepared.get("open").asBoolean()).isTrue();
    assertThat(told()).isEmpty();
    participant.on("/check", new TestParticipant.Reply(409, ""));
    api.post("/v1/transactions/x/rollback?wait=1m", "{'by': 'ops'}").json(200);
    assertThat(told()).containsExactly("@sender check rejected 1");
  }

  @Test
  void aListCanEndAtATime() {
    List<Instant> times = new ArrayList<>();
    for (String xid : List.of("first", "second", "third")) {
      eventually()
          .until(
              () ->
                  times.isEmpty()
                      || Instant.parse(api.get("/v1/overview").at(200, "/at"))
                          .isAfter(times.get(times.size() - 1)));
      times.add(
          Instant.parse(
              api.post("/v1/transactions", "{'xid': '%s', 'mode': 'tcc', 'open': true}", xid)
                  .at(202, "/createdAt")));
    }
    assertThat(api.get("/v1/transactions?until=" + times.get(2)).json(200).findValuesAsText("xid"))
        .containsExactly("second", "first");
    assertThat(
            entente(
                    "tx",
                    "list",
                    "--json",
                    "--open",
                    "--since",
                    times.get(1).toString(),
                    "--until",
                    times.get(2).toString())
                .json()
                .findValuesAsText("xid"))
        .containsExactly("second");
    assertThat(api.get("/v1/transactions?until=1970-01-01T00:00:00Z").json(200).get("transactions"))
        .isEmpty();
    assertThat(api.get("/v1/transactions?until=soon").detail(400)).contains("until \"soon\"");
  }
}
