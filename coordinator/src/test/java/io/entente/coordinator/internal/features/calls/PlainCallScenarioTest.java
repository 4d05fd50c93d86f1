package io.entente.coordinator.internal.features.calls;

import static io.entente.coordinator.internal.loop.TestPlans.branch;
import static io.entente.coordinator.internal.loop.TestPlans.tcc;
import static org.assertj.core.api.Assertions.assertThat;

import io.entente.coordinator.internal.dispatch.Instance;
import io.entente.coordinator.internal.loop.LoopScenario;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.message.Response;
import io.entente.protocol.internal.plan.ResourceKind;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PlainCallScenarioTest {
  private final LoopScenario scenario = new LoopScenario();

  private Instance serve() {
    return scenario.serve(ResourceKind.SERVICE, "s");
  }

  private void calls(String terms) {
    scenario.rules("{'resources': {'s': {'calls': {%s}}}}", terms);
  }

  private static Response.Called called(LoopScenario.Reply reply) {
    return reply.as(Response.Called.class);
  }

  @Test
  void aCallWritesNothingAndWaitsForNoDisk() {
    serve();
    int syncs = scenario.journal.syncs;
    scenario.holdDisk();
    scenario.ask(tcc("unsynced", branch("a")));
    LoopScenario.Reply reply = scenario.call("s");
    scenario.only().answer(Answer.done(Json.of("1.10")));
    assertThat(called(reply)).isEqualTo(new Response.Called(Json.of("1.10"), null, false));
    scenario.releaseDisk();
    scenario.pass(100);
    assertThat(scenario.journal.syncs).isEqualTo(syncs + 1);
    assertThat(scenario.loop.load().callsInFlight()).isZero();
  }

  @Test
  void byDefaultItFailsFast() {
    assertThat(scenario.call("s").refusal().code()).isEqualTo(ErrorCode.UNAVAILABLE);
    serve();
    serve();
    LoopScenario.Reply reply = scenario.call("s");
    scenario.only().fail("boom");
    assertThat(reply.refusal())
        .isEqualTo(
            new Response.Refusal(ErrorCode.CALL_FAILED, "the call to \"s\" has failed: boom"));
    scenario.expectNoCall();
  }

  @Test
  void retriesGoToOtherInstancesAndAreCounted() {
    List<Instance> all = List.of(serve(), serve(), serve(), serve());
    calls("'retries': 2");
    LoopScenario.Reply reply = scenario.call("s");
    scenario.only().fail("boom");
    LoopScenario.Sent second = scenario.only();
    scenario.disconnect(second.instance);
    LoopScenario.Sent third = scenario.only();
    third.fail("bang");
    assertThat(List.of(second.instance, third.instance)).isEqualTo(all.subList(1, 3));
    assertThat(reply.refusal().detail()).endsWith("in 3 attempts: bang");
    scenario.expectNoCall();
  }

  @Test
  void aRejectionAndAnUnreadableInputGetNoRetryAndNoFallback() {
    serve();
    serve();
    calls("'retries': 2, 'fallback': 0");
    LoopScenario.Reply rejected = scenario.call("s");
    scenario.only().reject("no funds");
    LoopScenario.Reply unreadable = scenario.call("s");
    scenario.only().answer(Answer.of(Answer.Verdict.UNREADABLE, "not a number"));
    assertThat(called(rejected).rejection()).isEqualTo("no funds");
    assertThat(unreadable.refusal().code()).isEqualTo(ErrorCode.INVALID);
    scenario.expectNoCall();
  }

  @Test
  void aHedgeLeavesAfterASilenceAndTheFirstAnswerWins() {
    serve();
    serve();
    calls("'hedgeAfter': '50ms'");
    LoopScenario.Reply reply = scenario.call("s");
    LoopScenario.Sent slow = scenario.only();
    scenario.pass(40);
    scenario.expectNoCall();
    scenario.pass(200);
    LoopScenario.Sent hedge = scenario.only();
    assertThat(hedge.instance).isNotSameAs(slow.instance);
    hedge.answer(Answer.done(Json.of("2")));
    slow.answer(Answer.done(Json.of("1")));
    assertThat(called(reply).result()).isEqualTo(Json.of("2"));
  }

  @Test
  void aFailedHedgeLeavesTheFirstAttemptItsChance() {
    serve();
    serve();
    calls("'hedgeAfter': '50ms'");
    LoopScenario.Reply reply = scenario.call("s");
    LoopScenario.Sent slow = scenario.only();
    scenario.pass(50);
    scenario.only().fail("boom");
    slow.answer(Answer.done(Json.of("1")));
    assertThat(called(reply).result()).isEqualTo(Json.of("1"));
  }

  @Test
  void aLoneInstanceGetsNoHedge() {
    serve();
    calls("'hedgeAfter': '50ms', 'timeout': '1s'");
    LoopScenario.Reply reply = scenario.call("s");
    scenario.pass(1000);
    scenario.only();
    assertThat(reply.refusal().detail()).endsWith("no answer within 1s");
  }

  @Test
  void theFallbackStandsInForAbsenceFailureSilenceAndAnOpenBreaker() {
    scenario.rules(
        "{'resources': {'s': {'calls': {'fallback': {'price': 0}, 'timeout': '1s'}, 'breaker':"
            + " {'window': 2}}}}");
    LoopScenario.Reply absent = scenario.call("s");
    serve();
    LoopScenario.Reply failed = scenario.call("s");
    scenario.only().fail("boom");
    LoopScenario.Reply silent = scenario.call("s");
    scenario.pass(1000);
    scenario.only();
    LoopScenario.Reply cutOff = scenario.call("s");
    scenario.expectNoCall();
    assertThat(Stream.of(absent, failed, silent, cutOff).map(PlainCallScenarioTest::called))
        .containsOnly(new Response.Called(Json.of("{\"price\":0}"), null, true));
  }

  @Test
  void anImpatientCallerCutsNothingOff() {
    serve();
    scenario.rules("{'resources': {'s': {'breaker': {'window': 2}}}}");
    for (int i = 0; i < 5; i++) {
      LoopScenario.Reply reply =
          scenario.call(new Message.PlainCall("s", Json.NULL, Map.of(), 1, null));
      scenario.pass(20);
      assertThat(reply.refusal().code()).isEqualTo(ErrorCode.CALL_FAILED);
      scenario.only().done();
    }
  }

  @Test
  void theQueueIsBoundedAndEndsWithItsLastInstance() {
    scenario.pass(3000);
    Instance instance = scenario.serve(null, ResourceKind.SERVICE, 1, "s");
    List<LoopScenario.Reply> replies =
        IntStream.range(0, LoopScenario.MAX_QUEUED + 1).mapToObj(i -> scenario.call("s")).toList();
    assertThat(scenario.call("s").refusal().code()).isEqualTo(ErrorCode.OVERLOADED);
    scenario.disconnect(instance);
    scenario.pass(500);
    assertThat(replies.get(0).refusal().code()).isEqualTo(ErrorCode.CALL_FAILED);
    assertThat(replies.subList(1, replies.size()))
        .allMatch(reply -> reply.refusal().code() == ErrorCode.UNAVAILABLE);
    assertThat(scenario.loop.isQuiet()).isTrue();
  }

  @Test
  void aResultThatIsNotJsonFailsTheCall() {
    serve();
    LoopScenario.Reply reply = scenario.call("s");
    scenario.only().answer(Answer.done(Json.of("1, \"fallback\": true")));
    assertThat(reply.refusal().code()).isEqualTo(ErrorCode.CALL_FAILED);
  }

  @Test
  void servicesAndTransactionsDoNotMix() {
    serve();
    scenario.serve("a");
    assertThat(scenario.call("a").refusal().detail()).contains("takes calls only in a transaction");
    assertThat(scenario.ask(tcc("x", branch("s"))).refusal().detail())
        .contains("is a service for plain calls");
    scenario.expectNoCall();
  }

  @ParameterizedTest
  @ValueSource(strings = {"'retries': 1", "'hedgeAfter': '50ms'"})
  void aLaterAttemptHoldsUpNoOtherCall(String terms) {
    scenario.serve(null, ResourceKind.SERVICE, 1, "s");
    scenario.call("s");
    scenario.only();
    Instance healthy = serve();
    calls(terms);
    scenario.call("s");
    LoopScenario.Sent first = scenario.only();
    scenario.pass(60);
    if (terms.contains("retries")) {
      first.fail("boom");
      scenario.only();
    }
    scenario.call("s");
    assertThat(scenario.only().instance).isSameAs(healthy);
  }

  @Test
  void afterARestartCallsWaitForTheirServiceAndCutNothingOff() {
    serve();
    scenario.rules("{'resources': {'*': {'breaker': {'window': 2}}}}");
    scenario.restart(0);
    List<LoopScenario.Reply> early = Stream.generate(() -> scenario.call("s")).limit(5).toList();
    scenario.pass(1500);
    serve();
    scenario.answerAllDone();
    assertThat(early).allMatch(reply -> reply.response instanceof Response.Called);
  }

  @Test
  void aNameThatNobodyHasServedGetsNoBreaker() {
    scenario.rules("{'resources': {'*': {'breaker': {'window': 2}}}}");
    assertThat(Stream.generate(() -> scenario.call("typo")).limit(5))
        .allMatch(reply -> reply.refusal().code() == ErrorCode.UNAVAILABLE);
    assertThat(scenario.loop.resources()).isEmpty();
  }

  @Test
  void aCallThatHasTimedOutIsNotKeptByItsUnansweredAttempt() {
    serve();
    WeakReference<Message.PlainCall> call = callUntilItTimesOut();
    System.gc();
    assertThat(call.get()).isNull();
    scenario.only().answer(Answer.done(Json.NULL));
    assertThat(scenario.loop.load().callsInFlight()).isZero();
  }

  private WeakReference<Message.PlainCall> callUntilItTimesOut() {
    Message.PlainCall call = new Message.PlainCall("s", Json.of("1"), Map.of(), 100, null);
    LoopScenario.Reply reply = scenario.call(call);
    scenario.pass(200);
    assertThat(reply.refusal().detail()).contains("no answer within 100ms");
    return new WeakReference<>(call);
  }
}
