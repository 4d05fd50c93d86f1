package io.entente.system.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.entente.rigs.ApiTestClient;
import io.entente.rigs.CommandRun;
import io.entente.rigs.TestParticipant;
import io.entente.sdk.EntenteBuilder;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** Signing in, and what each role is shown. */
class ConsoleAccessTest extends ConsoleRig {
  @TempDir static Path folder;
  private static String everything;

  @BeforeAll
  static void createTheTokenFile() {
    everything = token("create", "setup", "--role", "caller,participant,operator");
  }

  private static String token(String... arguments) {
    String[] all = ("token " + String.join(" ", arguments)).split(" ");
    return CommandRun.run(Map.of("ENTENTE_TOKENS", folder.resolve("tokens.json").toString()), all)
        .ok()
        .strip();
  }

  @Override
  public Map<String, String> settings() {
    Map<String, String> settings = new HashMap<>(super.settings());
    settings.put("tokens", folder.resolve("tokens.json").toString());
    return settings;
  }

  @Override
  public EntenteBuilder client(String application) {
    return super.client(application).token(everything);
  }

  @BeforeEach
  void jamOne() {
    requestsMayFail = true;
    api = new ApiTestClient(server, everything);
    jamConfirm("x", "the ledger is closed");
  }

  private void signIn(String token) {
    browser.find("#token").clear();
    browser.find("#token").sendKeys(token, Keys.ENTER);
  }

  @Test
  void anOperatorSignsInToTheAddressThatWasOpenedAndSignsOut() {
    String token = token("create", "ops", "--role", "operator");
    open("/transactions/x");
    signIn("wrong");
    browser.see("main", "does not take this token");
    signIn(token);
    browser.see("header.top", "ops operator");
    browser.click("#cause", "Park");
    browser.click("dialog", "Park");
    browser.see("#history", "by console with token ops");

    browser.driver.navigate().refresh();
    browser.see("#cause", "is parked");
    assertThat(browser.requests()).noneMatch(url -> url.contains(token));
    assertThat(browser.script("return JSON.stringify(localStorage) + document.cookie + location"))
        .asString()
        .doesNotContain(token);

    browser.click("header.top", "Sign out");
    browser.seeOnly("h1", "Sign in");
    assertThat(browser.script("return sessionStorage.length")).isEqualTo(0L);
  }

  @Test
  void aRevokedTokenLeadsToSignInAndThenBackToTheSameAddress() {
    open("/transactions/x?branch=stock");
    signIn(token("create", "old", "--role", "operator"));
    browser.click("#cause", "Retry");
    browser.see("dialog", "This calls pay now.");
    token("revoke", "old");
    browser.see("main", "Sign in", "may have been revoked");
    browser.seeOnly("dialog");
    signIn(token("create", "new", "--role", "viewer"));
    browser.see("#branch-detail h3", "stock");
  }

  @Test
  void aViewerGetsNoActsAndIsToldWhy() {
    open("/transactions/x");
    signIn(token("create", "support", "--role", "viewer"));
    browser.see("#cause", "the ledger is closed", "takes a token with the operator role");
    assertThat(browser.texts("main button:not(.node)")).isEmpty();
    open("/transactions?stuck=true");
    browser.see("#results", "Committing Stuck");
    assertThat(browser.texts("#results button")).isEmpty();
  }

  @Test
  void rulesAndConfigurationAreChangedOnlyByTheirOperators() {
    serveStock();
    api.put("/v1/rules", "{'limits': [{'perSecond': 5}]}").json(200);
    api.put("/v1/config/shop", "{'values': {'fee': '1'}}").json(200);
    api.put("/v1/config/bank", "{'values': {'fee': '2'}}").json(200);
    open("/rules");
    signIn(token("create", "shopkeeper", "--role", "viewer", "--role", "operator=shop.*"));
    browser.see("body", "shopkeeper operator", "all work 5", "Version 0");
    browser.seeOnly("main button");
    open("/participants");
    browser.see(".instance", "warehouse");
    browser.seeOnly("main button");
    open("/config/bank");
    browser.see("main", "fee 2", "Version 0");
    browser.seeOnly("main button");
    open("/config/shop");
    browser.seeOnly("main button", "Edit", "Roll back…");

    browser.click("#in-force", "Edit");
    browser.press("s");
    browser.click("header.top", "Sign out");
    assertThat(browser.script("return sessionStorage.length")).isEqualTo(0L);
    open("/config");
    signIn(token("create", "clerk", "--role", "viewer=shop.*"));
    browser.see("header.top", "clerk viewer");
    browser.seeOnly("#applications tbody tr", "shop Version 1");
    browser.seeOnly("main button");
    open("/rules");
    browser.see("main", "Not allowed", "is no viewer of every resource");
  }

  @Test
  void aJobsControlsShowOnlyToTokensThatMayUseThem() {
    participant.on("/t", new TestParticipant.Reply(500, "closed"));
    api.put(
            "/v1/jobs/j",
            "{'plan': {'retry': {'kind': 'never'}, 'branches': [{'name': 't', 'urls': {'action':"
                + " '%s'}}]}}",
            participant.url("/t"))
        .json(200);
    api.post("/v1/jobs/j/runs?wait=0", "{'dueAt': '2020-01-01T00:00:00Z'}").json(202);
    String controls = "main button:not(.node)";
    open("/jobs");
    signIn(token("create", "onlooker", "--role", "viewer"));
    browser.see("body", "onlooker viewer", "By hand");
    browser.seeOnly(controls);
    open("/jobs/j");
    browser.see("#runs", "job:j:");
    browser.seeOnly(controls);
    open("/jobs/j/edit");
    browser.see("main", "Not allowed");
    open("/jobs/j/runs/2020-01-01T00:00:00Z");
    browser.see("#cause", "t has failed");
    browser.seeOnly(controls);

    browser.click("header.top", "Sign out");
    signIn(token("create", "night-shift", "--role", "operator=" + participant.url("/*")));
    browser.seeOnly(controls, "Rerun…");
    open("/jobs/j");
    browser.seeOnly(controls, "Start…", "Pause…", "Delete…");
  }

  @Test
  void whatANarrowTokenMayNotSeeTakesOnlyItsOwnPanel() {
    open("/locks");
    signIn(token("create", "team", "--role", "viewer=" + participant.url("/*")));
    browser.see("main", "Locks", "Not allowed", "is no viewer of every resource");
    open("/lines");
    browser.see("main", "Search", "Not allowed");
    open("/");
    browser.see("#latest", "x Committing");
    assertThat(browser.texts(".outage")).containsExactly("");
  }
}
