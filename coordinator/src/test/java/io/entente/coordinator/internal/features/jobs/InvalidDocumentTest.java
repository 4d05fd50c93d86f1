package io.entente.coordinator.internal.features.jobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.coordinator.internal.document.DocumentCodec;
import io.entente.coordinator.internal.features.revisions.LatestRevision;
import io.entente.coordinator.internal.features.revisions.Revision;
import io.entente.coordinator.internal.features.rules.RulesMachine;
import io.entente.coordinator.internal.loop.LoopScenario;
import io.entente.coordinator.internal.loop.LoopStateMachine;
import io.entente.coordinator.internal.transaction.state.Principal;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.message.Request;
import io.entente.protocol.internal.message.Response;
import io.entente.protocol.internal.plan.ResourceKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A start on documents that another release or another JVM has accepted, and this one would not.
 */
class InvalidDocumentTest {
  private static final String PLAN = "'plan': {'branches': [{'name': 'a', 'resource': 'r'}]}";
  private static final String SOUND_JOB = "{'every': '1s', " + PLAN + "}";

  private final LoopScenario scenario = new LoopScenario();

  private static Json json(String text) {
    return Json.of(text.replace('\'', '"'));
  }

  private void startWithJob(String name, String document) {
    scenario.journal.plant(
        new StoredJob(name, 1, scenario.now(), "ops", null, json(document)),
        JobClock.first(name, scenario.now()));
    scenario.restart(0);
  }

  private void startWith(String subject, String document) {
    scenario.journal.plant(
        new Revision(subject, 1, scenario.now(), "ops", "", null, json(document)),
        new LatestRevision(subject, 1));
    scenario.restart(0);
  }

  private <T> T order(LoopStateMachine.Command<JobMachine, T> order) {
    List<Supplier<T>> results = new ArrayList<>();
    scenario.loop.command(JobMachine.class, order, results::add);
    scenario.settle();
    return results.get(0).get();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'cron':'* * * * * *','zone':'Mars/Olympus'," + PLAN + "}",
        "{'every':'1s','overlap':'queue'," + PLAN + "}",
        "{'every':'1s','priority':1," + PLAN + "}",
        "{'every':'1s','plan':{'branches':[{'name':'a:b','resource':'r'}]}}"
      })
  void aJobWaitsAndSaysWhyUntilItIsSavedAgainWhileOthersRun(String document) {
    startWithJob("other", SOUND_JOB);
    startWithJob("j", document);
    scenario.serve(ResourceKind.ACTION, "r");
    scenario.pass(1500);
    assertThat(scenario.only().call.xid()).startsWith("job:other:");
    assertThat(scenario.loop.vitals().invalid()).containsExactly("job j");
    JobViews.Job job = order((jobs, now) -> jobs.show("j", Principal.ANYONE));
    assertThat(job.holdUp()).startsWith("the job no longer validates: ").contains("field \"");
    assertThat(job.definition().sameValueAs(json(document))).isTrue();

    JobDefinition mended = JobDefinition.read("j", new DocumentCodec(), json(SOUND_JOB));
    order((jobs, now) -> jobs.save(mended, 1L, false, Principal.ANYONE, "ops", now));
    scenario.pass(1000);
    assertThat(scenario.only().call.xid()).startsWith("job:j:");
    assertThat(scenario.loop.vitals().invalid()).isEmpty();
  }

  @Test
  void aJobWhoseTasksCannotBeReadIsOnlyForTokensOfEveryResource() {
    startWithJob(
        "j", "{'priority': 1, 'plan': {'branches': [{'urls': {'action': 'http://h/?k=secret'}}]}}");
    Principal narrow = new Principal("n", Map.of(Principal.Role.OPERATOR, List.of("r")));
    Principal viewer = new Principal("v", Map.of(Principal.Role.VIEWER, Principal.EVERYTHING));
    assertThat(this.<List<JobViews.Job>>order((jobs, now) -> jobs.list(narrow))).isEmpty();
    assertThatThrownBy(() -> order((jobs, now) -> jobs.delete("j", narrow, "n", now)))
        .hasMessageContaining("is no operator");
    assertThat(order((jobs, now) -> jobs.show("j", viewer)).toString()).doesNotContain("secret");
    assertThatThrownBy(() -> order((jobs, now) -> jobs.startRun("j", null, Principal.ANYONE, now)))
        .hasMessageContaining("no longer validates");
    order((jobs, now) -> jobs.delete("j", Principal.ANYONE, "ops", now));
    assertThat(scenario.loop.invalid()).isEmpty();
  }

  @Test
  void theRulesThatStillValidateStayInForce() {
    startWith(
        RulesMachine.SUBJECT,
        """
        {'limits': [{'resource': 's', 'concurrent': 1}, {'resource': 't', 'concurrent': 0}],
         'resources': {'t': {'balance': 'nearest'}, 'u': {'calls': {'fallback': 7}}},
         'instances': [{'application': 'app', 'region': 'eu'}, {'instance': 'i2', 'state': 'blocked'}],
         'alerts': {'off': ['unknown']},
         'quotas': []}\
        """);
    assertThat(scenario.loop.vitals().invalid())
        .containsExactly(
            "rules limits[1]",
            "rules resources.t",
            "rules instances[0]",
            "rules alerts",
            "rules quotas");
    assertThat(scenario.loop.invalid().get("rules limits[1]"))
        .contains("\"limits[1].concurrent\" must be between");

    scenario.serve(ResourceKind.SERVICE, "s");
    scenario.serve(ResourceKind.SERVICE, "t");
    scenario.call("s");
    assertThat(scenario.call("s").refusal().code()).isEqualTo(ErrorCode.LIMITED);
    assertThat(scenario.call("t").refusal().detail()).contains("blocked");
    assertThat(scenario.call("u").as(Response.Called.class).result()).isEqualTo(Json.of("7"));

    assertThat(scenario.rules("{}").version()).isEqualTo(2);
    assertThat(scenario.loop.invalid()).isEmpty();
  }

  @Test
  void rulesThatAreWrongOnlyTogetherAreAllLeftOut() {
    startWith(RulesMachine.SUBJECT, "{'limits': [{'concurrent': 1}, {'concurrent': 2}]}");
    assertThat(scenario.loop.invalid()).containsOnlyKeys("rules");
  }

  @Test
  void aConfigurationIsServedWhateverTheLimitsAreNow() {
    String key = "k".repeat(5000);
    startWith("config/shop", "{'values': {'" + key + "': 'v'}}");
    assertThat(scenario.ask(new Request.AwaitConfig("shop", -1, 0)).response)
        .isEqualTo(new Response.Config(1, Map.of(key, "v")));
  }
}
