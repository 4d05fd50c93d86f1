package io.entente.coordinator.internal.loop;

import static io.entente.coordinator.internal.loop.TestPlans.addCallerRun;
import static io.entente.coordinator.internal.loop.TestPlans.branch;
import static io.entente.coordinator.internal.loop.TestPlans.open;
import static io.entente.coordinator.internal.loop.TestPlans.tcc;
import static io.entente.coordinator.internal.loop.TestPlans.whole;
import static org.assertj.core.api.Assertions.assertThat;

import io.entente.coordinator.internal.dispatch.Instance;
import io.entente.coordinator.internal.dispatch.ResourceRegistry;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.RetryPolicy;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Request;
import io.entente.protocol.internal.plan.Mode;
import io.entente.protocol.internal.plan.Phase;
import io.entente.protocol.internal.plan.ResourceKind;
import io.entente.protocol.internal.plan.Status;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BreakerTest {
  private static final String BREAKER =
      "{'resources': {'*': {'breaker': {'window': 4, 'probes': 2, 'cutOffFor': '1s', 'slowAfter':"
          + " '500ms'}}}}";

  private final LoopScenario scenario = new LoopScenario();
  private int xids;

  private LoopScenario.Reply submit() {
    return scenario.ask(whole(Mode.TCC, "x" + ++xids, RetryPolicy.never(), branch("a")));
  }

  private void run(int times, Consumer<LoopScenario.Sent> answer) {
    for (int i = 0; i < times; i++) {
      submit();
      answer.accept(scenario.expect("a", Phase.TRY));
      scenario.answerAllDone();
    }
  }

  private void trip() {
    scenario.serve("a", "b");
    scenario.rules(BREAKER);
    run(4, sent -> sent.fail("down"));
  }

  private void assertCutOff() {
    assertThat(submit().refusal().code()).isEqualTo(ErrorCode.CUT_OFF);
    assertThat(scenario.load("a").cutOff()).isTrue();
  }

  @Test
  void aFailingResourceIsCutOffProbedAndRestored() {
    trip();
    assertCutOff();
    assertThat(scenario.stored("x5")).isNull();
    scenario.ask(tcc("other", branch("b")));
    scenario.expect("b", Phase.TRY);

    scenario.pass(1000);
    run(2, sent -> sent.fail("still down"));
    assertCutOff();

    scenario.pass(1000);
    submit();
    submit();
    assertCutOff();
    scenario.answerAllDone();
    assertThat(scenario.load("a").cutOff()).isFalse();
    run(10, LoopScenario.Sent::done);
  }

  @Test
  void slowCallsCutItOffAndRejectionsDoNot() {
    scenario.serve("a");
    scenario.rules(BREAKER);
    run(20, sent -> sent.reject("no funds"));
    run(
        4,
        sent -> {
          scenario.pass(600);
          sent.done();
        });
    assertCutOff();
  }

  @Test
  void aResourceThatOnlyRejectsIsRestored() {
    trip();
    scenario.pass(1000);
    run(10, sent -> sent.reject("no funds"));
    assertThat(scenario.load("a").cutOff()).isFalse();
  }

  @Test
  void probesThatNeverMakeTheirCallsDoNotKeepItCutOff() {
    trip();
    scenario.pass(1000);
    for (String xid : List.of("p", "q")) {
      scenario.ask(tcc(xid, branch("b"), branch("a", "b")));
      scenario.expect("b", Phase.TRY).reject("no");
      scenario.answerAllDone();
    }
    assertCutOff();
    for (int probe = 0; probe < 2; probe++) {
      scenario.pass(1000);
      run(1, LoopScenario.Sent::done);
    }
    assertThat(scenario.load("a").cutOff()).isFalse();
  }

  @Test
  void phaseTwoAndMessagesGoOnWhileItIsCutOff() {
    scenario.serve(ResourceKind.STEP, "a");
    scenario.rules(BREAKER);
    for (int i = 0; i < 4; i++) {
      scenario.ask(whole(Mode.SAGA, "s" + i, null, branch("a")));
    }
    List<LoopScenario.Sent> actions = List.copyOf(scenario.calls);
    scenario.calls.clear();
    actions.forEach(sent -> sent.answer(Answer.of(Answer.Verdict.HOPELESS, "broken")));
    assertThat(scenario.load("a").cutOff()).isTrue();
    assertThat(scenario.ask(whole(Mode.MESSAGE, "m", null, branch("a"))).status().isCommit())
        .isTrue();
    scenario.answerAllDone();
    assertThat(Stream.of("s0", "s3", "m").map(xid -> scenario.stored(xid).status()))
        .containsExactly(Status.ROLLED_BACK, Status.ROLLED_BACK, Status.COMMITTED);
  }

  @Test
  void oneCallThatAlwaysFailsCutsOffNothing() {
    scenario.serve("a");
    scenario.rules(BREAKER);
    scenario.ask(tcc("poison", branch("a")));
    for (int i = 0; i < 6; i++) {
      scenario.only().fail("boom");
      scenario.pass(100L << i);
    }
    assertThat(scenario.load("a").cutOff()).isFalse();
  }

  @Test
  void aResourceThatHasLostItsInstancesIsCutOffUntilNobodyAsksForIt() {
    scenario.disconnect(scenario.serve("a"));
    scenario.rules(BREAKER);
    IntStream.range(0, 4).forEach(i -> submit());
    scenario.pass(1100);
    assertCutOff();
    scenario.pass(602_000);
    assertThat(scenario.loop.resources()).isEmpty();
  }

  @Test
  void triesThatTheirCallersRunCountToo() {
    scenario.serve("a");
    scenario.rules(BREAKER);
    for (int i = 0; i < 4; i++) {
      scenario.ask(open("o" + i));
      scenario.ask(addCallerRun("o" + i, "a", LoopScenario.STORE));
      scenario.ask(new Request.Report("o" + i, 0, "a", Answer.failed("boom")));
    }
    scenario.ask(open("next"));
    assertThat(scenario.ask(addCallerRun("next", "a", LoopScenario.STORE)).refusal().code())
        .isEqualTo(ErrorCode.CUT_OFF);
  }

  @Test
  void onlyAChangeOfItsOwnRuleRestoresIt() {
    trip();
    scenario.rules(BREAKER.replace("{'resources'", "{'limits': [{'concurrent': 99}], 'resources'"));
    assertCutOff();
    scenario.rules("{}");
    run(1, LoopScenario.Sent::done);
  }

  @Test
  void aFailingInstanceIsIsolatedBeforeItsResourceIsCutOffAndRejoins() {
    scenario.serve("a");
    Instance bad = scenario.serve("a");
    scenario.rules("{'resources': {'a': {'breaker': {}, 'isolation': {}}}}");
    List<Instance> reached = new ArrayList<>();
    run(
        40,
        sent -> {
          reached.add(sent.instance);
          sent.answer(sent.instance == bad ? Answer.failed("down") : Answer.done(null));
        });
    assertThat(reached).filteredOn(bad::equals).hasSize(5);
    assertThat(scenario.load("a").instances())
        .map(ResourceRegistry.InstanceLoad::state)
        .containsExactly("active", "isolated");

    scenario.pass(5000);
    reached.clear();
    run(
        20,
        sent -> {
          reached.add(sent.instance);
          sent.done();
        });
    assertThat(reached).filteredOn(bad::equals).hasSize(10);
  }

  @Test
  void theLastInstanceGetsItsCallsEvenWhileIsolated() {
    scenario.serve("a");
    scenario.rules("{'resources': {'a': {'isolation': {}}}}");
    run(10, sent -> sent.fail("down"));
    assertThat(scenario.load("a").instances().get(0).isIsolated()).isTrue();
    assertThat(scenario.stored("x10").status()).isEqualTo(Status.ROLLED_BACK);
  }
}
