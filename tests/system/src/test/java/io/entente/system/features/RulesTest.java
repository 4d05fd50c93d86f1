package io.entente.system.features;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.protocol.ErrorCode;
import io.entente.rigs.ApiTestClient;
import io.entente.rigs.CoordinatorRig;
import io.entente.rigs.StockResource;
import io.entente.rigs.TestParticipant;
import io.entente.sdk.Entente;
import io.entente.sdk.EntenteException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

public class RulesTest extends CoordinatorRig {
  public static final String EVERY_KIND =
      """
      {'limits': [
         {'token': 't', 'resource': 'a*', 'label': 'k', 'value': '007', 'perSecond': 0.5, 'burst': 2, 'concurrent': 3, 'maxWait': '1s'}],
       'resources': {'*': {
         'balance': 'weighted',
         'calls': {'retries': 1, 'hedgeAfter': '50ms', 'timeout': '2s', 'fallback': {'price': 0.10, 'on': 'no', 'text': 'é\\n: #'}},
         'retry': {'kind': 'fixed', 'initial': '1s'},
         'breaker': {'failureRate': 0.5, 'slowRate': 0.9, 'slowAfter': '2s', 'window': 50, 'minimum': 10, 'cutOffFor': '5s', 'probes': 2},
         'isolation': {},
         'canary': {'version': '1.10', 'percent': 5, 'labels': {'beta': 'true'}, 'stickyBy': 'user'}}},
       'instances': [{'application': 'a', 'instance': 'i', 'version': 'v', 'state': 'draining', 'weight': 2}],
       'alerts': {'off': ['old'], 'oldAfter': '1h', 'rollbackRate': 0.5, 'cpu': 0.9, 'freeDisk': '1MiB', 'window': '1m', 'grace': '1m'}}\
      """;

  private final ApiTestClient api = new ApiTestClient(coordinator.httpAddress());
  @TempDir Path folder;

  private String file(String text) throws IOException {
    return Files.writeString(folder.resolve("rules.yaml"), text).toString();
  }

  @Test
  void aLimitRefusesOverHttpAndInTheSdkUntilItIsRolledBack() {
    serveStock();
    assertThat(
            api.put(
                    "/v1/rules",
                    "{'limits': [{'label': 'channel', 'value': 'mobile', 'perSecond': 0.001}]}")
                .at(200, "/version"))
        .isEqualTo("1");
    StockResource.order(caller, "first").label("channel", "mobile").run();
    assertThatThrownBy(() -> StockResource.order(caller, "second").label("channel", "mobile").run())
        .isInstanceOfSatisfying(
            EntenteException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.LIMITED));
    assertThatThrownBy(
            () ->
                caller
                    .open("third")
                    .label("channel", "mobile")
                    .run(tx -> tx.call("a", StockResource.RESERVE, StockResource.BOOK)))
        .hasMessageContaining("channel=\"mobile\" to 0.001 a second");
    String plan = "{'xid': 'h', 'mode': 'tcc', 'open': true, 'labels': {'channel': 'mobile'}}";
    ApiTestClient.Answer refused = api.post("/v1/transactions", plan);
    assertThat(refused.at(429, "/type")).endsWith(":limited");
    assertThat(refused.response().headers().firstValue("Retry-After")).contains("1");
    assertThat(api.get("/v1/transactions").json(200).get("transactions")).hasSize(1);

    assertThat(api.post("/v1/rules/rollback", "{'version': 0}").at(200, "/version")).isEqualTo("2");
    api.post("/v1/transactions", plan).json(202);
  }

  @Test
  void aWrongOrStaleEditIsRefusedAndTheRulesStay() {
    api.put("/v1/rules", "{'version': 0, 'limits': [{'concurrent': 5}]}").json(200);
    String before = api.get("/v1/rules").body();
    assertThat(
            api.put("/v1/rules", "{'limits': [{'concurrent': 1}, {'token': 't', 'perSecond': -1}]}")
                .detail(400))
        .contains("limits[1].perSecond");
    assertThat(api.put("/v1/rules", "{'version': 0, 'limits': []}").detail(409))
        .contains("the latest is 1");
    assertThat(api.put("/v1/rules", "{'version': 0, 'dryRun': true}").detail(409))
        .contains("the latest is 1");
    assertThat(api.put("/v1/rules", "{'version': 'new'}").detail(400))
        .contains("\"version\" must be a whole number");
    assertThat(api.put("/v1/rules", "").detail(400)).contains("the body is empty");
    assertThat(api.put("/v1/rules", "[]").detail(400)).contains("one JSON object");
    api.put("/v1/rules", "{'resources': {'a': {'calls': {'fallback': '%s'}}}}", "x".repeat(300_000))
        .json(413);
    assertThat(api.post("/v1/rules/rollback", "{'version': 7}").detail(404))
        .contains("the latest is 1");
    api.post("/v1/rules/rollback", "{'version': 0, 'from': 0}").json(409);
    assertThat(api.put("/v1/rules", "{'dryRun': true}").at(200, "/changes/0/path"))
        .isEqualTo("limits[0]");
    assertThat(api.get("/v1/rules").body()).isEqualTo(before);
  }

  @Test
  void whatGetPrintsAppliesWithNoDifference() throws IOException {
    api.put("/v1/rules", EVERY_KIND).json(200);
    assertThat(entente("rules", "apply", file(entente("rules", "get").ok())).ok())
        .isEqualToIgnoringNewLines("Nothing differs. Version 1 is in force.");
    assertThat(api.get("/v1/rules").body()).contains("\"price\":0.10", "\"version\":\"1.10\"");
  }

  @Test
  void theHistoryShowsAuthorsDifferencesAndRollbacksAcrossARestart() throws IOException {
    String canary = "resources:\n  a:\n    canary: {version: 1.10, percent: %d}\n";
    entente("rules", "apply", file(canary.formatted(5)), "--by", "ops", "--note", "a \033[31mstart")
        .ok();
    String stale = entente("rules", "get").ok();
    assertThat(entente("rules", "apply", file(canary.formatted(50))).ok().lines())
        .containsExactly(
            "  - resources.a.canary.percent: 5",
            "  + resources.a.canary.percent: 50",
            "Version 2 is in force.");
    assertThat(entente("rules", "apply", file(stale)).error(1))
        .contains("the edit is of version 1, but the latest is 2");
    assertThat(entente("rules", "apply", file(canary.formatted(500))).error(2))
        .contains("resources.a.canary.percent");
    assertThat(entente("rules", "apply", file("")).error(1)).contains("for none, write {}");
    entente("rules", "rollback", "1").ok();
    coordinator.restart();

    assertThat(entente("rules", "get").ok())
        .isEqualTo(stale.replace("version: 1\n", "version: 3\n"));
    assertThat(entente("rules", "get", "2").ok()).contains("percent: 50");
    assertThat(entente("rules", "history").ok())
        .containsSubsequence(
            "version 3 (rollback to 1)",
            "version 2",
            "version 1",
            "ops at 127.0.0.1",
            "a \\u001b[31mstart",
            "+ resources.a:");
    assertThat(entente("rules", "history", "--limit", "1").ok())
        .contains("version 3", "raise --limit")
        .doesNotContain("version 2");
    String next = entente("rules", "history", "--limit", "1", "--json").json().get("next").asText();
    ApiTestClient.Answer rest =
        new ApiTestClient(coordinator.httpAddress()).get("/v1/rules/history?after=" + next);
    assertThat(rest.json(200).get("versions"))
        .map(each -> each.get("version").asInt())
        .containsExactly(2, 1);
  }

  @Test
  void anInstanceIsDrainedAndResumedByItsName() {
    stock.servedBy(own(client("warehouse").instance("one").version("1.0+7").connect()));
    stock.servedBy(own(client("warehouse").instance("two").connect()));
    entente("rules", "drain", "warehouse/two").ok();
    StockResource.commit(caller, "x");
    StockResource.commit(caller, "y");
    assertThat(entente("participants").ok())
        .containsPattern("warehouse/one +1.0\\+7 +active +\\S+ +0 +4 +0")
        .containsPattern("warehouse/two +- +draining +\\S+ +0 +0 +0");
    assertThat(api.get("/v1/transactions/x").at(200, "/branches/0/version")).isEqualTo("1.0+7");
    entente("rules", "block", "warehouse/two").ok();
    assertThat(api.get("/v1/rules").json(200).get("instances")).hasSize(1);
    entente("rules", "resume", "warehouse/two").ok();
    assertThat(entente("participants").ok()).doesNotContain("blocked", "draining");
    assertThat(api.get("/v1/rules").json(200).get("instances")).isEmpty();
    api.put("/v1/rules", "{'instances': [{'application': 'warehouse', 'state': 'blocked'}]}")
        .json(200);
    entente("rules", "resume", "warehouse/two").ok();
    assertThat(entente("participants").ok())
        .containsPattern("one .* blocked")
        .containsPattern("two .* active");
    assertThat(entente("rules", "drain", "two").error(2)).contains("APPLICATION/INSTANCE");
  }

  @Test
  void alertsFollowTheRulesWithNoRestart() {
    api.post("/v1/transactions", "{'xid': 'x', 'mode': 'tcc', 'open': true, 'timeout': '1h'}")
        .json(202);
    Supplier<List<String>> firing = () -> api.get("/v1/alerts").json(200).findValuesAsText("rule");
    api.put("/v1/rules", "{'alerts': {'oldAfter': '1ms'}}").json(200);
    eventually().until(() -> firing.get().contains("old"));
    api.put("/v1/rules", "{'alerts': {'oldAfter': '1ms', 'off': ['old']}}").json(200);
    eventually().until(() -> !firing.get().contains("old"));
  }

  @Test
  void aBreakerCutsOffAnHttpParticipant() {
    TestParticipant participant = own(new TestParticipant());
    participant.on("/a/try", new TestParticipant.Reply(404, "gone"));
    api.put(
            "/v1/rules",
            "{'resources': {'%s': {'breaker': {'window': 1, 'cutOffFor': '1h'}}}}",
            participant.url(""))
        .json(200);
    assertThat(api.run("tcc", participant.tcc("a")).get("status").asText())
        .isEqualTo("ROLLED_BACK");
    assertThat(
            api.post(
                    "/v1/transactions",
                    "{'xid': 'y', 'mode': 'tcc', 'branches': [{%s}]}",
                    participant.tcc("a"))
                .at(429, "/type"))
        .endsWith(":cut-off");
    assertThat(entente("participants").ok()).contains("(cut off)");
    assertThat(api.get("/metrics").body())
        .contains("entente_resource_cut_off{resource=\"" + participant.url("") + "\"} 1");
  }

  @Test
  void aDifferenceShowsEveryDigit() throws IOException {
    String rules = "resources: {a: {calls: {fallback: %s}}}";
    entente("rules", "apply", file(rules.formatted("12345678901234567.10"))).ok();
    assertThat(entente("rules", "apply", file(rules.formatted("12345678901234567.90"))).ok())
        .contains("fallback: 12345678901234567.10", "fallback: 12345678901234567.90");
    assertThat(
            api.put("/v1/rules", "{'resources': {'a': {'calls': {'fallback': 1e99999999999}}}}")
                .detail(400))
        .contains("out of range");
  }

  @Test
  void aBranchThatItsCallerRunsHasTheCallersVersion() {
    Entente own = stock.servedBy(own(client("warehouse").version("v7").connect()));
    own.inTransaction("x", tx -> tx.callLocal("a", StockResource.RESERVE, StockResource.BOOK));
    assertThat(api.get("/v1/transactions/x").at(200, "/branches/0/version")).isEqualTo("v7");
  }
}
