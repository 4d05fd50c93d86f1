package io.entente.system.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.entente.protocol.ErrorCode;
import io.entente.rigs.ApiTestClient;
import io.entente.rigs.CoordinatorRig;
import io.entente.rigs.StockResource;
import io.entente.sdk.EntenteException;
import io.entente.sdk.Outcome;
import io.entente.sdk.TccPlan;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FloodTest extends CoordinatorRig {
  private static final int OPEN = 120;

  @Override
  public Map<String, String> settings() {
    return Map.of("max-open", "" + OPEN);
  }

  private List<CompletableFuture<Outcome>> fill() {
    return IntStream.range(0, OPEN)
        .mapToObj(i -> StockResource.order(caller, "x" + i).runAsync())
        .toList();
  }

  @Test
  void aTransactionThatExistsIsNeverRefusedAsOverload() {
    TccPlan made = caller.tcc().branch("a", StockResource.RESERVE, StockResource.BOOK);
    List<CompletableFuture<Outcome>> runs = new ArrayList<>(List.of(made.runAsync()));
    List<CompletableFuture<Outcome>> others = fill();
    for (int i = 0; i < 50; i++) {
      assertThatThrownBy(StockResource.order(caller, "y")::run).hasMessageContaining("max-open");
      runs.add(made.runAsync());
      runs.add(StockResource.order(caller, "x0").runAsync());
    }
    assertThat(others.get(OPEN - 1)).failsWithin(Duration.ofMinutes(1));
    serveStock();
    assertThat(runs)
        .allSatisfy(outcome -> assertThat(outcome.join()).isInstanceOf(Outcome.Committed.class));
  }

  @Test
  void everyRefusalOfABusyClientNamesItsCauseAndBeginsNothing() {
    List<CompletableFuture<Outcome>> accepted = fill();
    for (int i = 0; i < 200; i++) {
      EntenteException refusal =
          catchThrowableOfType(
              EntenteException.class,
              caller.tcc().branch("a", StockResource.RESERVE, StockResource.BOOK)::run);
      assertThat(refusal.code()).isEqualTo(ErrorCode.OVERLOADED);
      assertThat(refusal)
          .hasMessageContaining("max-open")
          .hasStackTraceContaining(FloodTest.class.getName());
      assertThatThrownBy(StockResource.order(caller, "y").runAsync()::get)
          .cause()
          .isInstanceOf(EntenteException.class)
          .hasMessageContaining("max-open");
    }
    assertThat(caller.outcome("y")).isEmpty();
    serveStock();
    assertThat(accepted)
        .allSatisfy(outcome -> assertThat(outcome.join()).isInstanceOf(Outcome.Committed.class));
    eventually()
        .ignoreExceptions()
        .until(() -> StockResource.order(caller, "y").run() instanceof Outcome.Committed);
  }

  @Test
  void whileItIsFullItAlertsAndIsNotReady() {
    ApiTestClient api = new ApiTestClient(coordinator.httpAddress());
    fill();
    eventually()
        .untilAsserted(
            () -> assertThat(api.get("/v1/alerts").body()).contains("overloaded", "max-open"));
    assertThat(api.get("/health/ready").detail(503)).contains("max-open");
    serveStock();
    eventually()
        .untilAsserted(() -> assertThat(api.get("/v1/alerts").body()).doesNotContain("overloaded"));
    api.get("/health/ready").json(200);
  }
}
