package io.entente.coordinator.internal.loop;

import static io.entente.coordinator.internal.loop.TestPlans.branch;
import static io.entente.coordinator.internal.loop.TestPlans.pivot;
import static io.entente.coordinator.internal.loop.TestPlans.saga;
import static io.entente.coordinator.internal.loop.TestPlans.tcc;
import static io.entente.coordinator.internal.transaction.state.OperatorAct.Type.COMMIT;
import static io.entente.coordinator.internal.transaction.state.OperatorAct.Type.PARK;
import static io.entente.coordinator.internal.transaction.state.OperatorAct.Type.RESOLVE;
import static io.entente.coordinator.internal.transaction.state.OperatorAct.Type.RETRY;
import static io.entente.coordinator.internal.transaction.state.OperatorAct.Type.ROLLBACK;
import static org.assertj.core.api.Assertions.assertThat;

import io.entente.coordinator.internal.transaction.state.Event;
import io.entente.coordinator.internal.transaction.state.OperatorAct;
import io.entente.coordinator.internal.transaction.state.Principal;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.RetryPolicy;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.plan.Mode;
import io.entente.protocol.internal.plan.Phase;
import io.entente.protocol.internal.plan.ResourceKind;
import io.entente.protocol.internal.plan.Status;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RepairTest {
  private final LoopScenario scenario = new LoopScenario();

  @BeforeEach
  void serve() {
    scenario.serve("a", "b");
    scenario.serve(ResourceKind.STEP, "s", "t", "pay");
  }

  private LoopScenario.Sent confirming() {
    scenario.ask(tcc("x", branch("a")));
    scenario.expect("a", Phase.TRY).done();
    return scenario.expect("a", Phase.CONFIRM);
  }

  private void restore() {
    scenario.pass(20);
    scenario.journal.restore(scenario.now());
    scenario.restart(10 * LoopScenario.TIMEOUT_MS);
    serve();
    scenario.pass(1000);
    scenario.expectNoCall();
    assertThat(scenario.stored("x").isStuck()).isTrue();
  }

  @Test
  void aParkedBranchGetsNoRetryAndIsResolvedWithWhoAndWhy() {
    confirming().fail("down");
    assertThat(scenario.act(RESOLVE, "x", "a", null).detail()).contains("park first");
    assertThat(scenario.act(PARK, "x", "a", null).unanswered()).isFalse();
    scenario.pass(20_000);
    scenario.expectNoCall();
    scenario.act(RESOLVE, "x", "a", null);
    assertThat(scenario.journal.find("x").status()).isEqualTo(Status.COMMITTED);
    assertThat(scenario.journal.events("x"))
        .contains(new Event.Acted(scenario.now(), RESOLVE, "a", "ops", "checked"));
  }

  @Test
  void parkingSaysThatACallIsUnansweredAndItsSuccessStillCounts() {
    LoopScenario.Sent confirm = confirming();
    assertThat(scenario.act(PARK, "x", "a", null).unanswered()).isTrue();
    confirm.done();
    assertThat(scenario.stored("x").status()).isEqualTo(Status.COMMITTED);
    assertThat(scenario.act(RESOLVE, "x", "a", null).refusal()).isEqualTo(ErrorCode.CONFLICT);
  }

  @Test
  void aRetryEndsTheBackoffAndSendsOneCall() {
    confirming().answer(Answer.retryAfter(9000, "later"));
    scenario.act(RETRY, "x");
    scenario.expect("a", Phase.CONFIRM);
    scenario.pass(9500);
    scenario.expectNoCall();
  }

  @Test
  void anActThatWouldChangeTheDecisionAndADryRunRecordNothing() {
    confirming().fail("down");
    scenario.act(PARK, "x", "a", null);
    List<Event> before = scenario.journal.events("x");
    assertThat(scenario.act(ROLLBACK, "x").refusal()).isEqualTo(ErrorCode.DECIDED);
    assertThat(scenario.act(RESOLVE, "x", "a", OperatorAct.Outcome.REJECTED).refusal())
        .isEqualTo(ErrorCode.DECIDED);
    assertThat(scenario.act(PARK, "x", "z", null).detail())
        .contains("has no branch \"z\"; it has a");
    assertThat(
            scenario
                .act(
                    new OperatorAct(
                        RETRY,
                        "x",
                        null,
                        null,
                        null,
                        Principal.ANYONE,
                        "ops",
                        "",
                        OperatorAct.Guards.NONE,
                        true))
                .detail())
        .isEqualTo("calls a now");
    scenario.pass(1000);
    scenario.expectNoCall();
    assertThat(scenario.journal.events("x")).isEqualTo(before);
  }

  @Test
  void anActIsAnsweredOnlyOnceItIsDurable() {
    confirming().fail("down");
    scenario.holdDisk();
    assertThat(scenario.act(PARK, "x", "a", null)).isNull();
  }

  @Test
  void aRollbackCancelsWhatMayHaveRunAndTellsTheCallerWho() {
    LoopScenario.Reply reply = scenario.ask(tcc("x", branch("a"), branch("b", "a")));
    scenario.expect("a", Phase.TRY);
    assertThat(scenario.act(COMMIT, "x").refusal()).isEqualTo(ErrorCode.CONFLICT);
    scenario.act(ROLLBACK, "x");
    scenario.expect("a", Phase.CANCEL).done();
    assertThat(reply.state().reason().detail()).isEqualTo("by operator ops: checked");
  }

  @ParameterizedTest
  @EnumSource(OperatorAct.Outcome.class)
  void aPivotIsResolvedOnlyWithItsOutcome(OperatorAct.Outcome outcome) {
    scenario.ask(saga("x", branch("s"), pivot("pay", "s"), branch("t", "pay")));
    scenario.expect("s", Phase.ACTION).done();
    scenario.expect("pay", Phase.ACTION).fail("down");
    scenario.act(PARK, "x", "pay", null);
    assertThat(scenario.act(RESOLVE, "x", "pay", null).detail()).contains("needs an outcome");
    scenario.act(RESOLVE, "x", "pay", outcome);
    assertThat(scenario.calls)
        .map(Object::toString)
        .containsExactly(
            outcome == OperatorAct.Outcome.DONE ? "Action of x/t" : "Compensation of x/s");
  }

  @Test
  void aRestoredPlanWaitsAndWhenReleasedAsksItsParticipantsAgain() {
    scenario.ask(tcc("x", branch("a")));
    restore();
    scenario.act(RETRY, "x");
    scenario.answerAllDone();
    assertThat(scenario.stored("x").status()).isEqualTo(Status.COMMITTED);
  }

  @Test
  void aRestoredPlansRollbackAlsoUndoesStepsThatTheBackupNeverSawStart() {
    scenario.ask(saga("x", branch("s"), branch("t", "s")));
    restore();
    scenario.act(ROLLBACK, "x");
    scenario.expect("t", Phase.COMPENSATE).done();
    scenario.expect("s", Phase.COMPENSATE).done();
    scenario.expectNoCall();
  }

  @Test
  void aRestoredSagaWithAPivotCannotBeRolledBackByAnOperator() {
    scenario.ask(saga("x", branch("s"), pivot("pay", "s")));
    restore();
    assertThat(scenario.act(ROLLBACK, "x").refusal()).isEqualTo(ErrorCode.CONFLICT);
  }

  @Test
  void aRestoredOpenTransactionCommitsOnAnOperatorsWord() {
    scenario.ask(TestPlans.open("x"));
    scenario.ask(TestPlans.add("x", "a"));
    scenario.answerAllDone();
    restore();
    assertThat(scenario.ask(TestPlans.rollback("x")).refusal().code())
        .isEqualTo(ErrorCode.UNAVAILABLE);
    scenario.act(COMMIT, "x");
    scenario.expect("a", Phase.TRY).done();
    scenario.expect("a", Phase.CONFIRM);
  }

  @Test
  void aRestoredSagaDoesNotTrustAStepThatWasCompensatedAfterTheBackup() {
    scenario.ask(saga("x", branch("s"), branch("t", "s"), pivot("pay", "t")));
    scenario.expect("s", Phase.ACTION).done();
    scenario.expect("t", Phase.ACTION).done();
    restore();
    scenario.act(RETRY, "x");
    scenario.expect("s", Phase.ACTION).reject("the branch has been cancelled");
    LoopScenario.Sent undo = scenario.expect("t", Phase.COMPENSATE);
    assertThat(undo.call.result()).hasToString("\"t\"");
    undo.done();
    scenario.expect("s", Phase.COMPENSATE).done();
    scenario.expectNoCall();
    assertThat(scenario.stored("x").status()).isEqualTo(Status.ROLLED_BACK);
  }

  @Test
  void aRestoredTryCannotBeDoneByHand() {
    scenario.ask(tcc("x", branch("a")));
    restore();
    scenario.act(PARK, "x", "a", null);
    assertThat(scenario.act(RESOLVE, "x", "a", OperatorAct.Outcome.DONE).refusal())
        .isEqualTo(ErrorCode.CONFLICT);
  }

  @Test
  void aLostAttemptStaysUnansweredWhateverLaterOnesSay() {
    scenario.disconnect(confirming().instance);
    serve();
    scenario.pass(200);
    scenario.expect("a", Phase.CONFIRM).fail("lock wait timeout");
    assertThat(scenario.act(PARK, "x", "a", null).unanswered()).isTrue();
  }

  @Test
  void anOutageLongerThanAPolicyLeavesItsCallOneAttempt() {
    scenario.ask(
        tcc("x", branch("a").withRetry(RetryPolicy.standard().maxElapsed(Duration.ofSeconds(20)))));
    scenario.expect("a", Phase.TRY).done();
    scenario.restart(30_000);
    scenario.pass(1000);
    serve();
    scenario.expect("a", Phase.CONFIRM).done();
    assertThat(scenario.stored("x").status()).isEqualTo(Status.COMMITTED);
  }

  @Test
  void aCallerDoesNotHearOfAnEndThatRestsOnAResolveUntilThatIsDurable() {
    LoopScenario.Reply reply = scenario.ask(tcc("x", branch("a"), branch("b")));
    scenario.expect("a", Phase.TRY).done();
    scenario.expect("b", Phase.TRY).done();
    scenario.act(PARK, "x", "a", null);
    scenario.holdDisk();
    scenario.act(RESOLVE, "x", "a", null);
    scenario.expect("b", Phase.CONFIRM).done();
    assertThat(reply.response).isNull();
    scenario.releaseDisk();
    assertThat(reply.status()).isEqualTo(Status.COMMITTED);
  }

  private OperatorAct.Result byFilter(OperatorAct.Type type, String resource) {
    return scenario.act(
        new OperatorAct(
            type,
            "x",
            null,
            resource,
            null,
            Principal.ANYONE,
            "ops",
            "",
            OperatorAct.Guards.SPARE_PARKED,
            false));
  }

  private void exhaustBothConfirms() {
    scenario.ask(TestPlans.whole(Mode.TCC, "x", RetryPolicy.never(), branch("a"), branch("b")));
    scenario.expect("a", Phase.TRY).done();
    scenario.expect("b", Phase.TRY).done();
    scenario.expect("a", Phase.CONFIRM).fail("down");
    scenario.expect("b", Phase.CONFIRM).fail("down");
  }

  @Test
  void aResolveByFilterTakesWhatItsRetriesHaveParkedAndNotWhatAnOperatorHas() {
    exhaustBothConfirms();
    scenario.act(PARK, "x", "a", null);
    assertThat(resolveByFilter("a").detail()).contains("an operator has parked a");
    assertThat(resolveByFilter("b").detail()).isEqualTo("resolves b as done");
    assertThat(scenario.stored("x").status()).isEqualTo(Status.COMMITTING);
  }

  private OperatorAct.Result resolveByFilter(String branch) {
    return scenario.act(
        new OperatorAct(
            RESOLVE,
            "x",
            branch,
            null,
            null,
            Principal.ANYONE,
            "ops",
            "done",
            OperatorAct.Guards.SPARE_PARKED,
            false));
  }

  @Test
  void theHistorySaysThatACallWasUnansweredWhenItsBranchWasResolved() {
    confirming();
    scenario.act(PARK, "x", "a", null);
    scenario.act(RESOLVE, "x", "a", null);
    assertThat(scenario.journal.events("x"))
        .contains(
            new Event.Acted(
                scenario.now(),
                RESOLVE,
                "a",
                "ops",
                "checked [a call had no answer, and may also take effect]"));
  }

  @Test
  void aRetryByResourceLeavesTheOtherBranchesParkedEvenThroughARestart() {
    exhaustBothConfirms();
    assertThat(byFilter(RETRY, "a").detail()).isEqualTo("calls a now");
    assertThat(scenario.only().call.branch()).isEqualTo("a");
    scenario.restart(0);
    serve();
    scenario.expect("a", Phase.CONFIRM).done();
    scenario.expectNoCall();
    assertThat(scenario.stored("x").isStuck()).isTrue();
  }

  @Test
  void aRetryByFilterLeavesWhatAnOperatorHasParkedEvenIfItWasExhausted() {
    exhaustBothConfirms();
    scenario.act(PARK, "x", "b", null);
    assertThat(byFilter(RETRY, null).detail())
        .isEqualTo("calls a now, and leaves b, which an operator has parked");
    scenario.only().done();
    assertThat(byFilter(RETRY, "b").detail()).startsWith("nothing to do");
    scenario.expectNoCall();
    scenario.act(RETRY, "x");
    scenario.expect("b", Phase.CONFIRM);
  }

  @Test
  void aRollbackByFilterIsRefusedWhileAnOperatorHasABranchParked() {
    scenario.ask(tcc("x", branch("a")));
    scenario.expect("a", Phase.TRY).fail("down");
    scenario.act(PARK, "x", "a", null);
    assertThat(byFilter(ROLLBACK, null).detail()).contains("an operator has parked a");
    assertThat(scenario.stored("x").status()).isEqualTo(Status.ACTIVE);
  }
}
