package io.entente.system.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.entente.rigs.StockResource;
import io.entente.rigs.TestParticipant;
import io.entente.sdk.EntenteBuilder;
import io.entente.testkit.TestCoordinator;
import io.entente.undo.UndoDatabaseKind;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.openqa.selenium.Keys;

/** From an alert to the cause, and each act that mends one. */
class ConsoleRepairTest extends ConsoleRig {
  @Override
  public EntenteBuilder client(String application) {
    return super.client(application).phaseTwoWait(Duration.ofMillis(200));
  }

  private void confirm(String act, String note) {
    browser.find("#note").sendKeys(note);
    browser.seeOnly("#outcome");
    browser.click("dialog", act);
    browser.see("#outcome", "Accepted");
  }

  @Test
  void theStuckAlertLeadsToTheErrorAndARetryMendsIt() {
    jamConfirm("order-7", "the ledger is closed");
    open("/");
    browser.see("#figures", "Stuck 1", "Open 1");
    browser.click("#alerts", "1 transaction is stuck");
    browser.click("#results", "order-7");

    browser.see(
        "#cause",
        "Confirm of pay keeps failing",
        "the ledger is closed",
        "Attempts 1 Next attempt in ");
    browser.seeOnly(".node", "stock Confirmed", "pay Confirming, failing");
    browser.see("#branch-detail", "pay", "the ledger is closed");
    browser.see("#calls", "pay Try", "pay Confirm", "Failing");
    browser.see("#summary", api.get("/v1/transactions/order-7/calls").at(200, "/traceId"));

    participant.on("/pay/confirm", new TestParticipant.Reply(200, "ok"));
    browser.click("#cause", "Retry");
    browser.see("dialog", "This calls pay now.");
    assertThat(api.get("/v1/transactions/order-7").body()).doesNotContain("operator-retry");
    browser.find("#by").sendKeys("on call");
    confirm("Retry", "reopened the ledger");

    browser.see("#summary", "Committed");
    browser.see("#history", "Operator retry by on call at 127.0.0.1: reopened the ledger");
    assertThat(browser.texts("#cause")).isEmpty();
  }

  @Test
  void theKeyboardAloneFindsAndMendsIt() {
    jamConfirm("order-7", "the ledger is closed");
    participant.on("/pay/confirm", new TestParticipant.Reply(200, "ok"));
    open("/");
    browser.see("#alerts", "order-7");
    browser.tabTo("order-7");
    browser.press(Keys.ENTER);
    browser.see("#cause", "the ledger is closed", "Retry");

    browser.tabTo("Retry…");
    browser.press(Keys.ENTER);
    browser.see("dialog", "This calls pay now.");
    browser.press("not yet", Keys.ESCAPE);
    browser.seeOnly("dialog");
    assertThat(browser.focused()).isEqualTo("Retry…");
    browser.press(Keys.ENTER);
    browser.see("dialog", "This calls pay now.");
    browser.press("by keyboard", Keys.ENTER);
    browser.see("#summary", "Committed");
    assertThat(api.get("/v1/transactions/order-7").body())
        .contains("by keyboard")
        .doesNotContain("not yet");

    browser.see("#branches", "pay Confirmed");
    browser.tabTo("pay Confirmed");
    browser.press(Keys.ARROW_UP);
    browser.see("#branch-detail h3", "stock");
    assertThat(browser.fragment()).isEqualTo("/transactions/order-7?branch=stock");
    browser.press("/", "order-8", Keys.ENTER);
    requestsMayFail = true;
    browser.see("main", "order-8", "No transaction has this xid");
  }

  @Test
  void parkingWarnsOfACallInDoubtAndResolvingNeedsANote() {
    StockResource.Gate gate = stock.block("confirm");
    serveStock();
    own(gate::open);
    StockResource.order(caller, "x").runAsync();
    gate.awaitReached();
    open("/transactions/x");

    browser.click("#cause", "Park");
    browser.see("dialog", "This parks a.", "has had no answer");
    confirm("Park", "");
    browser.see("#outcome", "has had no answer");
    browser.see("#cause", "Confirm of a is parked");

    browser.click("#cause", "Resolve");
    browser.see("dialog", "This resolves a as done.");
    browser.click("dialog", "Resolve");
    assertThat(browser.focused()).isEqualTo("Note for the history");
    confirm("Resolve", "shipped by hand");
    browser.see("#summary", "Committed");
    browser.see("#history", "Operator park a", "Operator resolve a", "shipped by hand");
    browser.see("main", "Confirmed by hand");
  }

  @Test
  void aParkedPivotIsResolvedOnlyWithAnOutcome() {
    participant.on("/charge/do", new TestParticipant.Reply(500, "the gateway timed out"));
    jam(
        "trip",
        "'mode': 'saga', 'branches': [{%s}, {'name': 'charge', 'pivot': true, 'retry': {'kind': 'never'}, 'urls': {'action': '%s'}}]"
            .formatted(participant.step("hotel"), participant.url("/charge/do")));
    open("/transactions/trip");
    browser.see("#cause", "Action of charge is parked", "the gateway timed out", "Retry");
    assertThat(browser.texts("#cause button")).containsExactly("Retry…", "Park…", "Resolve…");

    browser.click("#cause", "Resolve");
    assertThat(browser.find("dialog [type=submit]").isEnabled()).isFalse();
    browser.click("dialog", "Rejected");
    browser.see("dialog", "This resolves charge as rejected.");
    confirm("Resolve", "no charge at the bank");
    browser.see("#cause", "It rolled back because charge was rejected", "no charge at the bank");
    browser.see("#branches", "hotel Compensated");
  }

  @Test
  void anActThatWouldBeRefusedSaysWhyAndCannotBeConfirmed() {
    requestsMayFail = true;
    api.post("/v1/transactions", "{'xid': 'x', 'mode': 'tcc', 'open': true, 'timeout': '1h'}")
        .json(202);
    api.post("/v1/transactions/x/branches", "{%s, 'runBy': 'caller'}", participant.tcc("a"))
        .json(200);
    api.post("/v1/transactions/x/branches/a/park", "").json(200);
    open("/transactions/x?branch=b");
    browser.see("#branches", "It has no branch b.");
    browser.see("#cause", "Do not do its work by hand", "Rolls back if undecided in ");
    browser.click("#cause", "Resolve");
    browser.see("dialog h2", "Resolve Try of a in x?");
    browser.click("dialog", "Done");
    browser.see("dialog", "Refused", "could be neither confirmed nor undone");
    assertThat(browser.find("dialog [type=submit]").isEnabled()).isFalse();
    browser.click("dialog", "Cancel");

    browser.click("#cause", "Roll back");
    confirm("Roll back", "its caller is gone");
    browser.see("#cause", "It rolled back", "its caller is gone");
  }

  @Test
  void anActWhoseAnswerIsLostIsSentOnceAndCalledNotKnown() {
    jamConfirm("x", "the ledger is closed");
    api.post("/v1/transactions/x/branches/pay/park", "").json(200);
    open("/transactions/x");
    browser.click("#cause", "Resolve");
    browser.see("dialog", "This resolves pay as done.");
    browser.script(
        """
        const real = fetch;
        const gate = new Promise(open => window.letGo = open);
        window.sent = 0;
        window.fetch = (url, options) => !options.body ? real(url, options)
            : (sent++, real(url, options).then(() => gate).then(() => Promise.reject()));
        """);
    browser.find("#note").sendKeys("paid by hand", Keys.ENTER, Keys.ENTER);
    browser.see("dialog", "Sending…");
    browser.script("document.querySelector('dialog').close(); letGo()");
    browser.see("#outcome", "Not known", "may have taken effect");
    browser.see("#summary", "Committed");
    assertThat(browser.script("return sent")).isEqualTo(1L);
  }

  private void parkAtAChangedRow() throws SQLException {
    open(UndoDatabaseKind.H2, STOCK, ITEMS);
    Running running = start("x", "UPDATE stock SET n = 11 WHERE id = 1").await();
    run(plain, "UPDATE stock SET n = 99 WHERE id = 1");
    running.rollBack();
    eventually().until(() -> at("x", "/branches/0/parked").equals("true"));
  }

  @Test
  void restoreIsRefusedForRowsThatTheOperatorHasNotSeen() throws SQLException {
    requestsMayFail = true;
    parkAtAChangedRow();
    open("/transactions/x");
    browser.click("#cause", "Restore");
    browser.see("dialog", "Overwrites 1 row", "This undoes");
    String shown = at("x", "/branches/0/conflict/seal");
    run(plain, "UPDATE stock SET n = 500 WHERE id = 1");
    api.post("/v1/transactions/x/retry", "").json(200);
    eventually().until(() -> !at("x", "/branches/0/conflict/seal").equals(shown));

    browser.find("#note").sendKeys("99 was a mistake", Keys.ENTER);
    browser.see("dialog", "Refused", "no longer those that were shown");
    browser.click("dialog", "Cancel");
    browser.see("#cause", "N 10 11 500");
    assertThat(api.get("/v1/transactions/x").body()).doesNotContain("operator-restore");
  }

  @ParameterizedTest
  @CsvSource({"Keep, 99", "Restore, 10"})
  void anUndoConflictShowsAllThreeValuesAndIsRuledOn(String act, String left) throws SQLException {
    parkAtAChangedRow();
    open("/locks");
    browser.see("tbody", "STOCK(1)", "Rolling back");
    browser.click("tbody", "x");
    browser.see("#cause", "found rows in its way", "changed from outside", "N 10 11 99");
    browser.click("#cause", act);
    confirm(act, "counted the shelf");
    eventually().until(() -> at("x", "/status").equals("ROLLED_BACK"));
    assertThat(query("SELECT n FROM stock WHERE id = 1")).containsExactly(left);
  }

  @Test
  void aTransactionFromABackupCanBeCommitted(@TempDir Path folder) {
    String backup = folder.resolve("backup").toString();
    String data = folder.resolve("data").toString();
    api.post("/v1/transactions", "{'xid': 'x', 'mode': 'tcc', 'open': true, 'timeout': '1h'}")
        .json(202);
    api.post("/v1/transactions/x/branches?wait=1m", "{%s}", participant.tcc("a")).json(200);
    entente("sequence", "create", "invoice", "--kind", "gapless").ok();
    entente("backup", backup).ok();
    entente("restore", backup, "--data", data).ok();
    server = own(TestCoordinator.start(Map.of("data", data))).httpAddress();

    open("/sequences");
    browser.see("main", "invoice 1 1 gapless Held", "entente sequence release");
    open("/transactions?stuck=true");
    browser.click("#results", "Retry all");
    browser.see(
        "dialog", "This retries 0 transactions", "refused for 1 more", "came from a backup");
    browser.click("dialog", "Cancel");
    open("/transactions/x");
    browser.see("#cause", "It came from a backup undecided", "barrier rows first");
    browser.seeOnly("#cause button", "Commit…", "Roll back…");
    browser.click("#cause", "Commit");
    confirm("Commit", "the barrier shows a Confirm");
    browser.see("#summary", "Committed");
  }

  @Test
  void allThatASearchFindsStuckAreRetriedAtOnceAndNoOthers() {
    jamConfirm("order-1", "down");
    jamConfirm("order-2", "down");
    jam("elsewhere", "'mode': 'message', 'branches': [{'name': 'mail', 'resource': 'mail.send'}]");
    participant.on("/pay/confirm", new TestParticipant.Reply(200, "ok"));

    open("/transactions?stuck=true&resource=" + participant.url(""));
    browser.click("#results", "Retry all");
    browser.see(
        "dialog", "stuck=true and resource=" + participant.url(""), "This retries 2 transactions.");
    confirm("Retry all", "payments are back");
    eventually().until(() -> at("order-1", "/status").equals("COMMITTED"));
    eventually().until(() -> at("order-2", "/status").equals("COMMITTED"));
    assertThat(api.get("/v1/transactions/elsewhere").body()).doesNotContain("operator-retry");
  }
}
