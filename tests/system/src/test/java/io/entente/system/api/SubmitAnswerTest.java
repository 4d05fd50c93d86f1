package io.entente.system.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.entente.rigs.ApiTestClient;
import io.entente.rigs.CoordinatorRig;
import io.entente.rigs.TestParticipant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A submission's answer, which comes from memory, is the document that the journal gives. */
class SubmitAnswerTest extends CoordinatorRig {
  private final ApiTestClient api = new ApiTestClient(coordinator.httpAddress());
  private final TestParticipant participant = own(new TestParticipant());

  private String submit(int status, String mode, String... branches) {
    String plan =
        "{'xid': 'x', 'mode': '%s', 'labels': {'z': '1', 'k': '\u00e9', 'a': '3'}, 'retry':"
            + " {'kind': 'fixed', 'initial': '1ms'}, 'branches': [{%s}]}";
    String target = status == 200 ? "/v1/transactions?wait=1m" : "/v1/transactions";
    ApiTestClient.Answer first = api.post(target, plan, mode, String.join("}, {", branches));
    first.json(status);
    assertThat(api.get("/v1/transactions/x").body()).isEqualTo(first.body());
    assertThat(api.post(target, plan, mode, String.join("}, {", branches)).body())
        .isEqualTo(first.body());
    return first.body();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 5000, 200_000})
  void afterACommit(int size) {
    serveStock();
    participant.on("/b/try", TestParticipant.Reply.json("{\"hold\": 1.10}"));
    assertThat(
            submit(
                200,
                "tcc",
                "'name': 'a', 'resource': 'stock.reserve', 'input': {'name': 'book', 'count': 2}",
                participant.tcc("b") + ", 'input': '" + "i".repeat(size) + "'"))
        .contains("COMMITTED");
  }

  @Test
  void afterFailuresOfWhichTheFirstAndTheLatestAreKept() {
    participant.on(
        "/a/do",
        new TestParticipant.Reply(503, "first"),
        new TestParticipant.Reply(503, "second"),
        new TestParticipant.Reply(503, "third"),
        new TestParticipant.Reply(503, "latest"),
        new TestParticipant.Reply(200, ""));
    assertThat(submit(200, "saga", participant.step("a")))
        .contains("503: first", "503: latest")
        .doesNotContain("second", "third");
  }

  @Test
  void afterARollbackWithALongReason() {
    participant.on("/b/do", new TestParticipant.Reply(409, "\ud83d\ude00 no ".repeat(3000)));
    assertThat(submit(200, "saga", participant.step("a"), participant.step("b")))
        .contains("ROLLED_BACK");
  }

  @Test
  void whileItWaitsForASignal() {
    assertThat(submit(202, "saga", participant.step("a"), "'name': 'paid', 'signal': true"))
        .contains("\"waiting\":true");
  }
}
