package io.entente.system.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.entente.rigs.ApiTestClient;
import io.entente.rigs.StockResource;
import io.entente.sdk.Resource;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** The pages that change the rules and applications' configuration. */
class ConsoleRulesTest extends ConsoleRig {
  private static final String MARKUP = "<img src=x onerror=alert(1)>";
  private static final String NUMBERS = "[0.10,12345678901234567890,1e400]";
  private static final String FALLBACK =
      "'resources': {'prices.quote': {'calls': {'fallback': " + NUMBERS + "}}}";

  private void limitTo(int perSecond) {
    api.put("/v1/rules", "{'limits': [{'perSecond': %d}], 'by': 'script'}", perSecond).json(200);
  }

  private JsonNode rules() {
    return api.get("/v1/rules").json(200);
  }

  private static JsonNode json(String text) {
    return ApiTestClient.parse(text.replace('\'', '"'));
  }

  private void write(String rules) {
    browser.find("#rules-text").sendKeys(Keys.chord(Keys.CONTROL, "a"), rules.replace('\'', '"'));
  }

  private String written() {
    return browser.find("#rules-text").getDomProperty("value").replace('"', '\'');
  }

  private void review(String... shown) {
    browser.click("#editor", "Review");
    browser.see("dialog", shown);
  }

  private void confirm(String act, String outcome) {
    browser.click("dialog", act);
    browser.see("#outcome", outcome);
  }

  @Test
  void aWrongEditIsNamedAndKeptAndARightOneIsReviewedAndApplied() {
    requestsMayFail = true;
    open("/rules");
    browser.see("#in-force", "No rules", "Edit");
    browser.tabTo("Edit");
    browser.press(Keys.ENTER);
    assertThat(browser.focused()).isEqualTo("The rules, as JSON");
    for (String[] wrong :
        new String[][] {
          {"{'limits': /", "This is not JSON"},
          {"[]", "The rules are one JSON object"},
          {"{'dryRun': false}", "Remove the field \"dryRun\""},
          {"{'alerts': {}, 'alerts': {}}", "Duplicate field 'alerts'"},
          {"{'limits': [{'burst': 5}]}", "Field \"limits[0]\" needs perSecond"}
        }) {
      write(wrong[0]);
      browser.click("#editor", "Review");
      browser.see("#edit-problem", wrong[1]);
      assertThat(written()).isEqualTo(wrong[0]);
    }

    write("{'limits': [{'label': 'user', 'perSecond': 5}]}");
    browser.tabTo("Review…");
    browser.press(Keys.ENTER);
    browser.see("dialog", "makes version 1, with 1 change", "limits[0] + {\"label\": \"user\"");
    assertThat(rules().get("version").asInt()).isZero();
    browser.press(MARKUP, Keys.TAB, "on-call", Keys.ENTER);
    browser.see("#outcome", "Version 1 is in force");
    browser.seeOnly("#limits tbody tr", "each value of label user 5 – – –");
    browser.see("#versions", "Version 1", "by on-call", MARKUP);
    browser.seeOnly("main img, #editor");
  }

  @Test
  void everySectionIsShownAndOpeningAndSavingChangesNoNumber() {
    api.put(
            "/v1/rules",
            """
            {'limits': [{'token': 'shop', 'label': 'who', 'value': '%s', 'concurrent': 9}], %s,
             'instances': [{'application': 'accounts', 'state': 'draining', 'weight': 3}],
             'alerts': {'off': ['high-cpu'], 'oldAfter': '30m'}}
            """,
            MARKUP,
            FALLBACK)
        .json(200);
    open("/rules");
    browser.see("#limits", "token shop with label who=" + MARKUP + " – – 9 –");
    browser.see("#resources", "prices.quote calls fallback " + NUMBERS.replace(",", ", "));
    browser.see("#instances", "accounts any any 3 Draining");
    browser.see("#alerts", "off high-cpu", "oldAfter 30m");

    browser.click("#in-force", "Edit");
    review("no difference from version 1");
    confirm("Apply", "Version 1 is in force");
    assertThat(api.get("/v1/rules").body()).contains(NUMBERS);
  }

  @Test
  void anEditOutlastsAnotherEditAndAReloadAndIsNotAppliedOverItUnasked() {
    requestsMayFail = true;
    String mine = "{'alerts': {'cpu': 0.5}}";
    limitTo(1);
    open("/rules");
    browser.click("#in-force", "Edit");
    write(mine);
    limitTo(2);
    browser.see("#overtaken", "Version 2 came into force", "by script", "+ {\"perSecond\": 2}");
    assertThat(written()).isEqualTo(mine);
    assertThat(browser.focused()).isEqualTo("The rules, as JSON");
    browser.driver.navigate().refresh();
    browser.see("#overtaken", "by script");
    browser.click("#editor", "Review");
    browser.see("#edit-problem", "Version 1 is no longer the latest", "Your edit is kept");

    browser.click("#editor", "Continue from version 2");
    review("makes version 3", "− {\"perSecond\": 2}");
    limitTo(3);
    browser.click("dialog", "Apply");
    browser.see("dialog", "Refused: Version 2 is no longer the latest");
    browser.press(Keys.ESCAPE);
    browser.see("#outcome, #overtaken", "Refused", "+ {\"perSecond\": 3}");
    browser.click("#editor", "Continue from version 3");
    assertThat(written()).isEqualTo(mine);
    review("makes version 4");
    confirm("Apply", "Version 4 is in force");
    assertThat(rules()).isEqualTo(json("{'version': 4, 'alerts': {'cpu': 0.5}}"));
  }

  @Test
  void theHistoryPagesBackToAnyVersionAndAStaleRollbackIsRefused() {
    requestsMayFail = true;
    for (int version = 1; version <= 12; version++) {
      limitTo(version);
    }
    open("/rules");
    browser.see("#versions", "10 of 12 versions");
    browser.click("#versions", "Show older");
    browser.click("[data-version='1']", "Roll back");
    browser.see("dialog", "to version 1?", "− {\"perSecond\": 12} + {\"perSecond\": 1}");
    limitTo(13);
    browser.click("dialog", "Roll back");
    browser.see("dialog", "Refused: Version 12 is no longer the latest");
    browser.click("dialog", "Cancel");
    browser.see("#outcome", "Refused");
    browser.see("#limits", "all work 13");

    browser.see("[data-version='13']", "In force");
    browser.click("[data-version='1']", "Roll back");
    confirm("Roll back", "Version 14 is in force");
    browser.see("[data-version='14']", "Rollback to 1", "In force");
    browser.see("#limits", "all work 1");
    assertThat(browser.texts("#versions h3")).hasSize(15).doesNotHaveDuplicates();
    browser.click("[data-version='0']", "Roll back");
    confirm("Roll back", "Version 15 is in force");
    browser.see("#in-force", "No rules");
  }

  @Test
  void aConfigurationIsCreatedWithAnyKeysAndRolledBack() {
    open("/config");
    browser.see("main", "No application has a configuration");
    browser.find("#application").sendKeys("a shop", Keys.ENTER);
    assertThat(browser.find("#application").getDomProperty("validationMessage")).contains("A-Z");
    browser.find("#application").sendKeys(Keys.chord(Keys.CONTROL, "a"), "shop:eu", Keys.ENTER);
    browser.find("#key-0").sendKeys("__proto__", Keys.TAB, "a/b", Keys.ENTER, MARKUP);
    browser.click("#editor", "Add a key");
    browser.press("__proto__", Keys.TAB, "0.10");
    browser.click("#editor", "Review");
    browser.see("#edit-problem", "The key \"__proto__\" is there twice");
    browser.find("#key-1").sendKeys(Keys.chord(Keys.CONTROL, "a"), "constructor");
    review("makes version 1, with 2 changes", "__proto__ + a/b " + MARKUP);
    confirm("Apply", "Version 1 is in force");
    browser.seeOnly("#in-force tbody tr", "__proto__ a/b " + MARKUP, "constructor 0.10");
    assertThat(api.get("/v1/config/shop:eu").json(200).get("values"))
        .isEqualTo(json("{'__proto__': 'a/b\\n" + MARKUP + "', 'constructor': '0.10'}"));

    browser.click("[data-version='0']", "Roll back");
    confirm("Roll back", "Version 2 is in force");
    browser.see("#in-force", "No keys");
    browser.click("nav", "Configuration");
    browser.seeOnly("#applications tbody tr", "shop:eu Version 2");
  }

  @Test
  void anOvertakenEditOfAConfigurationKeepsBothSidesChanges() {
    String route = "/v1/config/shop";
    api.put(route, "{'values': {'dos': 'a\\r\\nb', 'drop': '1', 'gone': '1', 'theirs': '1'}}")
        .json(200);
    open("/config/shop");
    browser.click("#in-force", "Edit");
    browser.find("[aria-label='Value of dos']").sendKeys(Keys.ENTER, "cd");
    browser.find("[aria-label='Remove drop']").click();
    api.put(route, "{'values': {'dos': 'x', 'drop': '1', '__proto__': '2', 'theirs': '2'}}")
        .json(200);
    browser.click("nav", "Configuration");
    browser.click("#applications", "shop");
    browser.see("#overtaken", "theirs − 1 + 2");
    browser.click("#editor", "Continue from version 2");
    review("makes version 3, with 2 changes");
    confirm("Apply", "Version 3 is in force");
    assertThat(api.get(route).json(200).get("values"))
        .isEqualTo(json("{'dos': 'a\\r\\nb\\r\\ncd', '__proto__': '2', 'theirs': '2'}"));
  }

  @Test
  void anInstanceIsDrainedBlockedAndResumedAndTheOtherRulesStay() {
    String weight = "{'application': 'warehouse', 'instance': 'w1', 'weight': 3}";
    api.put("/v1/rules", "{%s, 'instances': [%s]}", FALLBACK, weight).json(200);
    stock.servedBy(own(client("warehouse").instance("w1").version("v2").connect()));
    StockResource.commit(caller, "x");
    open("/transactions/x");
    browser.see("#branch-detail", "Version v2");
    open("/participants");
    browser.see(".instance", "warehouse/w1 version v2 Active 2 calls, 0 failed", "weight 3");

    act("Drain", "Draining");
    browser.seeOnly(".instance button", "Block…", "Resume…");
    act("Block", "Blocked");
    browser.see("tbody", "0 of 1 active");
    act("Resume", "Active");
    assertThat(rules().get("instances")).isEqualTo(json("[" + weight + "]"));
    assertThat(api.get("/v1/rules").body()).contains(NUMBERS);

    api.put("/v1/rules", "{'instances': [{'application': 'warehouse', 'state': 'blocked'}]}")
        .json(200);
    browser.driver.navigate().refresh();
    act("Resume", "Active");
    assertThat(rules().get("instances")).hasSize(2);
  }

  private void act(String act, String state) {
    browser.click(".instance", act);
    confirm(act, "of the rules is in force");
    browser.seeOnly(".instance .badge", state);
  }

  @Test
  void aServiceThatIsCutOffSaysSo() {
    String breaker = "{'window': 1, 'minimum': 1, 'cutOffFor': '1h'}";
    api.put("/v1/rules", "{'resources': {'*': {'breaker': %s}}}", breaker).json(200);
    own(client("prices").connect())
        .serveCalls(
            Resource.of("prices.quote", String.class, Long.class),
            item -> {
              throw new IllegalStateException("no price list");
            });
    api.post("/v1/calls/prices.quote", "{'input': 'a'}").json(502);
    open("/participants");
    browser.see("tbody", "prices.quote service 1 instance Cut off 0 0 0%", "1 call, 1 failed");
  }
}
