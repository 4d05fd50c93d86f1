package io.entente.micrometer;

import static io.entente.rigs.StockResource.BOOK;
import static io.entente.rigs.StockResource.RESERVE;
import static io.entente.rigs.StockResource.TOO_MANY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.jdbc.JdbcBarrier;
import io.entente.rigs.CoordinatorRig;
import io.entente.rigs.StockResource;
import io.entente.sdk.Barrier;
import io.entente.sdk.Entente;
import io.entente.sdk.EntenteException;
import io.entente.sdk.Outbox;
import io.entente.sdk.Outcome;
import io.entente.sdk.Resource;
import io.entente.sdk.RolledBackException;
import io.entente.sdk.Telemetry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SdkMetricsTest extends CoordinatorRig {
  private static final Resource<String, String> TELL =
      Resource.of("tell", String.class, String.class);

  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

  private Entente measured(Entente client) {
    client.addTelemetry(EntenteMetrics.of(registry));
    return client;
  }

  private long count(String name, String... tags) {
    return registry.find("entente.sdk." + name).tags(tags).timers().stream()
        .mapToLong(Timer::count)
        .sum();
  }

  private long transactions(String mode, String outcome) {
    return count("transactions", "mode", mode, "outcome", outcome);
  }

  private double gauge(String name, String... tags) {
    return registry.get("entente.sdk." + name).tags(tags).gauge().value();
  }

  @Test
  void aTransactionCountsOnceAsWhatItsCallerWasTold() {
    measured(caller);
    Entente warehouse = measured(serveStock());
    StockResource.order(caller, "yes").run();
    caller.tcc("no").branch("a", RESERVE, TOO_MANY).runAsync().join();
    assertThatThrownBy(caller.tcc("yes").branch("b", RESERVE, BOOK)::run)
        .isInstanceOf(EntenteException.class);
    caller.inTransaction("open", tx -> warehouse.join(tx.xid(), joined -> true));
    assertThatThrownBy(() -> caller.inTransaction("shut", tx -> tx.call("a", RESERVE, TOO_MANY)))
        .isInstanceOf(RolledBackException.class);
    coordinator.stop();
    Entente hasty = measured(own(client("hasty").patience(Duration.ofMillis(1)).connect()));
    assertThat(StockResource.order(hasty, "lost").run()).isInstanceOf(Outcome.Pending.class);

    assertThat(List.of("committed", "rolled_back", "refused", "unknown"))
        .allSatisfy(outcome -> assertThat(transactions("tcc", outcome)).isOne());
    assertThat(transactions("open", "committed")).isOne();
    assertThat(transactions("open", "rolled_back")).isOne();
    assertThat(count("transactions")).isEqualTo(6);
  }

  @Test
  void aMessageCountsHoweverItIsSent() throws Exception {
    measured(caller).serve(TELL, (branch, words) -> words, Barrier.none());
    Outbox outbox = caller.outbox("outbox", JdbcBarrier.of(stock.database));
    caller.message().to("a", TELL, "").send();
    caller.message().to("a", TELL, "").send(outbox, branch -> {});
    try (Connection local = stock.database.getConnection()) {
      local.setAutoCommit(false);
      Runnable ended = caller.message().to("a", TELL, "").enlist(outbox, local);
      local.rollback();
      ended.run();
    }
    assertThat(transactions("message", "committed")).isEqualTo(2);
    eventually().until(() -> transactions("message", "rolled_back") == 1);
  }

  @Test
  void eachAttemptCountsByItsPhaseAndOutcome() {
    stock.servedBy(measured(caller));
    stock.during =
        phase -> {
          if (phase.equals("confirm")) {
            stock.mend();
            throw new IllegalStateException("once");
          }
        };
    caller.inTransaction("x", tx -> tx.callLocal("a", RESERVE, BOOK));
    caller.tcc("y").branch("a", RESERVE, TOO_MANY).run();
    assertThat(registry.get("entente.sdk.calls").tag("resource", "stock.reserve").timers())
        .map(
            timer ->
                timer.getId().getTag("phase")
                    + " "
                    + timer.getId().getTag("outcome")
                    + " "
                    + timer.count())
        .containsExactlyInAnyOrder(
            "try done 1", "confirm failed 1", "confirm done 1", "try rejected 1", "cancel done 1");
  }

  @Test
  void gaugesShowWhatWaitsAndWhatRuns() {
    measured(caller);
    measured(stock.servedBy(own(client("warehouse").concurrency(1).connect())));
    StockResource.Gate gate = stock.block("try");
    own(gate::open);
    List<CompletableFuture<Outcome>> orders =
        IntStream.range(0, 3)
            .mapToObj(i -> StockResource.order(caller, "x" + i).runAsync())
            .toList();
    gate.awaitReached();
    eventually().until(() -> gauge("calls.queued", "lane", "forward") == 2);
    assertThat(gauge("calls.running", "lane", "forward")).isOne();
    assertThat(gauge("calls.running", "lane", "phase_two")).isZero();
    assertThat(gauge("requests.pending", "client", "shop")).isEqualTo(3);

    gate.open();
    orders.forEach(CompletableFuture::join);
    eventually().until(() -> gauge("calls.running", "lane", "forward") == 0);
    assertThat(gauge("calls.queued", "lane", "forward")).isZero();
    assertThat(gauge("requests.pending", "client", "shop")).isZero();
  }

  @Test
  void aLostConnectionShowsAndSoDoesTheNextClientOfThatName() {
    measured(caller);
    eventually().until(() -> gauge("connected") == 1);
    coordinator.stop();
    eventually().until(() -> gauge("connected") == 0);
    coordinator.restart();
    eventually().until(() -> gauge("connected") == 1);
    assertThat(registry.get("entente.sdk.reconnects").functionCounter().count()).isPositive();

    caller.close();
    assertThat(registry.getMeters()).isEmpty();
    measured(own(client("shop").connect()));
    eventually().until(() -> gauge("connected") == 1);
  }

  @Test
  void aLabelThatNeverRepeatsMakesOnlySoManyTimers() {
    measured(caller);
    for (int i = 0; i < 210; i++) {
      caller.open("x" + i).label("method", "m" + i).run(tx -> true);
    }
    assertThat(registry.get("entente.sdk.transactions").timers()).hasSize(201);
    assertThat(count("transactions", "method", "other")).isEqualTo(10);
  }

  @Test
  void everyMeterIsInTheManualWithItsTags() throws IOException {
    StockResource.order(stock.servedBy(measured(caller)), "x").run();
    List<String> manual = Files.readAllLines(Path.of("../../docs/reference/metrics.md"));
    assertThat(registry.getMeters())
        .allSatisfy(
            meter ->
                assertThat(manual)
                    .filteredOn(row -> row.startsWith("| `" + meter.getId().getName() + "`"))
                    .singleElement()
                    .matches(
                        row ->
                            meter.getId().getTags().stream()
                                .map(tag -> tag.getKey())
                                .allMatch(
                                    key -> key.equals("client") || row.contains("`" + key + "`"))));
    assertThat(registry.scrape())
        .contains(
            "entente_sdk_transactions_seconds_count{client=\"shop\",method=\"none\",mode=\"tcc\",outcome=\"committed\"}"
                + " 1");
  }

  @Test
  void telemetryIsRefusedIfItIsHomeMadeOrLate() {
    assertThatThrownBy(() -> caller.addTelemetry(new Telemetry() {}))
        .hasMessageContaining("EntenteMetrics");
    caller.close();
    assertThatThrownBy(() -> measured(caller)).hasMessageContaining("closed");
  }
}
