package io.entente.system.operation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.protocol.RetryPolicy;
import io.entente.rigs.ApiTestClient;
import io.entente.rigs.CommandRun;
import io.entente.rigs.CoordinatorRig;
import io.entente.rigs.RawHttp;
import io.entente.rigs.StockResource;
import io.entente.sdk.Entente;
import io.entente.sdk.Outcome;
import io.entente.testkit.TestCoordinator;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Repairs, backups and restores, through the command and the HTTP API. */
class OperatorTest extends CoordinatorRig {
  @TempDir Path folder;

  private void park(String... xids) {
    serveStock();
    stock.failIn("confirm", "disk on fire");
    Entente hasty = own(client("hasty").phaseTwoWait(Duration.ofMillis(1)).connect());
    for (String xid : xids) {
      StockResource.order(hasty, xid)
          .retry(RetryPolicy.never())
          .label("batch", xid.substring(0, 1))
          .run();
    }
    eventually().until(() -> stuck().size() == xids.length);
  }

  private List<String> stuck() {
    return entente("tx", "list", "--stuck", "--json").json().findValuesAsText("xid");
  }

  private HttpResponse<String> post(String path, String body) {
    return RawHttp.send(
        HttpRequest.newBuilder(coordinator.httpAddress().resolve("/v1/" + path))
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(body)));
  }

  @Test
  void aResolvedBranchEndsItsTransactionWithWhoAndWhyInTheHistory() {
    park("x");
    assertThat(entente("tx", "show", "x").ok()).contains("CONFIRMING (parked)", "disk on fire");
    assertThat(entente("tx", "rollback", "x").error(1)).contains("nothing can change it");
    assertThat(entente("tx", "resolve", "x", "a").error(2)).contains("--note");
    assertThat(
            entente("tx", "resolve", "x", "a", "--note", "ticket 12", "--by", "night shift").ok())
        .contains("resolves a as done");
    assertThat(entente("tx", "show", "x").ok())
        .contains("COMMITTED", "operator-resolve", "by night shift at 127.0.0.1: ticket 12")
        .contains("CONFIRMED (resolved by hand)")
        .containsPattern("confirmed +a +by hand");
    assertThat(
            new ApiTestClient(coordinator.httpAddress())
                .get("/v1/transactions/x/calls")
                .json(200)
                .findValuesAsText("resolved"))
        .containsExactly("false", "true");
    assertThat(stock.effects()).containsExactly("x/a try");
  }

  @Test
  void anActByFilterTouchesOnlyWhatMatchesAndADryRunNothing() {
    park("a1", "a2", "b1");
    stock.mend();
    assertThat(entente("tx", "retry").error(2)).contains("either an xid or conditions");
    assertThat(entente("tx", "retry", "--stuck", "--dry-run").ok())
        .contains("b1  (dry run) calls a now", "matched: 3");
    assertThat(entente("tx", "rollback", "--stuck").error(1)).contains("refused for 3 of 3");
    assertThat(stuck()).hasSize(3);
    entente("tx", "retry", "--stuck", "--label", "batch=a").ok();
    eventually()
        .untilAsserted(
            () ->
                assertThat(stock.effects())
                    .filteredOn(effect -> effect.endsWith("confirm"))
                    .containsExactlyInAnyOrder("a1/a confirm", "a2/a confirm"));
    assertThat(stuck()).containsExactly("b1");
  }

  @Test
  void theRoutesAnswerWithTheTransactionOrTheCause() {
    park("x");
    String resolve = "transactions/x/branches/a/resolve";
    assertThat(post("transactions/y/retry", "").statusCode()).isEqualTo(404);
    assertThat(post("transactions/x/rollback", "").statusCode()).isEqualTo(409);
    assertThat(post(resolve, "{\"notes\": \"n\"}").body())
        .contains("400", "unknown field \\\"notes");
    assertThat(post(resolve, "{\"note\": \"n\", \"outcome\": \"maybe\"}").body())
        .contains("400", "outcome");
    assertThat(post(resolve, "{\"note\": \"n\", \"seal\": \"s\"}").body())
        .contains("400", "only keep and restore");
    assertThat(post("transactions/x/branches/a/park", "").body()).contains("\"unanswered\":false");
    assertThat(post(resolve, "{\"note\": \"n\", \"outcome\": \"Done\"}").body())
        .contains("\"status\":\"COMMITTED\"");
    assertThat(post(resolve, "{\"note\": \"n\"}").statusCode()).isEqualTo(409);
  }

  @Test
  void aRestoredBackupHoldsWhatWasUndecidedAndEndsItAsTheParticipantsSawIt() {
    Entente warehouse = serveStock();
    StockResource.commit(caller, "old");
    StockResource.Gate gate = stock.block("try");
    CompletableFuture<Outcome> outcome = StockResource.order(caller, "x").runAsync();
    gate.awaitReached();
    String backup = folder.resolve("backup").toString();
    String data = folder.resolve("data").toString();
    assertThat(entente("backup", backup).ok()).contains("2 transactions, 1 of them open");
    gate.open();
    outcome.join();
    warehouse.close();

    assertThat(entente("backup", backup).error(1)).contains("holds other files");
    assertThatThrownBy(() -> TestCoordinator.start(Map.of("data", backup)))
        .hasMessageContaining("restore");
    assertThat(entente("restore", data, "--data", data).error(1)).contains("not a backup");
    assertThat(entente("restore", backup, "--data", data).ok()).contains("held for an operator: x");
    assertThat(entente("restore", backup, "--data", data).error(1)).contains("holds other files");
    try (TestCoordinator restored = TestCoordinator.start(Map.of("data", data))) {
      Entente client = stock.servedBy(restored.connect("warehouse"));
      assertThat(client.outcome("old").orElseThrow()).hasToString("old committed");
      assertThat(StockResource.order(client, "x").run().toString())
          .contains("not known yet", "restored from a backup");
      entente("tx", "retry", "x", "--server", restored.httpAddress().toString()).ok();
      StockResource.commit(client, "x");
      assertThat(stock.effects())
          .containsExactly("old/a try", "old/a confirm", "x/a try", "x/a confirm");
    }
    entente("log", "verify", "--data", data).ok();
  }

  @Test
  void anActByConditionsTakesAHeldTransactionOnlyIfItAsksForThose() {
    String plan = "{'xid': '%s', 'mode': 'tcc', 'open': true, 'timeout': '1h'}";
    new ApiTestClient(coordinator.httpAddress()).post("/v1/transactions", plan, "held").json(202);
    String backup = folder.resolve("backup").toString();
    String data = folder.resolve("data").toString();
    entente("backup", backup).ok();
    entente("restore", backup, "--data", data).ok();
    TestCoordinator restored = own(TestCoordinator.start(Map.of("data", data)));
    ApiTestClient api = new ApiTestClient(restored.httpAddress());
    api.post("/v1/transactions", plan, "new").json(202);

    for (String act : List.of("retry", "rollback", "commit")) {
      assertThat(
              api.post("/v1/acts/" + act + "?stuck=true", "{}").at(200, "/transactions/0/effect"))
          .contains("came from a backup undecided");
    }
    assertThat(api.get("/v1/transactions?held=true").json(200).findValuesAsText("xid"))
        .containsExactly("held");
    assertThat(api.post("/v1/acts/rollback?open=true", "{}").json(200).findValuesAsText("refused"))
        .containsExactly("false", "true");
    assertThat(api.get("/v1/transactions/new").at(200, "/status")).isEqualTo("ROLLED_BACK");

    CommandRun.run(
            Map.of("ENTENTE_SERVER", restored.httpAddress().toString()), "tx", "commit", "--held")
        .ok();
    assertThat(api.get("/v1/transactions/held").at(200, "/status")).isEqualTo("COMMITTED");
  }

  @Test
  void aDamagedBackupIsRefusedAndLeavesNoDataDirectory() throws IOException {
    serveStock();
    StockResource.commit(caller, "x");
    Path backup = folder.resolve("backup");
    entente("backup", backup.toString()).ok();
    try (Stream<Path> files = Files.list(backup.resolve("journal"))) {
      for (Path file : files.filter(file -> file.toString().matches(".*\\.(sst|log)")).toList()) {
        byte[] bytes = Files.readAllBytes(file);
        if (bytes.length > 20) {
          bytes[20] ^= 1;
        }
        Files.write(file, bytes);
      }
    }
    entente("restore", backup.toString(), "--data", folder.resolve("data").toString()).error(1);
    assertThat(folder.resolve("data")).isEmptyDirectory();
  }

  @Test
  void aRetryByFilterTakesWhatAnOperatorHasParkedOnlyIfItIsToldTo() {
    park("x");
    stock.mend();
    entente("tx", "park", "x", "a").ok();
    assertThat(entente("tx", "retry", "--stuck").ok())
        .contains("leaves a, which an operator has parked");
    assertThat(entente("tx", "retry", "--stuck", "--parked-too").ok()).contains("calls a now");
  }
}
