package io.entente.coordinator.internal.loop;

import static io.entente.coordinator.internal.loop.TestPlans.add;
import static io.entente.coordinator.internal.loop.TestPlans.addCallerRun;
import static io.entente.coordinator.internal.loop.TestPlans.branch;
import static io.entente.coordinator.internal.loop.TestPlans.commit;
import static io.entente.coordinator.internal.loop.TestPlans.open;
import static io.entente.coordinator.internal.loop.TestPlans.rollback;
import static io.entente.protocol.internal.plan.Phase.CANCEL;
import static io.entente.protocol.internal.plan.Phase.CONFIRM;
import static io.entente.protocol.internal.plan.Phase.TRY;
import static org.assertj.core.api.Assertions.assertThat;

import io.entente.coordinator.internal.transaction.state.BranchState;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.Reason;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Request;
import io.entente.protocol.internal.message.Response;
import io.entente.protocol.internal.plan.Status;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OpenPlanTest {
  private final LoopScenario scenario = new LoopScenario();

  @BeforeEach
  void beginWithOneBranchDone() {
    scenario.serve("a", "b");
    scenario.ask(open("x"));
    scenario.ask(add("x", "a"));
    scenario.expect("a", TRY).done();
  }

  @Test
  void aLostAnswerToACommitCanBeAskedForAgainAtAnyTime() {
    scenario.ask(commit("x"));
    assertThat(scenario.ask(new Request.Commit("x", 0, 0)).status()).isEqualTo(Status.COMMITTING);
    scenario.expect("a", CONFIRM).done();
    scenario.pass(20);
    assertThat(scenario.ask(commit("x")).status()).isEqualTo(Status.COMMITTED);
    scenario.restart(0);
    assertThat(scenario.ask(commit("x")).status()).isEqualTo(Status.COMMITTED);
  }

  @Test
  void aCommitJustBeforeTheDeadlineWinsEvenIfItsSyncEndsAfterIt() {
    scenario.skip(LoopScenario.TIMEOUT_MS - 1);
    scenario.holdDisk();
    LoopScenario.Reply reply = scenario.ask(commit("x"));
    scenario.pass(1000);
    scenario.releaseDisk();
    scenario.expect("a", CONFIRM).done();
    scenario.expectNoCall();
    assertThat(reply.status()).isEqualTo(Status.COMMITTED);
  }

  @Test
  void aCommitAtTheDeadlineLosesAndIsToldSo() {
    scenario.skip(LoopScenario.TIMEOUT_MS);
    LoopScenario.Reply reply = scenario.ask(commit("x"));
    scenario.expect("a", CANCEL).done();
    assertThat(reply.status()).isEqualTo(Status.ROLLED_BACK);
    assertThat(reply.state().reason().detail()).endsWith("the initiator did not commit");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void ofACommitAndARollbackTheFirstWinsAndBothHearIt(boolean commitFirst) {
    scenario.holdDisk();
    LoopScenario.Reply first = scenario.ask(commitFirst ? commit("x") : rollback("x"));
    LoopScenario.Reply second = scenario.ask(commitFirst ? rollback("x") : commit("x"));
    scenario.releaseDisk();
    scenario.expect("a", commitFirst ? CONFIRM : CANCEL).done();
    scenario.expectNoCall();
    assertThat(first.status())
        .isEqualTo(second.status())
        .isEqualTo(commitFirst ? Status.COMMITTED : Status.ROLLED_BACK);
  }

  @Test
  void aBranchThatComesWhileTheCommitIsSyncingIsRefused() {
    scenario.holdDisk();
    scenario.ask(commit("x"));
    LoopScenario.Reply late = scenario.ask(add("x", "b"));
    assertThat(late.response).isNull();
    scenario.releaseDisk();
    assertThat(late.refusal().code()).isEqualTo(ErrorCode.DECIDED);
    assertThat(scenario.stored("x").branches()).extracting(BranchState::name).containsExactly("a");
  }

  @Test
  void aBranchThatComesWhileTheRollbackIsSyncingHearsOfItAndNeverRuns() {
    scenario.holdDisk();
    scenario.ask(rollback("x"));
    LoopScenario.Reply late = scenario.ask(addCallerRun("x", "b", LoopScenario.STORE));
    scenario.releaseDisk();
    assertThat(late.status()).isEqualTo(Status.ROLLING_BACK);
    assertThat(scenario.stored("x").branches()).extracting(BranchState::name).containsExactly("a");
  }

  @Test
  void aBranchThatComesJustBeforeTheCommitTakesPart() {
    scenario.holdDisk();
    scenario.ask(add("x", "b"));
    LoopScenario.Reply reply = scenario.ask(commit("x"));
    scenario.releaseDisk();
    assertThat(scenario.calls).hasSize(1);
    scenario.expect("b", TRY).done();
    scenario.expect("a", CONFIRM).done();
    scenario.expect("b", CONFIRM).done();
    assertThat(reply.status()).isEqualTo(Status.COMMITTED);
  }

  @Test
  void aRepeatedBranchGetsItsStoredResultEvenAfterTheEnd() {
    scenario.ask(commit("x"));
    scenario.answerAllDone();
    scenario.pass(20);
    assertThat(scenario.ask(add("x", "a")).as(Response.BranchState.class).result())
        .hasToString("\"a\"");
    assertThat(scenario.ask(addCallerRun("x", "a", LoopScenario.STORE)).refusal().code())
        .isEqualTo(ErrorCode.CONFLICT);
    scenario.expectNoCall();
  }

  @Test
  void aCallerRunBranchIsDurableBeforeItsTryAndTheCommitWaitsForItsReport() {
    scenario.holdDisk();
    LoopScenario.Reply added = scenario.ask(addCallerRun("x", "b", LoopScenario.STORE));
    assertThat(added.response).isNull();
    scenario.releaseDisk();
    assertThat(added.as(Response.BranchState.class).result()).isNull();
    scenario.ask(commit("x"));
    scenario.expectNoCall();
    scenario.ask(new Request.Report("x", 0, "b", Answer.done(Json.of("7"))));
    assertThat(scenario.expect("b", CONFIRM).call.result()).hasToString("7");
  }

  @Test
  void aCallerRunBranchThatIsNeverReportedIsCancelledAtTheDeadline() {
    scenario.ask(addCallerRun("x", "b", LoopScenario.STORE));
    LoopScenario.Reply reply = scenario.ask(commit("x"));
    scenario.pass(LoopScenario.TIMEOUT_MS);
    scenario.expect("a", CANCEL).done();
    scenario.expect("b", CANCEL).done();
    assertThat(reply.state().reason().detail()).endsWith("its caller did not report its Try");
  }

  @Test
  void aFailedCallerRunBranchRollsBackWhateverItsCallerDoesNext() {
    scenario.ask(addCallerRun("x", "b", LoopScenario.STORE));
    scenario.ask(new Request.Report("x", 0, "b", Answer.failed("boom")));
    scenario.ask(new Request.Report("x", 0, "b", Answer.done(Json.NULL)));
    LoopScenario.Reply reply = scenario.ask(commit("x"));
    scenario.answerAllDone();
    assertThat(reply.state().reason()).isEqualTo(new Reason(Reason.Code.FAILED, "b", "boom"));
  }

  @Test
  void aCallerRunTryInAnotherDatabaseIsRefused() {
    assertThat(scenario.ask(addCallerRun("x", "b", "db-2")).refusal().code())
        .isEqualTo(ErrorCode.STORE_MISMATCH);
  }

  @Test
  void onlyTheInitiatorBeginsAndARefusedFirstBranchLeavesNothing() {
    assertThat(scenario.ask(add("y", "a")).refusal().code()).isEqualTo(ErrorCode.NOT_FOUND);
    Request first =
        new Request.AddBranch("y", 0, TestPlans.openPlan("y"), branch("a", "missing"), null, 0);
    assertThat(scenario.ask(first).refusal().code()).isEqualTo(ErrorCode.INVALID);
    assertThat(scenario.stored("y")).isNull();
  }

  @Test
  void aSubmittedPlanTakesNoMoreBranches() {
    scenario.ask(TestPlans.tcc("y", branch("a")));
    assertThat(scenario.ask(add("y", "b")).refusal().detail()).contains("submitted whole");
  }

  @Test
  void thePurgeWatermarkStaysAtTheOldestOpenTransactionForAsLongAsItIsStuck() {
    scenario.ask(commit("x"));
    scenario.expect("a", CONFIRM);
    scenario.restart(Duration.ofDays(30).toMillis());
    scenario.serve("b");
    scenario.ask(TestPlans.tcc("later", branch("b")));
    scenario.answerAllDone();
    assertThat(scenario.stored("x").isStuck()).isTrue();
    assertThat(watermark()).isEqualTo(scenario.stored("x").began());
    scenario.serve("a");
    scenario.answerAllDone();
    scenario.pass(20);
    assertThat(watermark()).isGreaterThan(scenario.stored("later").began());
  }

  private long watermark() {
    return scenario.ask(new Request.GetWatermark()).as(Response.Watermark.class).began();
  }

  @Test
  void aLateRequestDoesNotReachAnotherTransactionWithItsXid() {
    long earlier = scenario.ask(TestPlans.open("x")).state().began() - 1;
    scenario.ask(TestPlans.addCallerRun("x", "a", LoopScenario.STORE));
    assertThat(
            List.of(
                new Request.Report("x", earlier, "a", Answer.done(null)),
                new Request.Commit("x", earlier, 0),
                new Request.Rollback("x", earlier, "late", false, 0),
                new Request.Await("x", earlier, 0),
                new Request.AddBranch("x", earlier, null, TestPlans.branch("b"), null, 0)))
        .allSatisfy(
            late -> assertThat(scenario.ask(late).refusal().code()).isEqualTo(ErrorCode.NOT_FOUND));
  }

  @Test
  void aSecondRunOfProtocolVersionOneIsKeptOutAndCannotCommitItsHalf() {
    scenario.ask(new Request.Submit(TestPlans.openPlan("y").ofRun(1, null), null, 0));
    scenario.ask(add("y", "b"));
    scenario.expect("b", TRY).done();

    assertThat(
            scenario
                .ask(new Request.Submit(TestPlans.openPlan("y").ofRun(2, null), null, 0))
                .refusal()
                .code())
        .isEqualTo(ErrorCode.CONFLICT);
    assertThat(scenario.ask(new Request.Commit("y", 0, 0, 2, List.of("a"))).status())
        .isEqualTo(Status.ACTIVE);
    scenario.expectNoCall();
  }
}
