package io.entente.system.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.entente.coordinator.internal.api.cli.Terminal;
import io.entente.coordinator.internal.server.launch.Main;
import io.entente.rigs.ApiTestClient;
import io.entente.rigs.CoordinatorRig;
import io.entente.rigs.StockResource;
import io.entente.sdk.Outcome;
import io.entente.sdk.Resource;
import io.entente.testkit.TestCoordinator;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CommandTest extends CoordinatorRig {
  @Override
  public Map<String, String> settings() {
    return Map.of("stuck-after", "100ms");
  }

  private List<String> list(String... conditions) {
    return entente(
            Stream.concat(Stream.of("tx", "list", "--json"), Stream.of(conditions))
                .toArray(String[]::new))
        .json()
        .findValuesAsText("xid");
  }

  @Test
  void aStuckTransactionIsListedAndShowsItsAttemptsErrorAndNextAttempt() {
    serveStock();
    StockResource.order(caller, "fine").label("channel", "a=b&c").run();
    caller.tcc("refused").branch("a", StockResource.RESERVE, StockResource.TOO_MANY).run();
    stock.failIn("confirm", "the shelf is locked");
    CompletableFuture<Outcome> stuck = StockResource.order(caller, "stuck").runAsync();
    eventually()
        .untilAsserted(
            () ->
                assertThat(entente("tx", "show", "stuck").ok())
                    .contains(
                        "COMMITTING (stuck)",
                        "Branch a  stock.reserve  CONFIRMING",
                        "next attempt",
                        "Timeline",
                        "Confirm, attempt 1:")
                    .containsPattern("attempts +[2-9]")
                    .containsPattern("last error .*the shelf is locked"));
    assertThat(list()).containsExactly("stuck", "refused", "fine");
    assertThat(list("--stuck")).containsExactly("stuck");
    assertThat(entente("tx", "list").ok())
        .containsPattern("stuck +COMMITTING.* branch \"a\": .*the shelf is locked")
        .containsPattern("refused +ROLLED_BACK.* rejected");
    entente("tx", "park", "stuck", "a").ok();
    assertThat(entente("tx", "list", "--stuck").ok()).contains("branch \"a\" is parked: ");
    entente("tx", "retry", "stuck").ok();
    assertThat(list("--status", "Rolled_Back")).containsExactly("refused");
    assertThat(list("--label", "channel=a=b&c")).containsExactly("fine");
    assertThat(list("--resource", "other")).isEmpty();
    assertThat(list("--since", "1h", "--limit", "2")).containsExactly("stuck", "refused");
    assertThat(list("--since", "2999-01-01T00:00:00Z")).isEmpty();
    stock.mend();
    assertThat(stuck.join()).hasToString("stuck committed");
    assertThat(list("--stuck")).isEmpty();
  }

  @Test
  void usersTextCannotSteerTheTerminal() {
    serveStock();
    String hostile = "\033[2J\u009b\nforged";
    caller
        .tcc("x")
        .label("note", hostile)
        .branch("a", StockResource.RESERVE, new StockResource.Item(hostile, 1000))
        .run();
    for (String command :
        List.of(
            "tx list",
            "tx show x",
            "tx show x --json",
            "tx watch x",
            "log dump",
            "log dump --json")) {
      assertThat(entente(command.split(" ")).ok())
          .contains("forged")
          .doesNotContain("\033", "\u009b", "\nforged");
    }
    assertThat(entente("tx", "show", "x", "--json").json().at("/labels/note").asText())
        .isEqualTo(hostile);
  }

  @Test
  void watchPrintsChangesAsTheyComeAndOutlastsARestart() throws InterruptedException {
    serveStock();
    StockResource.order(caller, "before").run();
    StringWriter out = new StringWriter();
    Terminal terminal = new Terminal(new PrintWriter(out), new PrintWriter(out), false);
    Thread watch =
        new Thread(
            () ->
                Main.run(
                    new String[] {"tx", "watch", "--server", coordinator.httpAddress().toString()},
                    Map.of(),
                    terminal));
    watch.start();
    eventually().until(() -> out.toString().contains("before  COMMITTED"));
    caller.inTransaction(
        "after",
        tx -> {
          tx.call("a", StockResource.RESERVE, StockResource.BOOK);
          eventually().until(() -> out.toString().contains("after  ACTIVE"));
          coordinator.stop();
          eventually().until(() -> out.toString().contains("lost the coordinator"));
          coordinator.restart();
          return null;
        });
    eventually().until(() -> out.toString().contains("after  COMMITTED"));
    watch.interrupt();
    watch.join();
    assertThat(out.toString()).containsOnlyOnce("before").containsOnlyOnce("after  ACTIVE");
  }

  @Test
  void participantsShowsWhoServesAndWhatWaits() {
    serveStock();
    Resource<Void, Void> absent = Resource.of("absent", Void.class, Void.class);
    own(client("hasty").closeTimeout(Duration.ofMillis(1)).connect())
        .tcc("x")
        .branch("a", absent, null)
        .runAsync();
    eventually()
        .untilAsserted(
            () ->
                assertThat(entente("participants").ok())
                    .containsPattern("absent +1 +none")
                    .containsPattern(
                        "stock.reserve +0 +warehouse/\\w+ +- +active +127.0.0.1:\\d+"));
  }

  @Test
  void aResourceWithNoBarrierShowsNoStore() {
    serveStock();
    caller.serveCalls(Resource.of("echo", String.class, String.class), text -> text);
    JsonNode resources = entente("participants", "--json").json().get("resources");
    assertThat(resources.findValuesAsText("resource")).containsExactly("echo", "stock.reserve");
    assertThat(resources.findValues("store")).map(JsonNode::isNull).containsExactly(true, false);
  }

  @Test
  void aLimitAboveAPageTakesSeveral() {
    ApiTestClient api = new ApiTestClient(coordinator.httpAddress());
    for (int i = 1; i <= 103; i++) {
      api.put("/v1/config/shop", "{'values': {'n': '%d'}}", i).json(200);
    }
    JsonNode history = entente("config", "history", "shop", "--limit", "102", "--json").json();
    assertThat(history.findValuesAsText("version")).hasSize(102).startsWith("103").endsWith("2");
    assertThat(entente("config", "history", "shop", "--limit", "0").error(2)).contains("--limit");
  }

  @Test
  void aMistakeGetsOneLineAndTheRightExitCode(@TempDir Path empty) {
    assertThat(entente("tx", "show", "nope").error(1))
        .isEqualTo(
            "entente: no transaction has the xid \"nope\": it has not begun, or it finished"
                + " longer ago than the retention");
    assertThat(entente("tx", "list", "--status", "done").error(2))
        .contains("\"done\" is not one of");
    assertThat(entente("tx", "list", "--stuk").error(2))
        .contains("--stuk", "entente tx list --help");
    assertThat(entente("tx", "lst").error(2)).contains("did you mean list");
    assertThat(entente("tx", "list", "--server", "ftp://127.0.0.1").error(2))
        .contains("is not a URL");
    assertThat(entente("tx", "list", "--server", coordinator.address()).error(1))
        .contains("cannot reach a coordinator");
    assertThat(entente("log", "verify", "--data", empty.toString()).error(1))
        .contains("is not a data directory");
    assertThat(empty).isEmptyDirectory();
    coordinator.stop();
    assertThat(entente("participants").error(1))
        .contains("cannot reach a coordinator at " + coordinator.httpAddress());
  }

  @Test
  void ofSeveralServersTheFirstThatCanBeReachedIsAsked() {
    try (TestCoordinator stopped = TestCoordinator.start()) {
      stopped.stop();
      String both = stopped.httpAddress() + ", " + coordinator.httpAddress();
      entente("sequence", "create", "invoice", "--kind", "gapless", "--server", both).ok();
      assertThat(entente("sequence", "list", "--server", both).ok()).contains("invoice");
      coordinator.stop();
      assertThat(entente("sequence", "list", "--server", both).error(1))
          .contains(stopped.httpAddress() + " or " + coordinator.httpAddress());
    }
  }
}
