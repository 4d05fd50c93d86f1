package io.entente.coordinator.internal.loop;

import static io.entente.coordinator.internal.loop.TestPlans.addCallerRun;
import static io.entente.coordinator.internal.loop.TestPlans.branch;
import static io.entente.coordinator.internal.loop.TestPlans.commit;
import static io.entente.coordinator.internal.loop.TestPlans.labelled;
import static io.entente.coordinator.internal.loop.TestPlans.open;
import static io.entente.coordinator.internal.loop.TestPlans.tcc;
import static org.assertj.core.api.Assertions.assertThat;

import io.entente.coordinator.internal.dispatch.Instance;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.message.Request;
import io.entente.protocol.internal.plan.Phase;
import io.entente.protocol.internal.plan.ResourceKind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RoutingTest {
  private final LoopScenario scenario = new LoopScenario();
  private int xids;

  private Instance serve(String version) {
    return scenario.serve(version, ResourceKind.TCC, 64, "a");
  }

  private LoopScenario.Sent tryWith(Map<String, String> labels) {
    scenario.ask(labelled("x" + ++xids, labels, branch("a")));
    return scenario.expect("a", Phase.TRY);
  }

  /** Runs a transaction to its end, and returns the instance of its Try. */
  private Instance run(Map<String, String> labels) {
    LoopScenario.Sent sent = tryWith(labels);
    sent.done();
    scenario.answerAllDone();
    return sent.instance;
  }

  private List<Instance> run(int times) {
    return IntStream.range(0, times).mapToObj(i -> run(Map.of())).toList();
  }

  private void canary(String terms) {
    scenario.rules("{'resources': {'a': {'canary': {'version': 'v2', %s}}}}", terms);
  }

  @Test
  void triesGoRoundAndANewInstanceTakesItsShareAtOnce() {
    Instance one = serve(null);
    Instance two = serve(null);
    assertThat(run(4)).containsExactly(one, two, one, two);
    Instance three = serve(null);
    assertThat(run(4)).containsExactly(three, one, two, three);
  }

  @Test
  void weightsAreKeptInEveryRound() {
    Instance light = serve("v1");
    Instance heavy = serve("v2");
    scenario.rules(
        "{'resources': {'a': {'balance': 'Weighted'}}, 'instances': [{'application': 'app',"
            + " 'version': 'v2', 'weight': 3}]}");
    for (int round = 0; round < 5; round++) {
      assertThat(run(4)).containsExactlyInAnyOrder(light, heavy, heavy, heavy);
    }
  }

  @Test
  void randomIsEvenButNotInTurn() {
    Instance one = serve(null);
    serve(null);
    scenario.rules("{'resources': {'a': {'balance': 'random'}}}");
    List<Instance> reached = run(200);
    assertThat(Collections.frequency(reached, one)).isBetween(80, 120);
    assertThat(IntStream.range(1, 200)).anyMatch(i -> reached.get(i) == reached.get(i - 1));
  }

  @Test
  void leastInFlightPassesOverAnInstanceThatIsBusy() {
    serve(null);
    serve(null);
    scenario.rules("{'resources': {'a': {'balance': 'least-in-flight'}}}");
    Instance busy = tryWith(Map.of()).instance;
    assertThat(run(6)).doesNotContain(busy);
  }

  @Test
  void aDrainingInstanceGetsPhaseTwoOnlyWhereNoOtherCould() {
    Instance draining = serve(null);
    LoopScenario.Sent first = tryWith(Map.of());
    scenario.rules("{'instances': [{'instance': '%s', 'state': 'draining'}]}", draining.id());
    first.done();
    LoopScenario.Sent confirm = scenario.only();
    assertThat(confirm.instance).isSameAs(draining);
    confirm.done();

    scenario.ask(tcc("waits", branch("a")));
    scenario.pass(1100);
    scenario.expectNoCall();
    assertThat(scenario.stored("waits").branch("a").lastError())
        .contains("blocked, draining or a canary");
    serve(null);
    scenario.answerAllDone();
    run(4);
    assertThat(scenario.load("a").instances().get(0).calls()).isEqualTo(2);
  }

  @Test
  void phaseTwoWaitsVisiblyForABlockedInstanceAndGoesOnWithItsRelease() {
    serve(null);
    LoopScenario.Sent first = tryWith(Map.of());
    scenario.rules("{'instances': [{'application': 'app', 'state': 'blocked'}]}");
    first.done();
    scenario.pass(1100);
    scenario.expectNoCall();
    assertThat(scenario.stored("x1").branch("a").lastError()).contains("blocked");
    scenario.rules("{}");
    scenario.expect("a", Phase.CONFIRM);
  }

  @Test
  void aCanaryGetsItsShareAndItsLabelsAndNoMore() {
    Instance stable = serve("v1");
    Instance canary = serve("v2");
    canary("'percent': 20");
    assertThat(Collections.frequency(run(1000), canary)).isBetween(160, 240);
    canary("'labels': {'beta': 'true', 'country': 'NL'}");
    assertThat(run(20)).containsOnly(stable);
    assertThat(run(Map.of("beta", "true"))).isSameAs(stable);
    assertThat(run(Map.of("beta", "true", "country", "NL", "user", "7"))).isSameAs(canary);
    canary("'percent': 100");
    assertThat(run(20)).containsOnly(canary);
  }

  @Test
  void aUserStaysOnOneSideAndOnTheCanaryAsItsShareGrows() {
    serve("v1");
    Instance canary = serve("v2");
    Supplier<List<Integer>> chosen =
        () ->
            IntStream.range(0, 200)
                .filter(user -> run(Map.of("user", "" + user)) == canary)
                .boxed()
                .toList();
    canary("'percent': 25, 'stickyBy': 'user'");
    List<Integer> few = chosen.get();
    assertThat(few).hasSizeBetween(30, 70).isEqualTo(chosen.get());
    canary("'percent': 50, 'stickyBy': 'user'");
    assertThat(chosen.get()).hasSizeBetween(80, 120).containsAll(few);
  }

  @Test
  void theCanarysWorkFallsBackButOtherWorkNeverReachesIt() {
    Instance stable = serve("v1");
    canary("'percent': 100");
    assertThat(run(2)).containsOnly(stable);
    Instance canary = serve("v2");
    canary("'percent': 0");
    scenario.disconnect(stable);
    scenario.ask(tcc("waits", branch("a")));
    scenario.pass(1000);
    scenario.expectNoCall();
    canary("'percent': 100");
    assertThat(scenario.only().instance).isSameAs(canary);
  }

  @Test
  void aCanaryThatHangsHoldsUpNoOtherWorkAndItsQueueLeavesWithTheRule() {
    Instance stable = serve("v1");
    scenario.serve("v2", ResourceKind.TCC, 1, "a");
    canary("'labels': {'beta': 'yes'}");
    tryWith(Map.of("beta", "yes"));
    scenario.ask(labelled("queued", Map.of("beta", "yes"), branch("a")));
    assertThat(run(5)).containsOnly(stable);
    canary("'percent': 0");
    assertThat(scenario.only().call.xid()).isEqualTo("queued");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void confirmGoesToTheVersionOfItsTryWhateverTheRulesSayByThen(boolean restart) {
    serve(null);
    serve("v2");
    scenario.serve("b");
    for (int percent : List.of(0, 100)) {
      canary("'percent': " + percent);
      scenario.ask(tcc("x" + percent, branch("a"), branch("b")));
      LoopScenario.Sent tried = scenario.expect("a", Phase.TRY);
      tried.done();
      canary("'percent': " + (100 - percent));
      if (restart) {
        scenario.restart(0);
        serve(null);
        serve("v2");
        scenario.serve("b");
      }
      scenario.expect("b", Phase.TRY).done();
      LoopScenario.Sent confirm = scenario.expect("a", Phase.CONFIRM);
      assertThat(confirm.instance.version()).isEqualTo(tried.instance.version());
      confirm.done();
      scenario.answerAllDone();
      assertThat(scenario.stored("x" + percent).branch("a").version())
          .isEqualTo(tried.instance.version());
    }
  }

  @Test
  void cancelGoesToTheVersionThatFailedAndLeavesItAfterThreeFailures() {
    Instance stable = serve("v1");
    Instance canary = serve("v2");
    canary("'percent': 100");
    LoopScenario.Sent tried = tryWith(Map.of());
    canary("'percent': 0");
    tried.answer(Answer.of(Answer.Verdict.HOPELESS, "broken"));
    List<Instance> reached = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      LoopScenario.Sent cancel = scenario.expect("a", Phase.CANCEL);
      reached.add(cancel.instance);
      cancel.fail("broken");
      scenario.pass(1000);
    }
    assertThat(reached).containsExactly(canary, canary, canary, stable);
  }

  @Test
  void phaseTwoTakesAnotherVersionOnceItsOwnHasGone() {
    Instance old = serve("v1");
    LoopScenario.Sent tried = tryWith(Map.of());
    Instance canary = serve("v2");
    canary("'percent': 0");
    scenario.loop.retire(old);
    tried.done();
    assertThat(scenario.only().instance).isSameAs(canary);
  }

  @Test
  void aBranchThatItsCallerRanIsConfirmedOnTheCallersVersion() {
    serve("v1");
    Instance canary = serve("v2");
    scenario.ask(open("x"));
    scenario.ask(addCallerRun("x", "a", LoopScenario.STORE));
    scenario.ask(new Request.Report("x", 0, "a", Answer.done(null), "v2"));
    scenario.ask(commit("x"));
    assertThat(scenario.only().instance).isSameAs(canary);
  }

  @Test
  void saturationIsTheDemandOverWhatActiveInstancesRunAtOnce() {
    scenario.announce(
        scenario.instance(),
        new Message.Announce("a", LoopScenario.STORE, ResourceKind.TCC, null, 4, 2));
    IntStream.range(0, 6).forEach(i -> scenario.ask(tcc("x" + i, branch("a"))));
    assertThat(scenario.load("a").backlog()).isEqualTo(2);
    assertThat(scenario.load("a").saturation()).isEqualTo(3);
    scenario.announce(
        scenario.instance(),
        new Message.Announce("a", LoopScenario.STORE, ResourceKind.TCC, null, 4, 2));
    assertThat(scenario.load("a").backlog()).isZero();
    assertThat(scenario.load("a").saturation()).isEqualTo(1.5);
  }

  @Test
  void phaseTwoLeavesAVersionThatHangs() {
    Instance hung = scenario.serve("v2", ResourceKind.TCC, 1, "a");
    for (int i = 0; i < 3; i++) {
      tryWith(Map.of()).done();
    }
    assertThat(scenario.only().instance).isSameAs(hung);
    serve("v1");
    scenario.expectNoCall();
    scenario.pass(LoopScenario.CALL_TIMEOUT_MS + 1000);
    scenario.answerAllDone();
    assertThat(scenario.loop.load().stuck()).isZero();
    assertThat(Stream.of("x1", "x2", "x3"))
        .allMatch(xid -> scenario.stored(xid).status().isFinished());
  }
}
