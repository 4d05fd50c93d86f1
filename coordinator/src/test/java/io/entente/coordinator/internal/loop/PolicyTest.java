package io.entente.coordinator.internal.loop;

import static io.entente.coordinator.internal.loop.TestPlans.branch;
import static io.entente.coordinator.internal.loop.TestPlans.pivot;
import static io.entente.coordinator.internal.loop.TestPlans.tcc;
import static org.assertj.core.api.Assertions.assertThat;

import io.entente.coordinator.internal.transaction.state.BranchState;
import io.entente.coordinator.internal.transaction.state.OperatorAct;
import io.entente.coordinator.internal.transaction.state.TransactionState;
import io.entente.protocol.RetryPolicy;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.plan.Mode;
import io.entente.protocol.internal.plan.Phase;
import io.entente.protocol.internal.plan.ResourceKind;
import io.entente.protocol.internal.plan.Status;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PolicyTest {
  private final LoopScenario scenario = new LoopScenario();

  private static RetryPolicy every(long millis) {
    return RetryPolicy.fixed(Duration.ofMillis(millis));
  }

  private long waitAfter(String name, Answer answer) {
    LoopScenario.Sent first = scenario.expect(name, Phase.TRY);
    first.answer(answer);
    while (scenario.calls.isEmpty()) {
      scenario.pass(10);
    }
    return scenario.expect(name, Phase.TRY).at - first.at;
  }

  @Test
  void theMostSpecificPolicyWins() {
    scenario.serve("plain");
    scenario.announce(
        scenario.instance(),
        new Message.Announce("a", LoopScenario.STORE, ResourceKind.TCC, every(300), 64));
    Answer failure = Answer.failed("down");
    scenario.ask(tcc("server", branch("plain")));
    assertThat(waitAfter("plain", failure)).isBetween(80L, 100L);
    scenario.ask(tcc("resource", branch("a")));
    assertThat(waitAfter("a", failure)).isEqualTo(300);
    scenario.ask(TestPlans.whole(Mode.TCC, "transaction", every(500), branch("a")));
    assertThat(waitAfter("a", failure)).isEqualTo(500);
    scenario.ask(
        TestPlans.whole(Mode.TCC, "branch", every(500), branch("a").withRetry(every(700))));
    assertThat(waitAfter("a", failure)).isEqualTo(700);
  }

  @ParameterizedTest
  @CsvSource({"2500, 2500", "3600000, 10000"})
  void aParticipantMayAskForAWaitUpToTheCap(long asked, long waited) {
    scenario.serve("a");
    scenario.ask(tcc("x", branch("a")));
    assertThat(waitAfter("a", Answer.retryAfter(asked, "busy"))).isEqualTo(waited);
  }

  @Test
  void exhaustionRollsBackBeforeTheDecisionAndParksAfterIt() {
    scenario.serve("a");
    scenario.ask(TestPlans.whole(Mode.TCC, "x", every(10).maxAttempts(3), branch("a")));
    for (Phase phase : List.of(Phase.TRY, Phase.CANCEL)) {
      for (int i = 0; i < 3; i++) {
        scenario.expect("a", phase).fail("down");
        scenario.pass(10);
      }
    }
    scenario.restart(Duration.ofDays(400).toMillis());
    scenario.serve("a");
    scenario.pass(1000);
    scenario.expectNoCall();
    TransactionState parked = scenario.stored("x");
    assertThat(parked.reason().detail()).isEqualTo("retries are exhausted: down");
    assertThat(parked.status()).isEqualTo(Status.ROLLING_BACK);
    assertThat(parked.isStuck()).isTrue();
    assertThat(scenario.loop.load().stuck()).isOne();

    scenario.act(OperatorAct.Type.RETRY, "x");
    scenario.expect("a", Phase.CANCEL).fail("once more");
    scenario.pass(10);
    scenario.expect("a", Phase.CANCEL).done();
    assertThat(scenario.stored("x").status()).isEqualTo(Status.ROLLED_BACK);
    assertThat(scenario.loop.load().stuck()).isZero();
  }

  @Test
  void aLimitOnTimeAlsoEndsAWaitForAnInstance() {
    scenario.ask(
        TestPlans.whole(
            Mode.MESSAGE, "x", every(10).maxElapsed(Duration.ofSeconds(5)), branch("a")));
    scenario.pass(4900);
    assertThat(scenario.stored("x").isStuck()).isFalse();
    scenario.pass(100);
    assertThat(scenario.stored("x").branches()).allMatch(BranchState::isParked);
  }

  @Test
  void aPivotWhoseRetriesAreExhaustedParksAndDoesNotRollBack() {
    scenario.serve(ResourceKind.STEP, "a", "pay");
    LoopScenario.Reply reply =
        scenario.ask(
            TestPlans.whole(Mode.SAGA, "x", RetryPolicy.never(), branch("a"), pivot("pay", "a")));
    scenario.expect("a", Phase.ACTION).done();
    scenario.expect("pay", Phase.ACTION).fail("down");
    scenario.pass(2 * LoopScenario.TIMEOUT_MS);
    scenario.expectNoCall();
    assertThat(reply.state().holdUp()).endsWith("\"pay\": down");
    assertThat(scenario.stored("x").status()).isEqualTo(Status.ACTIVE);
  }
}
