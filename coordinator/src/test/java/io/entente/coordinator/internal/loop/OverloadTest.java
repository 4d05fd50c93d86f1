package io.entente.coordinator.internal.loop;

import static io.entente.coordinator.internal.loop.TestPlans.branch;
import static io.entente.coordinator.internal.loop.TestPlans.tcc;
import static org.assertj.core.api.Assertions.assertThat;

import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Request;
import io.entente.protocol.internal.message.Response;
import io.entente.protocol.internal.plan.BranchPlan;
import io.entente.protocol.internal.plan.Limits;
import io.entente.protocol.internal.plan.Mode;
import io.entente.protocol.internal.plan.Phase;
import io.entente.protocol.internal.plan.ResourceKind;
import io.entente.protocol.internal.plan.Status;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class OverloadTest {
  private static BranchPlan megabyte() {
    return BranchPlan.of("a", "a", Json.of('"' + "x".repeat(1_000_000) + '"'), List.of());
  }

  @Test
  void pastTheLimitNewWorkIsRefusedAndAcceptedWorkGoesOn() {
    LoopScenario scenario = new LoopScenario(1, 1 << 30);
    scenario.serve("a");
    scenario.ask(tcc("x", branch("a")));
    assertThat(scenario.ask(tcc("y", branch("a"))).refusal().detail()).contains("max-open");
    LoopScenario.Reply repeated = scenario.ask(tcc("x", branch("a")));
    scenario.answerAllDone();
    assertThat(repeated.status()).isEqualTo(Status.COMMITTED);
    assertThat(scenario.stored("y")).isNull();
    scenario.ask(tcc("y", branch("a")));
    assertThat(scenario.stored("y").status()).isEqualTo(Status.ACTIVE);
  }

  private static LoopScenario withABurstAt(String resource) {
    LoopScenario scenario = new LoopScenario();
    scenario.serve("a", "b");
    IntStream.range(0, 2 * LoopScenario.MAX_QUEUED)
        .forEach(i -> scenario.ask(tcc("x" + i, branch(resource))));
    assertThat(scenario.loop.load().open()).isEqualTo(2 * LoopScenario.MAX_QUEUED);
    return scenario;
  }

  @Test
  void aResourceThatStaysBehindGetsNoNewTransactionsAndOthersDo() {
    LoopScenario scenario = withABurstAt("a");
    scenario.pass(1000);
    assertThat(scenario.ask(tcc("early", branch("a"))).response).isNull();
    scenario.pass(500);
    Response.Refusal refusal = scenario.ask(tcc("y", branch("b"), branch("a"))).refusal();
    assertThat(refusal.code()).isEqualTo(ErrorCode.OVERLOADED);
    assertThat(refusal.detail()).contains("\"a\"", "max-queued");
    assertThat(
            scenario
                .ask(new Request.AddBranch("z", 0, TestPlans.openPlan("z"), branch("a"), null, 0))
                .refusal())
        .isEqualTo(refusal);
    assertThat(scenario.stored("y")).isNull();
    assertThat(scenario.stored("z")).isNull();

    scenario.ask(TestPlans.open("accepted"));
    List<LoopScenario.Reply> taken =
        List.of(
            scenario.ask(tcc("x0", branch("a"))),
            scenario.ask(tcc("other", branch("b"))),
            scenario.ask(TestPlans.add("accepted", "a")),
            scenario.ask(
                new Request.AddBranch(
                    "local",
                    0,
                    TestPlans.openPlan("local"),
                    branch("a").runByCaller(),
                    LoopScenario.STORE,
                    0)));
    scenario.answerAllDone();
    assertThat(taken)
        .allSatisfy(
            reply ->
                assertThat(reply.response)
                    .isInstanceOfAny(Response.State.class, Response.BranchState.class));
  }

  @Test
  void theLimitHoldsWhileWorkIsRefusedAndLiftsOnceTheResourceHasCaughtUp() {
    LoopScenario scenario = withABurstAt("a");
    scenario.pass(1500);
    for (int round = 0; round < 3; round++) {
      assertThat(refusedOf(scenario, "round" + round)).isPositive();
      scenario.answerAllDone();
      scenario.pass(500);
    }
    scenario.pass(500);
    assertThat(refusedOf(scenario, "later")).isZero();
  }

  @Test
  void aFloodIsHeldToAFifthOfTheLimitForTwoSecondsAfterItHasReachedIt() {
    LoopScenario scenario = withABurstAt("a");
    scenario.pass(1500);
    long refusedAtFirst = refusedOf(scenario, "first");
    List<Long> refused = new ArrayList<>();
    for (int round = 0; round < 5; round++) {
      scenario.answerAllDone();
      refused.add(refusedOf(scenario, "round" + round));
      scenario.answerAllDone();
      scenario.pass(500);
    }
    int held = LoopScenario.MAX_QUEUED - LoopScenario.MAX_QUEUED / 5;
    assertThat(refusedAtFirst).isPositive();
    assertThat(refused.subList(0, 4)).containsOnly(refused.get(4) + held);
  }

  @Test
  void aBurstIsTakenUpToTenTimesTheLimit() {
    LoopScenario scenario = new LoopScenario(100_000, 1 << 30);
    scenario.serve("a");
    IntStream.range(0, 12 * LoopScenario.MAX_QUEUED)
        .forEach(i -> scenario.ask(tcc("x" + i, branch("a"))));
    assertThat(scenario.loop.load().open())
        .isEqualTo(10 * LoopScenario.MAX_QUEUED + scenario.calls.size());
  }

  @Test
  void xidsAreUnusedOnlyIfNoneIsOpenUnsyncedOrInHistory() {
    LoopScenario scenario = new LoopScenario();
    scenario.serve("a");
    scenario.ask(tcc("finished", branch("a")));
    scenario.answerAllDone();
    scenario.pass(20);
    scenario.ask(tcc("open", branch("a")));
    for (String xid : List.of("finished", "open")) {
      assertThat(scenario.ask(new Request.CheckUnused(List.of("y", xid))).refusal().code())
          .isEqualTo(ErrorCode.CONFLICT);
    }
    assertThat(scenario.ask(new Request.CheckUnused(Collections.nCopies(61, "y"))).refusal().code())
        .isEqualTo(ErrorCode.TOO_LARGE);
    scenario.holdDisk();
    scenario.ask(tcc("unsynced", branch("a")));
    LoopScenario.Reply unsynced = scenario.ask(new Request.CheckUnused(List.of("unsynced")));
    assertThat(scenario.ask(new Request.CheckUnused(List.of("y", "z"))).response)
        .isEqualTo(new Response.Ok());
    scenario.releaseDisk();
    assertThat(unsynced.refusal().code()).isEqualTo(ErrorCode.CONFLICT);
  }

  @Test
  void aBacklogOfConfirmsAloneDoesNotKeepNewWorkOut() {
    LoopScenario scenario = withABurstAt("a");
    scenario.pass(1500);
    for (int i = 0; i < 2 * LoopScenario.MAX_QUEUED; i++) {
      scenario.expect("a", Phase.TRY).done();
    }
    assertThat(scenario.ask(tcc("y", branch("a"))).response).isNull();
  }

  private static long refusedOf(LoopScenario scenario, String prefix) {
    return IntStream.range(0, 2 * LoopScenario.MAX_QUEUED)
        .filter(i -> scenario.ask(tcc(prefix + "-" + i, branch("a"))).response != null)
        .count();
  }

  @Test
  void workForAnAbsentResourceStillWaitsForIt() {
    LoopScenario scenario = withABurstAt("absent");
    scenario.pass(3000);
    assertThat(scenario.ask(tcc("y", branch("absent"))).response).isNull();
  }

  @Test
  void openTransactionsAreBoundedByTheirSize() {
    LoopScenario scenario = new LoopScenario(100, 3_000_000);
    scenario.ask(tcc("x", megabyte()));
    scenario.ask(tcc("y", megabyte()));
    assertThat(scenario.ask(tcc("z", megabyte())).refusal().detail()).contains("max-open-size");
  }

  @Test
  void aStalledDiskHoldsABoundedBacklog() {
    LoopScenario scenario = new LoopScenario();
    scenario.holdDisk();
    BranchPlan large = megabyte();
    List<LoopScenario.Reply> replies =
        IntStream.range(0, 100).mapToObj(i -> scenario.ask(tcc("x" + i, large))).toList();
    assertThat(scenario.loop.load().backlogBytes()).isLessThan(18L << 20);
    assertThat(replies.get(99).refusal().code())
        .as("without waiting for the disk")
        .isEqualTo(ErrorCode.OVERLOADED);
    assertThat(replies.get(0).response).isNull();
  }

  @Test
  void resultsThatWouldFillTheMemoryWaitTheirTurnAndAllCommit() {
    LoopScenario scenario = new LoopScenario(100, 4_000_000);
    scenario.serve("a", "b");
    List<LoopScenario.Reply> replies =
        IntStream.range(0, 30)
            .mapToObj(i -> scenario.ask(tcc("x" + i, branch("a"), branch("b", "a"))))
            .toList();
    Answer large = Answer.done(megabyte().input());
    for (int i = 0; i < 30; i++) {
      scenario.expect("a", Phase.TRY).answer(large);
    }
    assertThat(scenario.calls).as("those whose first result was kept").hasSizeBetween(1, 4);
    while (!scenario.calls.isEmpty()) {
      scenario.calls.remove(0).answer(large);
      scenario.pass(20);
    }
    assertThat(replies).allSatisfy(reply -> assertThat(reply.status()).isEqualTo(Status.COMMITTED));
  }

  @Test
  void aPlanThatIsSentAgainIsNotRefusedByALimitLoweredSince() {
    LoopScenario scenario = new LoopScenario();
    Request plan = tcc("x", branch("a"), branch("b"));
    scenario.ask(plan);
    scenario.restartWith(new Limits(128, 1, 1 << 20, 8 << 20, 64), 100, 1 << 30);
    scenario.serve("a", "b");
    LoopScenario.Reply again = scenario.ask(plan);
    scenario.answerAllDone();
    assertThat(again.status()).isEqualTo(Status.COMMITTED);
    assertThat(scenario.ask(tcc("y", branch("a"), branch("b"))).refusal().code())
        .isEqualTo(ErrorCode.TOO_LARGE);
  }

  @Test
  void aHundredThousandWaitingOnADeadResourceCostAHealthyOneNoRecordAndNoWait() {
    LoopScenario scenario = new LoopScenario(200_000, 1 << 30);
    scenario.serve("a");
    IntStream.range(0, 100_000)
        .forEach(i -> scenario.ask(TestPlans.whole(Mode.MESSAGE, "m" + i, null, branch("dead"))));
    scenario.pass(2000);
    int syncs = scenario.journal.syncs;
    scenario.pass(10_000);
    assertThat(scenario.journal.syncs).as("syncs while they wait").isEqualTo(syncs);
    LoopScenario.Reply healthy = scenario.ask(tcc("x", branch("a")));
    scenario.answerAllDone();
    assertThat(healthy.status()).isEqualTo(Status.COMMITTED);
    assertThat(scenario.journal.syncs).isEqualTo(syncs + 2);
    scenario.serve(ResourceKind.ACTION, "dead");
    assertThat(scenario.calls).as("one window of them").hasSize(64);
  }
}
