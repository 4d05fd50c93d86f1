package io.entente.coordinator.internal.loop;

import static org.assertj.core.api.Assertions.assertThat;

import io.entente.coordinator.internal.dispatch.UrlCaller;
import io.entente.protocol.RetryPolicy;
import io.entente.protocol.internal.Url;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.plan.BranchUrls;
import io.entente.protocol.internal.plan.Status;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The dispatcher's rules for URLs. Each origin has a window of two. */
class OriginTest {
  private static final String DEAD = "http://127.0.0.1:1";

  private final LoopScenario scenario = new LoopScenario();

  private void submit(String xid, String origin, RetryPolicy retry) {
    Url url = Url.parse(origin + "/a");
    scenario.ask(
        TestPlans.tcc(
            xid, TestPlans.branch("a").at(new BranchUrls(true, url, url, url)).withRetry(retry)));
  }

  private List<String> end(Answer answer, UrlCaller.Delivery delivery) {
    Map<Long, UrlCaller.Attempt> taken = new LinkedHashMap<>(scenario.web.attempts);
    scenario.web.attempts.clear();
    taken.keySet().forEach(id -> scenario.loop.ended(id, answer, delivery));
    scenario.settle();
    return taken.values().stream()
        .map(each -> each.invocation().xid() + " " + each.invocation().phase())
        .toList();
  }

  private List<String> refuse() {
    return end(Answer.failed("refused"), UrlCaller.Delivery.UNREACHABLE);
  }

  @Test
  void anUnreachableOriginGetsProbesAndNoCallsUntilOneConnects() {
    for (int i = 0; i < 10; i++) {
      submit("x" + i, DEAD, RetryPolicy.fixed(Duration.ofHours(1)));
    }
    assertThat(refuse()).hasSize(2);
    scenario.pass(10_000);
    assertThat(scenario.web.attempts).isEmpty();
    assertThat(scenario.web.probes).hasSize(20).containsOnly(DEAD);
    assertThat(scenario.stored("x9").branch("a").lastError()).isEqualTo("refused");
    submit("healthy", "http://127.0.0.1:2", null);
    assertThat(scenario.web.attempts).hasSize(1);
    scenario.loop.reachable(DEAD);
    scenario.settle();
    while (!scenario.web.attempts.isEmpty()) {
      end(Answer.done(null), UrlCaller.Delivery.ANSWERED);
    }
    assertThat(scenario.stored("x0").status()).isEqualTo(Status.COMMITTED);
  }

  @Test
  void aPolicyThatCountsAttemptsStillGetsThem() {
    submit("x", DEAD, RetryPolicy.fixed(Duration.ofMillis(10)).maxAttempts(2));
    refuse();
    scenario.pass(20);
    assertThat(refuse()).containsExactly("x Try");
    assertThat(scenario.stored("x").status()).isEqualTo(Status.ROLLED_BACK);
  }

  @Test
  void oneAttemptThatMayHaveArrivedNeedsACancelWhateverFollows() {
    submit("x", DEAD, RetryPolicy.fixed(Duration.ofMillis(10)).maxAttempts(2));
    end(Answer.failed("reset"), UrlCaller.Delivery.LOST);
    scenario.pass(20);
    refuse();
    assertThat(refuse()).containsExactly("x Cancel");
  }

  @Test
  void anAttemptFoundUnsentAfterTheRollbackNeedsNoCancel() {
    submit("x", DEAD, RetryPolicy.never());
    scenario.pass(LoopScenario.CALL_TIMEOUT_MS);
    assertThat(scenario.web.abandoned).hasSize(1);
    scenario.loop.ended(
        scenario.web.abandoned.get(0), Answer.failed("timed out"), UrlCaller.Delivery.UNSENT);
    assertThat(scenario.stored("x").status()).isEqualTo(Status.ROLLED_BACK);
  }

  @Test
  void afterARestartEveryCallThatWasOwedIsCancelled() {
    submit("x", DEAD, null);
    refuse();
    scenario.restart(LoopScenario.TIMEOUT_MS);
    scenario.pass(10);
    assertThat(refuse()).containsExactly("x Cancel");
  }
}
