package io.entente.coordinator.internal.features.revisions;

import static io.entente.coordinator.internal.loop.TestPlans.branch;
import static io.entente.coordinator.internal.loop.TestPlans.tcc;
import static io.entente.coordinator.internal.loop.TestPlans.whole;
import static org.assertj.core.api.Assertions.assertThat;

import io.entente.coordinator.internal.features.config.ConfigMachine;
import io.entente.coordinator.internal.loop.LoopScenario;
import io.entente.protocol.RetryPolicy;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.message.Request;
import io.entente.protocol.internal.message.Response;
import io.entente.protocol.internal.plan.Mode;
import io.entente.protocol.internal.plan.ResourceKind;
import io.entente.protocol.internal.plan.Status;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RevisionTest {
  private final LoopScenario scenario = new LoopScenario();

  private DocumentEdit.Result config(Long basedOn, String value) {
    return scenario.revise(
        new DocumentEdit(
            "config/shop",
            Json.of("{\"values\":{\"k\":\"" + value + "\"}}"),
            basedOn,
            "ops",
            "",
            null));
  }

  @Test
  void ofTwoEditsOfOneVersionTheSecondIsRefusedEvenBeforeTheFirstIsDurable() {
    scenario.holdDisk();
    config(0L, "first");
    scenario.releaseDisk();
    scenario.holdDisk();
    config(1L, "second");
    List<DocumentEdit.Result> results = new ArrayList<>();
    DocumentEdit edit =
        new DocumentEdit("config/shop", Json.of("{\"values\":{}}"), 1L, "ops", "", null);
    scenario.loop.command(
        ConfigMachine.class,
        (machine, now) -> machine.revise(edit, now),
        result -> results.add(result.get()));
    scenario.releaseDisk();
    assertThat(results.get(0).refusal()).contains("the edit is of version 1, but the latest is 2");
  }

  @Test
  void anEditThatIsSentAgainMakesNoSecondVersion() {
    assertThat(config(0L, "v")).isEqualTo(new DocumentEdit.Result(1, true, null));
    assertThat(config(0L, "v")).isEqualTo(new DocumentEdit.Result(1, false, null));
  }

  @Test
  void aWatcherHearsOfAVersionOnlyOnceItIsDurable() {
    LoopScenario.Reply watcher = scenario.ask(new Request.AwaitConfig("shop", 0, 30_000));
    LoopScenario.Reply other = scenario.ask(new Request.AwaitConfig("bank", 0, 30_000));
    scenario.holdDisk();
    config(null, "v");
    assertThat(watcher.response).isNull();
    scenario.releaseDisk();
    assertThat(watcher.response).isEqualTo(new Response.Config(1, Map.of("k", "v")));
    assertThat(other.response).isNull();
    scenario.pass(30_000);
    assertThat(other.response).isEqualTo(new Response.Config(0, Map.of()));
  }

  @Test
  void rulesApplyOnlyOnceTheyAreDurableAndThenOutliveACrash() {
    scenario.serve(ResourceKind.SERVICE, "s");
    String block = "{'instances': [{'application': 'app', 'state': 'blocked'}]}";
    scenario.holdDisk();
    scenario.rules(block);
    scenario.call("s");
    scenario.only();
    scenario.restart(0);
    scenario.releaseDisk();
    assertThat(scenario.rules(block).version()).isEqualTo(1);
    scenario.restart(0);
    scenario.serve(ResourceKind.SERVICE, "s");
    assertThat(scenario.call("s").refusal().detail()).contains("blocked");
  }

  @Test
  void aRetryRuleHoldsOverTheResourcesOwnButNotOverAPlans() {
    scenario.announce(
        scenario.instance(),
        new Message.Announce(
            "a", LoopScenario.STORE, ResourceKind.TCC, RetryPolicy.standard(), 64));
    scenario.rules(
        "{'resources': {'*': {'retry': {'kind': 'never'}}, 'a': {'balance': 'random'}}}");
    scenario.ask(whole(Mode.TCC, "own", RetryPolicy.standard(), branch("a")));
    scenario.only().fail("boom");
    scenario.ask(tcc("ruled", branch("a")));
    scenario.only().fail("boom");
    assertThat(scenario.stored("own").status()).isEqualTo(Status.ACTIVE);
    assertThat(scenario.stored("ruled").status()).isEqualTo(Status.ROLLING_BACK);
  }

  @Test
  void aTimeLimitThatHasBeenTakenBackEndsNoCall() {
    scenario.rules("{'resources': {'a': {'retry': {'maxElapsed': '1s'}}}}");
    scenario.ask(tcc("x", branch("a")));
    scenario.rules("{}");
    scenario.pass(2000);
    assertThat(scenario.stored("x").status()).isEqualTo(Status.ACTIVE);
  }

  @Test
  void configurationsThatWaitForTheDiskCountAsItsBacklog() {
    config(null, "v".repeat(100_000));
    scenario.holdDisk();
    scenario.ask(tcc("x", branch("a")));
    scenario.ask(new Request.AwaitConfig("shop", -1, 0));
    assertThat(scenario.loop.load().backlogBytes()).isGreaterThan(100_000);
  }
}
