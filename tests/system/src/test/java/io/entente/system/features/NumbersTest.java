package io.entente.system.features;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.rigs.ApiTestClient;
import io.entente.rigs.CoordinatorRig;
import io.entente.rigs.StockResource;
import io.entente.rigs.TestParticipant;
import io.entente.sdk.Barrier;
import io.entente.sdk.EntenteException;
import io.entente.sdk.Outcome;
import io.entente.sdk.Resource;
import io.entente.sdk.Sequence;
import io.entente.sdk.Snowflake;
import io.entente.testkit.TestCoordinator;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Sequences as users reach them. */
class NumbersTest extends CoordinatorRig {
  private static final Resource<String, Long> PRINT =
      Resource.of("print", String.class, Long.class);

  private final ApiTestClient api = new ApiTestClient(coordinator.httpAddress());

  @Test
  void aCommitHandsItsNumberToHandlersAndCallersAndARollbackUsesNone() {
    Sequence invoices = caller.sequences().gapless("invoice", 1000);
    serveStock().serve(PRINT, (branch, none) -> branch.number("invoice"), Barrier.none());
    caller
        .tcc("no")
        .branch("a", StockResource.RESERVE, StockResource.TOO_MANY)
        .number("invoice")
        .run();
    Outcome.Committed first =
        (Outcome.Committed)
            StockResource.order(caller, "first")
                .afterCommit("print", PRINT, "")
                .number(invoices.name())
                .run();
    assertThat(
            List.of(first.number("invoice"), first.result("print", PRINT), invoices.next("by key")))
        .containsExactly(1000L, 1000L, 1001L);
    assertThatThrownBy(StockResource.order(caller, "first").afterCommit("print", PRINT, "")::run)
        .hasMessageContaining("the numbers differ");
    coordinator.restart();
    caller.open("open").number("invoice").run(tx -> null);
    assertThat(((Outcome.Committed) caller.outcome("open").orElseThrow()).number("invoice"))
        .isEqualTo(1002);
    TestParticipant participant = own(new TestParticipant());
    assertThat(
            new ApiTestClient(coordinator.httpAddress())
                .post(
                    "/v1/transactions?wait=1m",
                    "{'xid': 'h', 'mode': 'tcc', 'numbers': ['invoice'], 'branches': [{%s}]}",
                    participant.tcc("a"))
                .at(200, "/numbers/invoice"))
        .isEqualTo("1003");
    assertThat(participant.last("/a/confirm").json().at("/numbers/invoice").asLong())
        .isEqualTo(1003);
    assertThat(entente("sequence", "next", "invoice", "--key", "by key").ok().strip())
        .isEqualTo("1001");
  }

  @Test
  void theSdkHttpAndTheCommandDrawFromOneSequence() {
    assertThat(entente("sequence", "create", "ticket", "--kind", "Increasing", "--start", "5").ok())
        .contains("increasing");
    Sequence tickets = caller.sequences().named("ticket");
    assertThat(List.of(tickets.next(), tickets.nextRange(10), tickets.nextAsync().join()))
        .containsExactly(5L, 6L, 16L);
    assertThat(api.post("/v1/sequences/ticket/next", "").at(200, "/value")).isEqualTo("17");
    assertThat(entente("sequence", "list", "--json").json().at("/sequences/0/next").asLong())
        .isEqualTo(18);
    assertThat(entente("sequence", "create", "ticket", "--kind", "gapless").error(1))
        .contains("neither its kind nor its start can change");
    assertThatThrownBy(caller.sequences().named("nope")::next)
        .isInstanceOf(EntenteException.class)
        .hasMessageContaining("no sequence is named \"nope\"");
  }

  @Test
  void clientsLeaseDifferentWorkersAndNeedNoCoordinatorForAnId() {
    Snowflake one = caller.sequences().snowflake();
    coordinator.restart();
    Snowflake other = own(client("other").connect()).sequences().snowflake();
    coordinator.stop();
    assertThat(List.of(one.next() >> 12 & 1023, other.next() >> 12 & 1023))
        .doesNotHaveDuplicates()
        .allMatch(worker -> worker >= 512);
  }

  @Test
  void aRestoredSequenceIsHeldAndSoIsWhatWouldDrawFromIt(@TempDir Path folder) {
    Sequence invoices = caller.sequences().gapless("invoice", 1);
    invoices.next("before");
    TestParticipant participant = own(new TestParticipant());
    participant.stop();
    api.post(
            "/v1/transactions?wait=0",
            "{'xid': 'x', 'mode': 'tcc', 'numbers': ['invoice'], 'branches': [{%s}]}",
            participant.tcc("a"))
        .json(202);
    entente("backup", folder.resolve("backup").toString()).ok();
    invoices.next("after");
    long lastId = caller.sequences().snowflake().next();
    coordinator.stop();
    participant.start();
    entente(
            "restore",
            folder.resolve("backup").toString(),
            "--data",
            folder.resolve("data").toString())
        .ok();
    TestCoordinator restored =
        own(TestCoordinator.start(Map.of("data", folder.resolve("data").toString())));
    ApiTestClient again = new ApiTestClient(restored.httpAddress());
    assertThat(again.post("/v1/sequences/invoice/next", "{'key': 'before'}").at(200, "/value"))
        .isEqualTo("1");
    assertThat(again.post("/v1/sequences/invoice/next", "{'key': 'new'}").detail(409))
        .contains("is held");
    assertThat(again.post("/v1/transactions/x/retry", "").detail(409)).contains("is held");
    again.post("/v1/sequences/invoice/release", "{'next': 1}").json(409);
    entente(
            "sequence",
            "release",
            "invoice",
            "--next",
            "3",
            "--server",
            restored.httpAddress().toString())
        .ok();
    again.post("/v1/transactions/x/retry", "").json(200);
    assertThat(again.get("/v1/transactions/x?wait=1m").at(200, "/numbers/invoice")).isEqualTo("3");
    assertThat(Snowflake.timeOf(restored.connect("shop").sequences().snowflake().next()))
        .isAfter(Snowflake.timeOf(lastId).plus(Duration.ofMinutes(20)));
    assertThat(again.get("/v1/log/verify").json(200).get("problems")).isEmpty();
  }
}
