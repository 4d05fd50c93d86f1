package io.entente.coordinator.internal.loop;

import static io.entente.coordinator.internal.loop.TestPlans.branch;
import static io.entente.coordinator.internal.loop.TestPlans.tcc;
import static io.entente.protocol.internal.plan.Phase.CANCEL;
import static io.entente.protocol.internal.plan.Phase.CONFIRM;
import static io.entente.protocol.internal.plan.Phase.TRY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.entente.coordinator.internal.transaction.state.BranchState;
import io.entente.coordinator.internal.transaction.state.BranchStatus;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.Reason;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Request;
import io.entente.protocol.internal.plan.Phase;
import io.entente.protocol.internal.plan.Status;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SubmittedScenarioTest {
  private final LoopScenario scenario = new LoopScenario();

  @BeforeEach
  void serve() {
    scenario.serve("a", "b", "c");
  }

  @Test
  void triesRunInParallelAndConfirmsGetTheirResults() {
    LoopScenario.Reply reply = scenario.ask(tcc("x", branch("a"), branch("b")));
    scenario.expect("b", TRY).done();
    scenario.expect("a", TRY).done();
    LoopScenario.Sent confirm = scenario.expect("a", CONFIRM);
    assertThat(confirm.call.result()).hasToString("\"a\"");
    confirm.done();
    assertThat(reply.response).isNull();
    scenario.expect("b", CONFIRM).done();
    assertThat(reply.status()).isEqualTo(Status.COMMITTED);
    assertThat(reply.state().results()).containsOnlyKeys("a", "b");
  }

  @Test
  void nothingLeavesBeforeItsRecordIsSyncedAndAFlatPlanWaitsForTwoSyncs() {
    scenario.holdDisk();
    LoopScenario.Reply reply = scenario.ask(tcc("x", branch("a"), branch("b")));
    scenario.expectNoCall();
    scenario.syncOnce();
    scenario.expect("a", TRY).done();
    scenario.expect("b", TRY).done();
    LoopScenario.Reply reader = scenario.ask(new Request.Await("x", 0, 0));
    scenario.expectNoCall();
    assertThat(reader.response).isNull();
    scenario.syncOnce();
    assertThat(reader.status()).isEqualTo(Status.COMMITTING);
    scenario.answerAllDone();
    assertThat(reply.status()).isEqualTo(Status.COMMITTED);
  }

  @Test
  void whatArrivesDuringASyncSharesTheNext() {
    scenario.holdDisk();
    for (int i = 0; i < 50; i++) {
      scenario.ask(tcc("x" + i, branch("a")));
    }
    scenario.syncOnce();
    assertThat(scenario.calls).hasSize(1);
    scenario.syncOnce();
    assertThat(scenario.calls).hasSize(50);
  }

  @Test
  void aBranchWaitsForItsPredecessorsAndGetsTheirResults() {
    scenario.ask(tcc("x", branch("c", "a", "b"), branch("a"), branch("b", "a")));
    assertThat(scenario.calls).hasSize(1);
    scenario.expect("a", TRY).done();
    assertThat(scenario.calls).hasSize(1);
    scenario.expect("b", TRY).done();
    assertThat(scenario.expect("c", TRY).call.results())
        .containsOnly(entry("a", Json.of("\"a\"")), entry("b", Json.of("\"b\"")));
  }

  @Test
  void aRejectionCancelsEveryBranchThatMayHaveRunAndNoOther() {
    LoopScenario.Reply reply = scenario.ask(tcc("x", branch("a"), branch("b"), branch("c", "a")));
    LoopScenario.Sent inDoubt = scenario.expect("b", TRY);
    scenario.expect("a", TRY).reject("no funds");
    inDoubt.done();
    scenario.expect("a", CANCEL).done();
    scenario.expect("b", CANCEL).done();
    scenario.expectNoCall();
    assertThat(reply.status()).isEqualTo(Status.ROLLED_BACK);
    assertThat(reply.state().reason()).isEqualTo(new Reason(Reason.Code.REJECTED, "a", "no funds"));
    assertThat(scenario.stored("x").branches())
        .extracting(BranchState::status)
        .containsExactly(BranchStatus.CANCELLED, BranchStatus.CANCELLED, BranchStatus.SKIPPED);
  }

  @Test
  void aRejectionAfterTheDecisionIsRetried() {
    LoopScenario.Reply reply = scenario.ask(tcc("x", branch("a")));
    scenario.expect("a", TRY).done();
    scenario.expect("a", CONFIRM).reject("too late to say no");
    scenario.pass(100);
    scenario.expect("a", CONFIRM).done();
    assertThat(reply.status()).isEqualTo(Status.COMMITTED);
  }

  @Test
  void aTimeoutOnAnUnservedResourceNamesTheConnectedOnes() {
    LoopScenario.Reply reply = scenario.ask(tcc("x", branch("a"), branch("typo")));
    scenario.expect("a", TRY).done();
    scenario.pass(LoopScenario.TIMEOUT_MS);
    scenario.expect("a", CANCEL).done();
    assertThat(reply.status()).isEqualTo(Status.ROLLED_BACK);
    assertThat(reply.state().reason())
        .hasToString(
            "branch \"typo\": timed out after 1m: no instance serves \"typo\"; connected resources:"
                + " a, b, c");
    scenario.serve("typo");
    scenario.expectNoCall();
  }

  @Test
  void anUnreadableInputRollsBackAtOnceWithNothingToCancel() {
    LoopScenario.Reply reply = scenario.ask(tcc("x", branch("a")));
    scenario.expect("a", TRY).answer(Answer.of(Answer.Verdict.UNREADABLE, "not a number"));
    scenario.expectNoCall();
    assertThat(reply.state().reason())
        .isEqualTo(new Reason(Reason.Code.FAILED, "a", "not a number"));
  }

  @Test
  void anUnreadableInputIsStillCancelledIfAnEarlierAttemptIsInDoubt() {
    LoopScenario.Reply reply = scenario.ask(tcc("x", branch("a")));
    scenario.expect("a", TRY).fail("lost");
    scenario.pass(100);
    scenario.expect("a", TRY).answer(Answer.of(Answer.Verdict.UNREADABLE, "an older instance"));
    scenario.expect("a", CANCEL).done();
    assertThat(reply.status()).isEqualTo(Status.ROLLED_BACK);
  }

  @Test
  void aResultThatIsNotJsonRollsBack() {
    LoopScenario.Reply reply = scenario.ask(tcc("x", branch("a")));
    scenario.expect("a", TRY).answer(Answer.done(Json.of("{")));
    scenario.expect("a", CANCEL).done();
    assertThat(reply.state().reason().detail()).startsWith("the result is not JSON");
  }

  @Test
  void theSamePlanIsTheSameTransactionWhileOpenAfterItsEndAndAfterARestart() {
    Request plan = tcc("x", branch("a"));
    LoopScenario.Reply first = scenario.ask(plan);
    LoopScenario.Reply second = scenario.ask(plan);
    assertThat(scenario.calls).hasSize(1);
    scenario.answerAllDone();
    LoopScenario.Reply beforeTheEndIsDurable = scenario.ask(plan);
    scenario.restart(0);
    scenario.serve("a");
    assertThat(List.of(second, beforeTheEndIsDurable, scenario.ask(plan)))
        .allSatisfy(reply -> assertThat(reply.state()).isEqualTo(first.state()));
    scenario.expectNoCall();
  }

  @Test
  void theSameXidWithAnotherPlanIsAConflict() {
    scenario.ask(tcc("x", branch("a")));
    assertThat(scenario.ask(tcc("x", branch("b"))).refusal().code()).isEqualTo(ErrorCode.CONFLICT);
    scenario.answerAllDone();
    scenario.pass(20);
    assertThat(scenario.ask(tcc("x", branch("b"))).refusal().code()).isEqualTo(ErrorCode.CONFLICT);
  }

  @Test
  void xidsThatDifferInCaseAreDifferentTransactions() {
    scenario.ask(tcc("x", branch("a")));
    scenario.ask(tcc("X", branch("b")));
    assertThat(scenario.expect("b", TRY).call.began())
        .isGreaterThan(scenario.expect("a", TRY).call.began());
  }

  @Test
  void aRefusedPlanStoresNothing() {
    assertThat(scenario.ask(tcc("x", branch("a", "a"))).refusal().code())
        .isEqualTo(ErrorCode.INVALID);
    assertThat(scenario.stored("x")).isNull();
  }

  @Test
  void aClockSetBackAcrossARestartRepeatsNoBeganAndStretchesNoDeadline() {
    scenario.ask(tcc("x", branch("a")));
    scenario.restart(-3_600_000);
    scenario.ask(tcc("y", branch("a")));
    assertThat(scenario.stored("y").began()).isGreaterThan(scenario.stored("x").began());
    scenario.pass(LoopScenario.TIMEOUT_MS);
    assertThat(scenario.stored("x").status()).isEqualTo(Status.ROLLING_BACK);
  }

  @Test
  void anInputFoundUnreadableAfterTheDecisionIsNotCancelledForEver() {
    LoopScenario.Reply reply = scenario.ask(tcc("x", branch("a"), branch("b")));
    LoopScenario.Sent late = scenario.expect("b", Phase.TRY);
    scenario.expect("a", Phase.TRY).reject("no");
    scenario.expect("a", Phase.CANCEL).done();
    late.answer(Answer.of(Answer.Verdict.UNREADABLE, "cannot read the input"));
    assertThat(reply.status()).isEqualTo(Status.ROLLED_BACK);
  }

  @Test
  void aResourceThatWasNeverServedIsNotCancelledEvenAfterARestart() {
    scenario.ask(tcc("x", branch("misspelt")));
    scenario.restart(LoopScenario.TIMEOUT_MS);
    assertThat(scenario.stored("x").status()).isEqualTo(Status.ROLLED_BACK);
  }
}
