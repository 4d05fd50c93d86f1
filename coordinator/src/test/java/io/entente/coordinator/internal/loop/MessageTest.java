package io.entente.coordinator.internal.loop;

import static io.entente.coordinator.internal.loop.TestPlans.branch;
import static io.entente.coordinator.internal.loop.TestPlans.prepare;
import static io.entente.protocol.internal.plan.BranchPlan.SENDER;
import static org.assertj.core.api.Assertions.assertThat;

import io.entente.coordinator.internal.transaction.state.OperatorAct;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.plan.Phase;
import io.entente.protocol.internal.plan.ResourceKind;
import io.entente.protocol.internal.plan.Status;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MessageTest {
  private final LoopScenario scenario = new LoopScenario();

  @BeforeEach
  void serve() {
    scenario.serve(ResourceKind.ACTION, "a", "b");
    scenario.serve(ResourceKind.OUTBOX, "outbox");
  }

  @Test
  void itFansOutOnlyOnceItsSenderHasCommitted() {
    assertThat(scenario.ask(prepare("x", 0, branch("a"), branch("b"))).status())
        .isEqualTo(Status.ACTIVE);
    scenario.pass(1000);
    scenario.expectNoCall();
    scenario.ask(TestPlans.sent("x"));
    scenario.expect("a", Phase.ACTION).reject("not now");
    scenario.expect("b", Phase.ACTION).done();
    scenario.pass(100);
    scenario.expect("a", Phase.ACTION).done();
    assertThat(scenario.stored("x").status()).isEqualTo(Status.COMMITTED);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aQuietSenderIsAskedUntilItsRowAnswers(boolean committed) {
    scenario.ask(prepare("x", 0, branch("a")));
    scenario.pass(LoopScenario.TIMEOUT_MS);
    scenario.expect(SENDER, Phase.CHECK).fail("database down");
    scenario.restart(100 * LoopScenario.TIMEOUT_MS);
    serve();
    assertThat(scenario.stored("x").status()).isEqualTo(Status.ACTIVE);
    scenario
        .expect(SENDER, Phase.CHECK)
        .answer(committed ? Answer.done(null) : Answer.rejected("fenced"));
    assertThat(scenario.calls).hasSize(committed ? 1 : 0);
    scenario.answerAllDone();
    assertThat(scenario.stored("x").status())
        .isEqualTo(committed ? Status.COMMITTED : Status.ROLLED_BACK);
  }

  @Test
  void aRollbackOnlyStartsTheAsking() {
    scenario.ask(prepare("x", 0, branch("a")));
    assertThat(scenario.act(OperatorAct.Type.ROLLBACK, "x").detail()).startsWith("asks its sender");
    scenario.expect(SENDER, Phase.CHECK).done();
    scenario.expect("a", Phase.ACTION);
  }

  @Test
  void theDelayCountsFromTheCommitSurvivesARestartAndIsNotStuck() {
    scenario.ask(prepare("x", 300_000, branch("a")));
    scenario.pass(5000);
    scenario.ask(TestPlans.sent("x"));
    scenario.pass(100_000);
    scenario.restart(0);
    serve();
    scenario.act(OperatorAct.Type.RETRY, "x");
    scenario.pass(199_900);
    scenario.expectNoCall();
    assertThat(scenario.stored("x").isStuck()).isFalse();
    scenario.pass(100);
    scenario.expect("a", Phase.ACTION);
  }

  @Test
  void aMessageWhoseOutboxCouldNotBeAskedIsRefused() {
    LoopScenario bare = new LoopScenario();
    assertThat(bare.ask(prepare("x", 0, branch("a"))).refusal().code())
        .isEqualTo(ErrorCode.STORE_MISMATCH);
    assertThat(bare.stored("x")).isNull();
  }

  @Test
  void aSenderCannotBeSettledByHandBeforeItIsAskedOrWithoutAWarning() {
    scenario.ask(prepare("x", 0, branch("a")));
    assertThat(scenario.act(OperatorAct.Type.PARK, "x", SENDER, null).refusal())
        .isEqualTo(ErrorCode.CONFLICT);
    scenario.act(OperatorAct.Type.ROLLBACK, "x");
    scenario.expect(SENDER, Phase.CHECK).fail("down");
    assertThat(scenario.act(OperatorAct.Type.PARK, "x", SENDER, null).unanswered()).isTrue();
  }

  @Test
  void nobodyCanWaitForADeliveryBeforeTheCommit() {
    scenario.ask(prepare("x", 0, branch("a")));
    assertThat(scenario.ask(TestPlans.add("x", "b")).refusal().detail()).contains("is a message");
  }

  @Test
  void aRetryDoesNotRepeatTheDelayOnAClockThatWasSetBack() {
    scenario.ask(prepare("x", 5000, branch("a")));
    scenario.ask(TestPlans.sent("x"));
    scenario.restart(-3_600_000);
    serve();
    scenario.pass(5000);
    scenario.expect("a", Phase.ACTION).answer(Answer.retryAfter(9000, "later"));
    scenario.act(OperatorAct.Type.RETRY, "x");
    scenario.expect("a", Phase.ACTION);
  }
}
