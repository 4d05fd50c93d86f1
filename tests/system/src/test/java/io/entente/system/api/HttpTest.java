package io.entente.system.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.entente.protocol.ErrorCode;
import io.entente.rigs.ApiTestClient;
import io.entente.rigs.CoordinatorRig;
import io.entente.rigs.RawHttp;
import io.entente.rigs.StockResource;
import io.entente.sdk.EntenteException;
import io.entente.testkit.TestCoordinator;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HttpTest extends CoordinatorRig {
  private HttpResponse<String> get(String target) {
    return RawHttp.get(coordinator.httpAddress(), target);
  }

  private JsonNode json(String target) throws IOException {
    return new ObjectMapper().readTree(get(target).body());
  }

  @Test
  void aTransactionShowsItsBranchesAndItsHistory() throws IOException {
    serveStock();
    StockResource.order(caller, "order:1@shop").label("channel", "web").run();
    JsonNode transaction = json("/v1/transactions/order:1@shop");
    assertThat(transaction.fieldNames())
        .toIterable()
        .contains(
            "xid",
            "began",
            "mode",
            "status",
            "stuck",
            "reason",
            "labels",
            "createdAt",
            "finishedAt");
    assertThat(transaction.at("/mode").asText()).isEqualTo("tcc");
    assertThat(transaction.at("/branches/0/input")).hasToString("{\"name\":\"book\",\"count\":2}");
    assertThat(transaction.at("/history").findValuesAsText("event"))
        .containsExactly("began", "tried", "commit-decided", "confirmed", "finished");
  }

  @Test
  void pagesRunNewestFirstWithNoGapOrRepeat() throws IOException {
    serveStock();
    IntStream.rangeClosed(1, 5).forEach(i -> StockResource.order(caller, "x" + i).run());
    List<List<String>> pages = new ArrayList<>();
    for (String after = ""; after != null; ) {
      JsonNode page = json("/v1/transactions?limit=2&after=" + after);
      pages.add(page.findValuesAsText("xid"));
      after = page.get("next").textValue();
    }
    assertThat(pages).containsExactly(List.of("x5", "x4"), List.of("x3", "x2"), List.of("x1"));
  }

  @ParameterizedTest
  @CsvSource({
    "/v1/transactions/nope,404,nope",
    "/v2,404,no route",
    "/v1/transactions?status=done,400,ROLLED_BACK",
    "/v1/transactions?limit=0,400,limit",
    "/v1/transactions?stauts=x,400,stauts",
    "/v1/transactions?since=yesterday,400,since",
    "/v1/transactions?after=x,400,cursor",
    "/v1/transactions?label=x,400,NAME=VALUE"
  })
  void aBadRequestGetsAProblemThatNamesTheCause(String target, int status, String cause)
      throws IOException {
    HttpResponse<String> response = get(target);
    assertThat(response.statusCode()).isEqualTo(status);
    assertThat(response.headers().firstValue("content-type")).contains("application/problem+json");
    assertThat(json(target).get("detail").asText()).contains(cause);
  }

  @Test
  void requestsThatAnotherSiteCouldSendAreRefused() throws IOException {
    for (String headers :
        List.of("Host: shop.test", "Host: localhost\r\nOrigin: http://shop.test")) {
      assertThat(
              RawHttp.raw(
                  coordinator.httpAddress(),
                  "GET /v1/transactions HTTP/1.1\r\nConnection: close\r\n" + headers + "\r\n\r\n"))
          .startsWith("HTTP/1.1 403");
    }
  }

  @Test
  void pipelinedRequestsAreAnsweredInOrder() throws IOException {
    String requests =
        "GET /v1/log HTTP/1.1\r\n"
            + "Host: localhost\r\n\r\n"
            + "GET /health/live HTTP/1.1\r\n"
            + "Host: localhost\r\n"
            + "Connection: close\r\n\r\n";
    assertThat(RawHttp.raw(coordinator.httpAddress(), requests))
        .containsSubsequence("\"records\"", "\"live\"");
  }

  @Test
  void metricsCountDecisions() {
    serveStock();
    StockResource.order(caller, "x").run();
    StockResource.order(caller, "y").run();
    caller.tcc("z").branch("a", StockResource.RESERVE, StockResource.TOO_MANY).run();
    eventually()
        .untilAsserted(
            () ->
                assertThat(get("/metrics").body().lines())
                    .contains(
                        "entente_transactions_decided_total{decision=\"commit\"} 2.0",
                        "entente_transactions_decided_total{decision=\"rollback\"} 1.0",
                        "entente_transactions_finished_total 3.0",
                        "entente_transactions_open 0.0"));
    assertThat(get("/health/ready").statusCode()).isEqualTo(200);
  }

  @Test
  void aNearlyFullDiskRefusesNewWorkAndIsNotReady() {
    TestCoordinator full = own(TestCoordinator.start(Map.of("min-free-disk", "1000000GiB")));
    EntenteException refusal =
        catchThrowableOfType(
            EntenteException.class, StockResource.order(full.connect("shop"), "x")::run);
    assertThat(refusal.code()).isEqualTo(ErrorCode.OVERLOADED);
    assertThat(RawHttp.get(full.httpAddress(), "/health/ready").body())
        .contains("503", "disk is nearly full");
    CoordinatorRig.eventually()
        .untilAsserted(
            () ->
                assertThat(RawHttp.get(full.httpAddress(), "/v1/alerts").body())
                    .contains("overloaded", "new transactions are refused: the disk"));
  }

  @Test
  void aRequestForAnEarlierTransactionDoesNotReachTheOneThatHasItsXid() {
    ApiTestClient api = new ApiTestClient(coordinator.httpAddress());
    long began =
        api.post("/v1/transactions", "{'xid': 'x', 'mode': 'tcc', 'open': true}")
            .json(202)
            .get("began")
            .asLong();
    for (String act : List.of("commit", "rollback")) {
      assertThat(api.post("/v1/transactions/x/" + act + "?began=" + (began - 1), "{}").detail(404))
          .contains("is gone");
      assertThat(
              api.post("/v1/transactions/x/" + act + "?began=" + began, "{'by': 'ops'}")
                  .detail(400))
          .contains("began");
    }
    assertThat(api.post("/v1/transactions/x/rollback?began=" + began, "{}").at(200, "/status"))
        .isEqualTo("ROLLED_BACK");
  }
}
