package io.entente.coordinator.internal.loop;

import static io.entente.coordinator.internal.loop.TestPlans.branch;
import static io.entente.coordinator.internal.loop.TestPlans.pivot;
import static io.entente.coordinator.internal.loop.TestPlans.saga;
import static io.entente.coordinator.internal.loop.TestPlans.tcc;
import static io.entente.protocol.internal.plan.Phase.ACTION;
import static io.entente.protocol.internal.plan.Phase.COMPENSATE;
import static org.assertj.core.api.Assertions.assertThat;

import io.entente.coordinator.internal.transaction.state.Event;
import io.entente.coordinator.internal.transaction.state.OperatorAct;
import io.entente.protocol.Reason;
import io.entente.protocol.RetryPolicy;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.plan.BranchRole;
import io.entente.protocol.internal.plan.Mode;
import io.entente.protocol.internal.plan.Phase;
import io.entente.protocol.internal.plan.ResourceKind;
import io.entente.protocol.internal.plan.Status;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SagaTest {
  private final LoopScenario scenario = new LoopScenario();

  @BeforeEach
  void serve() {
    scenario.serve(ResourceKind.STEP, "a", "b", "c", "d");
    scenario.serve(ResourceKind.ACTION, "pay", "mail", "sorry");
    scenario.serve("hold");
  }

  /** Takes the only call that has been sent. */
  private LoopScenario.Sent only(String branch, Phase phase) {
    LoopScenario.Sent sent = scenario.expect(branch, phase);
    scenario.expectNoCall();
    return sent;
  }

  private LoopScenario.Reply trip() {
    LoopScenario.Reply reply =
        scenario.ask(saga("x", branch("a"), pivot("pay", "a"), branch("mail", "pay")));
    only("a", ACTION).done();
    return reply;
  }

  @Test
  void aGraphRunsInParallelWhereItCanAndUnwindsInReverse() {
    LoopScenario.Reply reply =
        scenario.ask(
            saga("x", branch("a"), branch("b", "a"), branch("c", "a"), branch("d", "b", "c")));
    only("a", ACTION).done();
    LoopScenario.Sent b = scenario.expect("b", ACTION);
    only("c", ACTION).done();
    scenario.expectNoCall();
    b.done();
    LoopScenario.Sent d = only("d", ACTION);
    assertThat(d.call.results()).containsOnlyKeys("b", "c").containsEntry("b", Json.of("\"b\""));
    d.reject("full");
    only("d", COMPENSATE).done();
    b = scenario.expect("b", COMPENSATE);
    assertThat(b.call.result()).isEqualTo(Json.of("\"b\""));
    only("c", COMPENSATE).done();
    scenario.expectNoCall();
    b.done();
    only("a", COMPENSATE).done();
    assertThat(reply.state().reason()).isEqualTo(new Reason(Reason.Code.REJECTED, "d", "full"));
  }

  @Test
  void aStepThatTimesOutAndMayHaveRunIsCompensatedToo() {
    LoopScenario.Reply reply =
        scenario.ask(
            TestPlans.whole(
                Mode.SAGA,
                "x",
                RetryPolicy.never(),
                branch("a"),
                branch("b", "a").withCallTimeout(500),
                branch("c", "b")));
    only("a", ACTION).done();
    only("b", ACTION);
    scenario.pass(500);
    only("b", COMPENSATE).done();
    only("a", COMPENSATE).done();
    scenario.expectNoCall();
    assertThat(reply.state().reason().detail()).contains("no answer", "500ms");
  }

  @Test
  void compensationGoesOnThroughTheDeadlineAndASecondRollback() {
    scenario.ask(saga("x", branch("a"), branch("b", "a")));
    only("a", ACTION).done();
    only("b", ACTION).reject("no");
    LoopScenario.Sent slow = only("b", COMPENSATE);
    scenario.pass(2 * LoopScenario.TIMEOUT_MS);
    assertThat(scenario.act(OperatorAct.Type.ROLLBACK, "x").detail()).startsWith("nothing to do");
    scenario.calls.removeIf(retry -> retry.call.branch().equals("b"));
    slow.done();
    only("a", COMPENSATE).done();
    assertThat(scenario.stored("x").status()).isEqualTo(Status.ROLLED_BACK);
    assertThat(scenario.journal.events("x"))
        .filteredOn(Event.RollbackDecided.class::isInstance)
        .hasSize(1);
  }

  @Test
  void aFailingCompensationHoldsUpOnlyTheStepsBehindIt() {
    scenario.ask(saga("x", branch("a"), branch("b", "a"), branch("c"), branch("d", "c")));
    scenario.expect("a", ACTION).done();
    scenario.expect("c", ACTION).done();
    scenario.expect("b", ACTION).done();
    only("d", ACTION).reject("no");
    scenario.expect("b", COMPENSATE).reject("never");
    only("d", COMPENSATE).done();
    only("c", COMPENSATE).done();
    scenario.pass(100);
    only("b", COMPENSATE).done();
    only("a", COMPENSATE);
  }

  @Test
  void aFinishedSagaIsNeverRolledBackByATimer() {
    trip();
    scenario.answerAllDone();
    scenario.pass(2 * LoopScenario.TIMEOUT_MS);
    scenario.expectNoCall();
    assertThat(scenario.stored("x").status()).isEqualTo(Status.COMMITTED);
  }

  @Test
  void aPivotThatMayHaveRunOutlastsTheDeadlineARestartAndAnOperatorsRollback() {
    LoopScenario.Reply reply = trip();
    only("pay", ACTION).fail("gateway timeout");
    scenario.pass(2 * LoopScenario.TIMEOUT_MS);
    assertThat(reply.state().holdUp()).contains("stuck at branch \"pay\"");
    scenario.restart(10 * LoopScenario.TIMEOUT_MS);
    serve();
    assertThat(scenario.act(OperatorAct.Type.ROLLBACK, "x").detail())
        .contains("only the pivot's answer can decide");
    assertThat(scenario.stored("x").status()).isEqualTo(Status.ACTIVE);
    only("pay", ACTION).done();
    only("mail", ACTION).done();
    assertThat(scenario.stored("x").status()).isEqualTo(Status.COMMITTED);
  }

  @Test
  void theDeadlineStillRollsBackBeforeThePivotsTurn() {
    scenario.ask(saga("x", branch("unserved"), pivot("pay", "unserved")));
    scenario.pass(LoopScenario.TIMEOUT_MS);
    scenario.expectNoCall();
    assertThat(scenario.stored("x").status()).isEqualTo(Status.ROLLED_BACK);
  }

  @Test
  void aRejectedPivotRollsBackAndIsNotCompensated() {
    LoopScenario.Reply reply = trip();
    only("pay", ACTION).reject("card declined");
    only("a", COMPENSATE).done();
    scenario.expectNoCall();
    assertThat(reply.status()).isEqualTo(Status.ROLLED_BACK);
  }

  @Test
  void afterThePivotEvenARejectionIsRetried() {
    LoopScenario.Reply reply = trip();
    only("pay", ACTION).done();
    LoopScenario.Sent mail = only("mail", ACTION);
    assertThat(mail.call.decided()).isTrue();
    assertThat(mail.call.results()).containsOnlyKeys("pay");
    mail.reject("mailbox full");
    scenario.pass(100);
    only("mail", ACTION).done();
    assertThat(reply.state().results()).containsOnlyKeys("a", "pay", "mail");
  }

  @Test
  void anActionWithNoCompensationIsRefusedBeforeThePivot() {
    assertThat(scenario.ask(saga("x", branch("mail"), pivot("pay", "mail"))).refusal().detail())
        .contains("\"mail\" is an action with no compensation");
    assertThat(scenario.ask(saga("x", branch("hold"))).refusal().detail())
        .contains("is a TCC resource");
    assertThat(scenario.stored("x")).isNull();
  }

  @Test
  void aMixedOpenTransactionUnwindsAsAStackAndThenRunsItsCallback() {
    scenario.ask(TestPlans.open("x"));
    scenario.ask(TestPlans.addCallback("x", "mail", BranchRole.AFTER_COMMIT));
    scenario.ask(TestPlans.addCallback("x", "sorry", BranchRole.AFTER_ROLLBACK));
    for (String name : List.of("a", "hold", "b")) {
      scenario.ask(TestPlans.add("x", name));
      scenario.answerAllDone();
    }
    scenario.restart(LoopScenario.TIMEOUT_MS);
    serve();
    scenario.pass(10);
    only("b", COMPENSATE).done();
    only("hold", Phase.CANCEL).done();
    only("a", COMPENSATE).done();
    only("sorry", ACTION).done();
    scenario.expectNoCall();
    assertThat(scenario.stored("x").status()).isEqualTo(Status.ROLLED_BACK);
  }

  @Test
  void anAfterCommitCallbackWaitsForTheConfirms() {
    scenario.ask(
        tcc(
            "x",
            branch("hold"),
            branch("mail").withRole(BranchRole.AFTER_COMMIT),
            branch("sorry").withRole(BranchRole.AFTER_ROLLBACK)));
    only("hold", Phase.TRY).done();
    only("hold", Phase.CONFIRM).done();
    only("mail", ACTION).done();
    scenario.expectNoCall();
    assertThat(scenario.stored("x").status()).isEqualTo(Status.COMMITTED);
  }

  @Test
  void aBranchAddedBeforeItsResourceWasEverServedBecomesAStep() {
    scenario.ask(TestPlans.open("x"));
    scenario.ask(TestPlans.add("x", "new"));
    scenario.serve(ResourceKind.STEP, "new");
    only("new", ACTION).done();
    assertThat(scenario.ask(TestPlans.commit("x")).status()).isEqualTo(Status.COMMITTED);
  }
}
