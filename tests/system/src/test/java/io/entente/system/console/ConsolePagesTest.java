package io.entente.system.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.entente.protocol.internal.message.LogLine;
import io.entente.rigs.InProcessCluster;
import io.entente.rigs.RawHttp;
import io.entente.rigs.StockResource;
import io.entente.rigs.TestParticipant;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** What the pages show, and how they behave while it changes. */
class ConsolePagesTest extends ConsoleRig {
  private static final String XIDS = "#results tbody td:first-child";

  private String oneBranch(String name, String labels) {
    return "'mode': 'tcc', 'labels': {%s}, 'branches': [{%s}]"
        .formatted(labels, participant.tcc(name));
  }

  private static LogLine line(LogLine.Level level, String xid, String message, String error) {
    return new LogLine(
        System.currentTimeMillis(), level, xid, "pay", "shop.Payments", message, error);
  }

  private void visit(String page, String... shown) {
    browser.click("nav", page);
    browser.see("main", shown);
  }

  @Test
  void everyPageSaysWhatWouldFillItAndThenShowsThat() {
    open("/nowhere");
    browser.see("main", "This address names no page");
    visit("Overview", "Stuck 0", "No transactions yet");
    visit("Transactions", "No transaction matches");
    visit("Participants", "No participant has connected");
    visit("Locks", "No row is locked");
    visit("Sequences", "No sequences");
    visit("Cluster", "This is a single node", "Leader");
    visit("Log lines", "No line matches", "appender");

    serveStock();
    StockResource.commit(caller, "order-1");
    jam("mail-1", "'mode': 'message', 'branches': [{'name': 'mail', 'resource': 'mail.send'}]");
    visit(
        "Participants",
        "mail.send No instance 1 1 –",
        "stock.reserve tcc barrier store",
        "1 instance 0 0 0% warehouse/",
        "at 127.0.0.1");
    visit("Overview", "Stuck 1", "order-1 Committed tcc", "mail-1 Committing Stuck message");
    Browser.eventually()
        .until(() -> browser.find(".line[data-tone=busy]").getDomAttribute("d").startsWith("M"));
    browser.click("#stuck", "mail-1");
    browser.see("#cause", "Action of mail keeps failing", "no instance serves \"mail.send\"");
    browser.click("#cause", "mail.send");
    browser.seeOnly("tbody td:first-child", "mail.send");
  }

  @Test
  void aSearchIsItsAddressAndBackReturnsToIt() {
    participant.on("/no/try", new TestParticipant.Reply(409, "sold out"));
    finish("web-1", oneBranch("a", "'channel': 'web & co', 'tier': 'gold'"));
    finish("web-2", oneBranch("no", "'channel': 'web & co'"));
    finish("app-1", oneBranch("a", "'channel': 'app'"));
    open("/transactions");
    browser.seeOnly(XIDS, "app-1", "web-2", "web-1");

    browser.find("#label-0").sendKeys("channel=web & co", Keys.ENTER);
    browser.seeOnly(XIDS, "web-2", "web-1");
    assertThat(browser.focused()).isEqualTo("Label");
    browser.find("#status [value=ROLLED_BACK]").click();
    browser.click("form.filters", "Search");
    browser.seeOnly(XIDS, "web-2");
    String shared = browser.fragment();
    assertThat(shared).isEqualTo("/transactions?status=ROLLED_BACK&label=channel%3Dweb+%26+co");
    browser.driver.navigate().back();
    browser.seeOnly(XIDS, "web-2", "web-1");
    assertThat(browser.find("#status").getDomProperty("value")).isEmpty();

    browser.driver.get("about:blank");
    open(shared);
    browser.see("#results", "web-2", "sold out", "1 transaction, and no more");
    open("/transactions?status=&label=tier=gold&since=1h&resource=" + participant.url(""));
    browser.seeOnly(XIDS, "web-1");
    open("/transactions?until=1h");
    browser.see("#results", "No transaction matches");
    requestsMayFail = true;
    open("/transactions?since=yesterday");
    browser.see("#results", "\"yesterday\" is neither a duration");
  }

  @Test
  void aSearchGoesOnThroughEmptyPagesAndGivesMoreWhenAsked() {
    finish("needle", oneBranch("a", "'kind': 'rare'"));
    for (int i = 0; i < 55; i++) {
      api.post("/v1/transactions", "{'xid': 'hay-%d', 'mode': 'tcc', 'open': true}", i).json(202);
    }
    open("/transactions");
    browser.see("#results", "50 transactions so far, looking back to");
    browser.click("#results", "More");
    browser.see("#results", "needle", "56 transactions, and no more");
    assertThat(browser.texts(XIDS)).hasSize(56).doesNotHaveDuplicates();

    // Filling a real scan budget would take 15,000 of them, so the first page is made an empty one,
    // and the second is held until it is let go.
    browser.script(
        """
        const real = fetch;
        const gate = new Promise(open => window.letGo = open);
        window.fetch = (url, options) => !url.includes('label=') ? real(url, options)
            : url.includes('after=') ? gate.then(() => real(url, options))
            : Promise.resolve(Response.json({transactions: [], next: arguments[0]}));
        """,
        at("hay-0", "/began"));
    open("/transactions?label=kind=rare");
    browser.see("#results", "Searching… 0 transactions so far, looking back to");
    browser.click("#results", "Stop");
    browser.script("letGo()");
    browser.click("#results", "More");
    browser.seeOnly(XIDS, "needle");
  }

  @Test
  void logLinesAreFoundByTheirFieldsAndShownWithTheirTransaction() {
    finish("x", oneBranch("pay", ""));
    log(
        "payments",
        line(LogLine.Level.ERROR, "x", "card declined", "Declined: 51\n\tat Cards.pay"));
    log("shop", line(LogLine.Level.INFO, "y", "order taken", null));
    eventually().until(() -> api.get("/v1/lines").json(200).get("lines").size() == 2);

    open("/lines?level=warn");
    browser.see("#results", "payments x pay card declined", "1 line, and no more");
    open("/lines?application=shop");
    browser.see("#results", "order taken", "1 line, and no more");
    browser.click("form.filters", "Clear");
    browser.click("#results", "x");
    browser.see("#logs", "card declined", "Declined: 51");
    assertThat(browser.texts("#logs tbody tr")).hasSize(1);
    browser.find("#logs summary").click();
    browser.see("#logs pre", "at Cards.pay");
  }

  @Test
  void usersTextStaysTextAndTheirNumbersStayExact() {
    String markup = "<img src=x onerror=alert(1)><b>bold</b>";
    String numbers = "[9223372036854775807,0.1000000000000000055511151231257827,1.10,1e400]";
    api.send(
            "PUT",
            "/v1/sequences/invoice",
            "{\"kind\": \"gapless\", \"start\": 9007199254740993}".getBytes(UTF_8))
        .json(200);
    participant.on("/pay/try", TestParticipant.Reply.json("9007199254740993"));
    participant.on("/pay/confirm", new TestParticipant.Reply(500, markup));
    jam(
        "x",
        "'mode': 'tcc', 'numbers': ['invoice'], 'labels': {'who': '%s\\u202egpj'}, 'branches': [{%s, 'input': ['%1$s\\u202e\\u0007', %s]}]"
            .formatted(markup, participant.tcc("pay"), numbers));
    log("shop", line(LogLine.Level.WARN, "x", markup + "\u001b[31m\u2066", markup));

    open("/transactions/x");
    browser.see("#summary", "who=" + markup + "‹U+202E›gpj", "invoice 9007199254740993");
    browser.see("#cause", markup);
    browser.see("#history", markup);
    browser.see("#logs", markup + "‹U+001B›[31m‹U+2066›");
    browser.seeOnly(
        ".payloads pre",
        "[ \"%s\\u202e\\u0007\", [ 9223372036854775807, 0.1000000000000000055511151231257827, 1.10, 1e400 ] ]"
            .formatted(markup),
        "9007199254740993");
    assertThat(browser.texts("main img, main b")).isEmpty();
    browser.click("#summary", "who=");
    browser.seeOnly(XIDS, "x");
    visit("Sequences", "invoice 9007199254740994 9007199254740993");
  }

  @Test
  void theBrowserRefusesMarkupAndInlineScriptsOnThePage() {
    open("/locks");
    browser.see("main", "No row is locked");
    assertThat(
            browser.script(
                "try { document.body.innerHTML = '<b>x</b>' } catch (e) { return e.name }"))
        .isEqualTo("TypeError");
    assertThat(browser.complaints()).singleElement().asString().contains("TrustedHTML");
    assertThat(
            browser.script("return fetch('.').then(r => r.headers.get('content-security-policy'))"))
        .asString()
        .contains("default-src 'none'", "script-src 'self';", "frame-ancestors 'none'");
  }

  @Test
  void onlyTheConsolesOwnFilesAreServed() {
    open("/locks");
    browser.see("main", "No row is locked");
    assertThat(RawHttp.get(server, "/console/ui/graph/graph.css").statusCode()).isEqualTo(200);
    for (String path :
        List.of("ui", "ui/absent.js", "api/documents.d.ts", "ui/../main.js", "ui/..%2Fmain.js")) {
      assertThat(RawHttp.get(server, "/console/" + path).statusCode()).as(path).isEqualTo(404);
    }
  }

  @Test
  void aPollLeavesFocusSelectionScrollAndOpenDetailsAlone() {
    jamConfirm("x", "the ledger is closed");
    open("/transactions/x");
    browser.see("#calls", "Failing");
    browser.see("#logs", "No log lines");
    browser.find("#branch-detail summary").click();
    browser.script(
        "getSelection().selectAllChildren(document.querySelector('#cause pre')); scrollTo(0, 60)");
    String state =
        """
        return [document.activeElement.innerText, String(getSelection()), scrollY,
                document.querySelector('details').open]
        """;
    List<Object> before = List.copyOf((List<?>) browser.script(state));
    assertThat(before).contains("URLs", 60L, true);

    api.post("/v1/transactions/x/retry", "").json(200);
    browser.see("#cause", "Attempts 2");
    assertThat(browser.script(state)).isEqualTo(before);
  }

  @Test
  void amongAThousandBranchesTheFailingOneComesFirst() {
    participant.on("/b700/confirm", new TestParticipant.Reply(500, "only this one"));
    jam(
        "wide",
        IntStream.range(0, 1000)
            .mapToObj(i -> "{" + participant.tcc("b" + i) + "}")
            .collect(joining(", ", "'mode': 'tcc', 'timeout': '1h', 'branches': [", "]")));
    eventually().until(() -> participant.paths().contains("/b700/confirm"));
    open("/transactions/wide");
    browser.see("#cause", "Confirm of b700 keeps failing");
    browser.see("#calls", "b700 Confirm", "20 of 2,000");
    browser.see(".tally", "Confirmed: 999");
    browser.click("#branches", "Confirming, failing: 1");
    browser.seeOnly(".node", "b700 Confirming, failing");
    browser.click("#branches", "Confirming, failing: 1");
    browser.find("#branch").sendKeys("b999");
    browser.click(".grid", "b999");
    browser.see("#branch-detail h3", "b999 Confirmed");
  }

  @Test
  void whileTheServerIsGoneItsDataIsMarkedStale() {
    requestsMayFail = true;
    finish("x", oneBranch("a", ""));
    open("/");
    browser.see("#latest", "x Committed");
    coordinator.stop();
    browser.see(".outage", "The coordinator does not answer", "stale");
    browser.see("#latest [data-stale]", "x Committed");
    visit("Locks", "The coordinator does not answer");
    coordinator.restart();
    browser.see("main", "No row is locked");
    browser.seeOnly(".outage", "");
  }

  @Test
  void aNodeWithNoLeaderStillShowsItsCluster(@TempDir Path folder) {
    requestsMayFail = true;
    InProcessCluster nodes = own(new InProcessCluster(folder, "127.0.0.1")).start("a");
    server = nodes.http("a");
    open("/cluster");
    browser.see("main", "This node knows no leader", "a serves this page", "b Not known");
  }

  @Test
  void theThemeFollowsTheSystemUntilItIsToggled() {
    String background = "return getComputedStyle(document.documentElement).backgroundColor";
    open("/locks");
    browser.see("main", "No row is locked");
    Object light = browser.script(background);
    browser.prefer("dark");
    assertThat(browser.script(background)).isNotEqualTo(light);
    browser.find("[aria-label='Light theme']").click();
    browser.driver.navigate().refresh();
    browser.find("[aria-label='Dark theme']");
    assertThat(browser.script(background)).isEqualTo(light);
  }
}
