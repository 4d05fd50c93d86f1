package io.entente.coordinator.internal.features.rules;

import static io.entente.coordinator.internal.loop.TestPlans.add;
import static io.entente.coordinator.internal.loop.TestPlans.branch;
import static io.entente.coordinator.internal.loop.TestPlans.commit;
import static io.entente.coordinator.internal.loop.TestPlans.labelled;
import static io.entente.coordinator.internal.loop.TestPlans.open;
import static io.entente.coordinator.internal.loop.TestPlans.tcc;
import static org.assertj.core.api.Assertions.assertThat;

import io.entente.coordinator.internal.loop.LoopScenario;
import io.entente.coordinator.internal.loop.TestPlans;
import io.entente.coordinator.internal.transaction.state.Principal;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.message.Request;
import io.entente.protocol.internal.message.Response;
import io.entente.protocol.internal.plan.BranchPlan;
import io.entente.protocol.internal.plan.Phase;
import io.entente.protocol.internal.plan.ResourceKind;
import io.entente.protocol.internal.plan.Status;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LimitTest {
  private final LoopScenario scenario = new LoopScenario();
  private int xids;

  @BeforeEach
  void serve() {
    scenario.serve("a", "b");
  }

  private LoopScenario.Reply submit(String label, String value) {
    return scenario.ask(labelled("x" + ++xids, Map.of(label, value), branch("a")));
  }

  private static boolean isLimited(LoopScenario.Reply reply) {
    return reply.response instanceof Response.Refusal refusal
        && refusal.code() == ErrorCode.LIMITED;
  }

  private static Principal caller(String name, String resources) {
    return new Principal(name, Map.of(Principal.Role.CALLER, List.of(resources)));
  }

  @Test
  void aFloodGetsTheRateAndOtherLabelsAreUntouched() {
    scenario.rules("{'limits': [{'label': 'channel', 'value': 'mobile', 'perSecond': 50}]}");
    int accepted = 0;
    for (int step = 0; step < 1000; step++) {
      accepted += isLimited(submit("channel", "mobile")) ? 0 : 1;
      assertThat(isLimited(submit("channel", "web"))).isFalse();
      scenario.answerAllDone();
      scenario.pass(10);
    }
    assertThat(accepted).isBetween(500, 510);
  }

  @Test
  void aRefusalNamesItsLimitAndLeavesNoTransaction() {
    scenario.rules("{'limits': [{'resource': 'a', 'label': 'user', 'perSecond': 1}]}");
    submit("user", "7");
    assertThat(submit("user", "7").refusal().detail())
        .isEqualTo("the rules limit resource \"a\" with user=\"7\" to 1 a second");
    assertThat(scenario.stored("x2")).isNull();
    assertThat(isLimited(submit("user", "8"))).isFalse();
    assertThat(isLimited(submit("other", "7"))).isFalse();
  }

  @Test
  void aRepeatedPlanIsNeverRefusedWhetherItIsOpenOrFinished() {
    scenario.rules("{'limits': [{'perSecond': 0.01}]}");
    Request plan = tcc("x", branch("a"));
    scenario.ask(plan);
    LoopScenario.Reply whileOpen = scenario.ask(plan);
    scenario.answerAllDone();
    scenario.pass(100);
    assertThat(whileOpen.status()).isEqualTo(Status.COMMITTED);
    assertThat(scenario.ask(plan).status()).isEqualTo(Status.COMMITTED);
    assertThat(isLimited(submit("k", "v"))).isTrue();
  }

  @Test
  void whatTheEngineRefusesUsesNoAllowanceAndHearsItsOwnCause() {
    scenario.rules("{'limits': [{'perSecond': 0.01}]}");
    assertThat(scenario.ask(tcc("x", branch("a", "nobody"))).refusal().code())
        .isEqualTo(ErrorCode.INVALID);
    assertThat(isLimited(submit("k", "v"))).isFalse();
    assertThat(scenario.ask(tcc("y", branch("a")), caller("shop", "b")).refusal().code())
        .isEqualTo(ErrorCode.FORBIDDEN);
  }

  @Test
  void aTokensLimitCountsItsTransactionsAndItsPlainCallsAlone() {
    scenario.serve(ResourceKind.SERVICE, "s");
    scenario.rules("{'limits': [{'token': 'shop', 'concurrent': 1}]}");
    LoopScenario.Reply call = new LoopScenario.Reply();
    scenario.loop.request(
        new Message.PlainCall("s", Json.NULL, Map.of(), 0, null), caller("shop", "*"), call);
    assertThat(isLimited(scenario.ask(tcc("x", branch("a")), caller("shop", "*")))).isTrue();
    assertThat(isLimited(scenario.ask(tcc("y", branch("a")), caller("bank", "*")))).isFalse();
    scenario.answerAllDone();
    assertThat(isLimited(scenario.ask(tcc("x", branch("a")), caller("shop", "*")))).isFalse();
  }

  @Test
  void aPlaceIsHeldUntilTheDecisionAndPhaseTwoNeedsNone() {
    scenario.rules("{'limits': [{'concurrent': 1}]}");
    submit("k", "v");
    assertThat(submit("k", "v").refusal().detail()).endsWith("all work to 1 at a time");
    scenario.expect("a", Phase.TRY).done();
    scenario.expect("a", Phase.CONFIRM).fail("not yet");
    assertThat(isLimited(submit("k", "v"))).isFalse();
    scenario.pass(200);
    scenario.expect("a", Phase.CONFIRM).done();
    assertThat(scenario.stored("x1").status()).isEqualTo(Status.COMMITTED);
  }

  @Test
  void theWorkUnderWayCountsUnderANewLimitAndAfterARestart() {
    submit("k", "v");
    scenario.rules("{'limits': [{'resource': 'a*', 'concurrent': 1}]}");
    assertThat(isLimited(submit("k", "v"))).isTrue();
    scenario.restart(0);
    scenario.serve("a");
    assertThat(isLimited(submit("k", "v"))).isTrue();
    scenario.answerAllDone();
    assertThat(isLimited(submit("k", "v"))).isFalse();
  }

  @Test
  void anEditOfOtherRulesGivesNoFreshBurst() {
    scenario.rules("{'limits': [{'perSecond': 0.01}]}");
    submit("k", "v");
    scenario.rules("{'limits': [{'perSecond': 0.01}, {'token': 't', 'concurrent': 1}]}");
    assertThat(isLimited(submit("k", "v"))).isTrue();
  }

  @Test
  void thoseWhoMayWaitGoInOrderAndTheHopelessAreRefusedAtOnce() {
    scenario.rules("{'limits': [{'perSecond': 10, 'burst': 1, 'maxWait': '350ms'}]}");
    List<LoopScenario.Reply> replies =
        IntStream.range(0, 5).mapToObj(i -> submit("k", "v")).toList();
    assertThat(replies).map(LimitTest::isLimited).containsExactly(false, false, false, false, true);
    scenario.pass(400);
    long start = scenario.calls.get(0).at;
    assertThat(scenario.calls)
        .map(sent -> sent.call.xid() + "@" + (sent.at - start))
        .containsExactly("x1@0", "x2@100", "x3@200", "x4@300");
  }

  @Test
  void aWaitForAPlaceEndsWithThePlaceOrWithItsBound() {
    scenario.rules("{'limits': [{'concurrent': 1, 'maxWait': '1s'}]}");
    submit("k", "v");
    submit("k", "v");
    LoopScenario.Reply third = submit("k", "v");
    scenario.only().done();
    assertThat(scenario.expect("a", Phase.TRY).call.xid()).isEqualTo("x2");
    scenario.pass(990);
    assertThat(third.response).isNull();
    scenario.pass(10);
    assertThat(isLimited(third)).isTrue();
  }

  @Test
  void liftingALimitLetsItsLineIn() {
    scenario.rules("{'limits': [{'concurrent': 1, 'maxWait': '10s'}]}");
    IntStream.range(0, 3).forEach(i -> submit("k", "v"));
    scenario.rules("{}");
    assertThat(scenario.calls).hasSize(3);
  }

  @Test
  void nobodyIsToldThatAPlanWasNotAcceptedWhileACopyOfItWaits() {
    scenario.rules("{'limits': [{'perSecond': 1, 'maxWait': '1500ms'}]}");
    submit("k", "v");
    Request plan = tcc("twice", branch("b"));
    scenario.ask(plan);
    assertThat(scenario.ask(plan).refusal().code()).isEqualTo(ErrorCode.UNAVAILABLE);
    assertThat(scenario.ask(new Request.CheckUnused(List.of("twice"))).refusal().code())
        .isEqualTo(ErrorCode.CONFLICT);
    scenario.pass(1000);
    scenario.expect("b", Phase.TRY);
  }

  @Test
  void anOpenTransactionCountsOnceAtEachLimitThatABranchBringsItUnder() {
    scenario.rules("{'limits': [{'perSecond': 2}, {'resource': 'a', 'concurrent': 1}]}");
    scenario.ask(open("x"));
    scenario.ask(open("y"));
    scenario.ask(add("x", "a"));
    scenario.ask(
        new Request.AddBranch(
            "x", 0, null, BranchPlan.of("again", "a", Json.NULL, List.of()), null, 0));
    scenario.ask(add("y", "b"));
    assertThat(scenario.calls).hasSize(3);
    assertThat(isLimited(scenario.ask(add("y", "a")))).isTrue();
    scenario.answerAllDone();
    scenario.ask(commit("x"));
    assertThat(isLimited(scenario.ask(add("y", "a")))).isFalse();
  }

  @Test
  void aFloodOfLabelValuesIsForgottenAndABusyValueIsNot() {
    scenario.rules("{'limits': [{'label': 'user', 'perSecond': 0.01}]}");
    Function<String, LoopScenario.Reply> call =
        user -> scenario.call(new Message.PlainCall("s", Json.NULL, Map.of("user", user), 0, null));
    call.apply("busy");
    for (int i = 0; i < 60_000; i++) {
      assertThat(isLimited(call.apply("u" + i))).isFalse();
      if (i % 5000 == 0) {
        assertThat(isLimited(call.apply("busy"))).isTrue();
      }
    }
    assertThat(scenario.loop.load().gauges().get(RulesMachine.METERS)).isLessThanOrEqualTo(20_001);
  }

  @Test
  void aRefusedRequestLeavesNoMeterBehind() {
    scenario.rules("{'limits': [{'label': 'user', 'perSecond': 5}]}");
    assertThat(submit("user", "x".repeat(1000)).refusal().code()).isEqualTo(ErrorCode.TOO_LARGE);
    scenario.ask(labelled("x", Map.of("user", "7"), branch("a")), caller("shop", "b")).refusal();
    assertThat(scenario.loop.load().gauges().get(RulesMachine.METERS)).isZero();
  }

  @Test
  void aTransactionThatWaitsToBeginIsNotSaidNotToExist() {
    scenario.rules("{'limits': [{'concurrent': 1, 'maxWait': '1s'}]}");
    submit("k", "v");
    scenario.ask(new Request.AddBranch("o", 0, TestPlans.openPlan("o"), branch("b"), null, 0));
    assertThat(
            Stream.of(
                new Request.Await("o", 0, 0),
                TestPlans.rollback("o"),
                new Request.CheckUnused(List.of("o"))))
        .map(request -> scenario.ask(request).refusal().code())
        .containsExactly(ErrorCode.UNAVAILABLE, ErrorCode.UNAVAILABLE, ErrorCode.CONFLICT);
    scenario.pass(1000);
    assertThat(scenario.ask(new Request.Await("o", 0, 0)).refusal().code())
        .isEqualTo(ErrorCode.NOT_FOUND);
  }

  @Test
  void aPlainCallWaitsAtALimitNoLongerThanItsTimeout() {
    scenario.rules("{'limits': [{'concurrent': 1, 'maxWait': '10s'}]}");
    submit("k", "v");
    LoopScenario.Reply call =
        scenario.call(new Message.PlainCall("s", Json.NULL, Map.of(), 100, null));
    scenario.pass(100);
    assertThat(isLimited(call)).isTrue();
  }
}
