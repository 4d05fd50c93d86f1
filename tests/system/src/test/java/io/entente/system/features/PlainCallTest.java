package io.entente.system.features;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.protocol.ErrorCode;
import io.entente.rigs.ApiTestClient;
import io.entente.rigs.CoordinatorRig;
import io.entente.rigs.StockResource;
import io.entente.sdk.CallHandler;
import io.entente.sdk.Entente;
import io.entente.sdk.EntenteException;
import io.entente.sdk.Rejected;
import io.entente.sdk.Resource;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class PlainCallTest extends CoordinatorRig {
  private static final Resource<StockResource.Item, BigDecimal> PRICE =
      Resource.of("prices.quote", StockResource.Item.class, BigDecimal.class);
  private static final BigDecimal EXACT = new BigDecimal("12345678901234567890.10");

  private final ApiTestClient api = new ApiTestClient(coordinator.httpAddress());
  private final AtomicInteger runs = new AtomicInteger();

  private Entente serve(CallHandler<StockResource.Item, BigDecimal> service) {
    Entente prices = own(client("prices").connect());
    prices.serveCalls(
        PRICE,
        item -> {
          runs.incrementAndGet();
          return service.call(item);
        });
    return prices;
  }

  private static BigDecimal quote(StockResource.Item item) throws IOException {
    if (item.count() > 100) {
      throw new Rejected("only 100");
    } else if (item.count() < 0) {
      throw new IOException("boom");
    }
    return EXACT;
  }

  private void assertFails(StockResource.Item item, ErrorCode code, String cause) {
    assertThatThrownBy(() -> caller.call(PRICE, item))
        .hasMessageContaining(cause)
        .isInstanceOfSatisfying(EntenteException.class, e -> assertThat(e.code()).isEqualTo(code));
  }

  @Test
  void theSdkHearsEachEndingAndTheLogHasNothing() {
    assertFails(StockResource.BOOK, ErrorCode.UNAVAILABLE, "no instance serves \"prices.quote\"");
    serve(PlainCallTest::quote);
    assertThat(caller.call(PRICE, StockResource.BOOK)).isEqualTo(EXACT);
    assertThat(caller.plainCall(PRICE, StockResource.BOOK).label("user", "7").runAsync().join())
        .isEqualTo(EXACT);
    assertThatThrownBy(() -> caller.call(PRICE, StockResource.TOO_MANY))
        .isInstanceOf(Rejected.class)
        .hasMessage("only 100");
    assertFails(new StockResource.Item("book", -1), ErrorCode.CALL_FAILED, "boom");
    assertFails(new StockResource.Item("x".repeat(2 << 20), 1), ErrorCode.TOO_LARGE, "the input");
    assertThatThrownBy(
            () ->
                caller.call(
                    Resource.of(PRICE.name(), StockResource.Item.class, StockResource.Hold.class),
                    StockResource.BOOK))
        .isInstanceOfSatisfying(
            EntenteException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.CALL_FAILED));
    assertThat(api.get("/v1/log").json(200).get("records")).isEmpty();
    assertThat(api.get("/metrics").body())
        .contains(
            "entente_plain_calls_total{outcome=\"done\"} 3",
            "entente_plain_calls_total{outcome=\"failed\"} 1");
  }

  @Test
  void httpHearsEachEnding() {
    String path = "/v1/calls/prices.quote";
    api.post(path, "{}").json(503);
    serve(PlainCallTest::quote);
    assertThat(api.post(path, "{'input': {'name': 'book', 'count': 1}}").body())
        .isEqualTo("{\"result\":" + EXACT + ",\"fallback\":false}");
    assertThat(api.post(path, "{'input': {'count': 101}}").detail(422)).isEqualTo("only 100");
    assertThat(api.post(path, "{'input': {'count': -1}}").detail(502)).contains("boom");
    assertThat(api.post(path, "{'input': []}").detail(400)).contains("cannot read the input");
    assertThat(api.post(path, "{'count': 1}").detail(400)).contains("unknown field \"count\"");
    assertThat(api.post(path, "{'timeout': '1h'}").detail(400)).contains("5m");
    api.put("/v1/rules", "{'resources': {'prices.*': {'calls': {'fallback': 0.00}}}}").json(200);
    assertThat(api.post(path, "{'input': {'count': -1}}").body())
        .isEqualTo("{\"result\":0.00,\"fallback\":true}");
  }

  @Test
  void aHedgeGetsPastAnInstanceThatHangs() {
    StockResource.Gate gate = new StockResource.Gate();
    serve(
        item -> {
          gate.pass();
          return BigDecimal.ZERO;
        });
    serve(PlainCallTest::quote);
    owned.push(gate::open);
    api.put("/v1/rules", "{'resources': {'*': {'calls': {'hedgeAfter': '20ms', 'timeout': '1m'}}}}")
        .json(200);
    assertThat(caller.call(PRICE, StockResource.BOOK)).isEqualTo(EXACT);
    gate.awaitReached();
  }

  @Test
  void aCallWhoseAnswerIsLostIsNotSentAgain() {
    StockResource.Gate gate = new StockResource.Gate();
    serve(
        item -> {
          gate.pass();
          return EXACT;
        });
    owned.push(gate::open);
    CompletableFuture<BigDecimal> lost =
        caller.plainCall(PRICE, StockResource.BOOK).timeout(Duration.ofMinutes(1)).runAsync();
    gate.awaitReached();
    coordinator.stop();
    gate.open();
    assertThatThrownBy(lost::join)
        .cause()
        .isInstanceOfSatisfying(
            EntenteException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.CALL_FAILED));
    coordinator.restart();
    eventually()
        .ignoreExceptions()
        .until(() -> caller.call(PRICE, StockResource.BOOK).equals(EXACT));
    assertThat(runs).hasValue(2);
  }

  @Test
  void aCallThatNeverLeftSaysSo() {
    Entente hasty = own(client("shop").patience(Duration.ofMillis(200)).connect());
    coordinator.stop();
    eventually().until(() -> !hasty.isConnected());
    assertThatThrownBy(() -> hasty.call(PRICE, StockResource.BOOK))
        .isInstanceOfSatisfying(
            EntenteException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.UNAVAILABLE));
  }

  @Override
  public Map<String, String> settings() {
    return Map.of("stop-grace", "1ms");
  }
}
