package io.entente.system.operation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import com.sun.net.httpserver.HttpServer;
import io.entente.rigs.ApiTestClient;
import io.entente.rigs.CoordinatorRig;
import io.entente.rigs.TestParticipant;
import io.entente.sdk.Action;
import io.entente.sdk.Barrier;
import io.entente.sdk.Entente;
import io.entente.sdk.Resource;
import io.entente.testkit.TestCoordinator;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest;
import io.opentelemetry.proto.trace.v1.Span;
import io.opentelemetry.proto.trace.v1.Status;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class TraceTest {
  private static final String TRACE = "ab".repeat(16);
  private static final String CALLER = "cd".repeat(8);

  @AutoClose private final TestParticipant participant = new TestParticipant();
  private final List<Span> spans = new CopyOnWriteArrayList<>();
  private final Set<String> keys = ConcurrentHashMap.newKeySet();
  private final HttpServer collector =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

  TraceTest() throws IOException {
    collector.createContext(
        "/v1/traces",
        exchange -> {
          try (exchange) {
            keys.add(exchange.getRequestHeaders().getFirst("X-Key"));
            ExportTraceServiceRequest.parseFrom(exchange.getRequestBody())
                .getResourceSpansList()
                .stream()
                .flatMap(each -> each.getScopeSpansList().stream())
                .forEach(each -> spans.addAll(each.getSpansList()));
            exchange.sendResponseHeaders(200, -1);
          }
        });
    collector.start();
  }

  @AfterEach
  void stop() {
    collector.stop(0);
  }

  private TestCoordinator exporting(String share) {
    return TestCoordinator.start(
        Map.of(
            "otlp-endpoint",
            "http://127.0.0.1:" + collector.getAddress().getPort(),
            "otlp-header",
            "X-Key=a b",
            "trace-sample",
            share));
  }

  private ApiTestClient.Answer submit(
      TestCoordinator coordinator, String xid, String wait, String... headers) {
    String plan =
        "{'xid': '%s', 'mode': 'tcc', 'branches': [{%s}]}".formatted(xid, participant.tcc("a"));
    return new ApiTestClient(coordinator.httpAddress())
        .send(
            "POST",
            "/v1/transactions?wait=" + wait,
            plan.replace('\'', '"').getBytes(UTF_8),
            headers);
  }

  private static String hex(ByteString id) {
    return HexFormat.of().formatHex(id.toByteArray());
  }

  private Span transactionSpan() {
    return CoordinatorRig.eventually()
        .until(
            () -> spans.stream().filter(span -> span.getName().equals("transaction tcc")).findAny(),
            Optional::isPresent)
        .get();
  }

  private Span spanOf(TestParticipant.Call call) {
    return spans.stream()
        .filter(span -> call.header("traceparent").contains(hex(span.getSpanId())))
        .findAny()
        .orElseThrow();
  }

  @Test
  void everyAttemptHangsUnderTheCallersSpanAcrossARestart() {
    participant.on("/a/confirm", new TestParticipant.Reply(500, "the ledger is down"));
    try (TestCoordinator coordinator = exporting("0")) {
      submit(
              coordinator,
              "x",
              "0",
              "traceparent",
              "00-" + TRACE + "-" + CALLER + "-01",
              "tracestate",
              "a=1,b=2")
          .json(202);
      CoordinatorRig.eventually().until(() -> spans.size() >= 3);
      coordinator.stop();
      participant.on("/a/confirm", new TestParticipant.Reply(200, ""));
      coordinator.restart();

      Span transaction = transactionSpan();
      assertThat(hex(transaction.getParentSpanId())).isEqualTo(CALLER);
      assertThat(spans).allMatch(span -> hex(span.getTraceId()).equals(TRACE));
      assertThat(spans)
          .filteredOn(span -> span != transaction)
          .allMatch(span -> span.getParentSpanId().equals(transaction.getSpanId()));
      assertThat(participant.calls).allMatch(call -> call.header("tracestate").equals("a=1,b=2"));
      assertThat(participant.calls).map(call -> call.header("traceparent")).doesNotHaveDuplicates();
      assertThat(spanOf(participant.calls.get(0)).getName())
          .isEqualTo("try " + participant.url(""));
      assertThat(spanOf(participant.calls.get(1)).getStatus().getMessage())
          .contains("the ledger is down");
      assertThat(spanOf(participant.last("/a/confirm")).getStatus().getCode())
          .isEqualTo(Status.StatusCode.STATUS_CODE_UNSET);
      assertThat(keys).containsExactly("a b");
    }
  }

  @Test
  void aTransactionWithNoTraceIsTheRootOfTheOneThatItsCallsName() {
    try (TestCoordinator coordinator = exporting("1")) {
      submit(coordinator, "x", "1m", "traceparent", "not one").json(200);
      Span transaction = transactionSpan();
      assertThat(transaction.getParentSpanId()).isEmpty();
      assertThat(hex(transaction.getTraceId()))
          .isEqualTo(
              new ApiTestClient(coordinator.httpAddress())
                  .get("/v1/transactions/x/calls")
                  .at(200, "/traceId"));
      assertThat(participant.calls)
          .hasSize(2)
          .allMatch(call -> spanOf(call).getParentSpanId().equals(transaction.getSpanId()));
    }
  }

  @Test
  void whatIsNotSampledIsNotExportedAndItsHandlersAreToldSo() {
    try (TestCoordinator coordinator = exporting("0")) {
      submit(coordinator, "untraced", "1m").json(200);
      submit(coordinator, "unsampled", "1m", "traceparent", "00-" + TRACE + "-" + CALLER + "-00")
          .json(200);
      assertThat(participant.calls)
          .hasSize(4)
          .allMatch(call -> call.header("traceparent").endsWith("-00"));
      submit(
              coordinator,
              "sampled",
              "1m",
              "traceparent",
              "01-" + TRACE + "-" + CALLER + "-01-future")
          .json(200);
      transactionSpan();
      assertThat(spans).hasSize(3);
    }
  }

  @Test
  void anSdksHandlerIsCalledFromItsAttemptsSpan() {
    Resource<String, String> echo = Resource.of("echo", String.class, String.class);
    try (TestCoordinator coordinator = exporting("1")) {
      Entente entente = coordinator.connect("app");
      CompletableFuture<String> seen = new CompletableFuture<>();
      entente.serve(
          echo,
          (Action<String, String>)
              (branch, input) -> {
                seen.complete(branch.traceparent().orElseThrow());
                return input;
              },
          Barrier.none());
      entente.message("x").to("a", echo, "hello").send();
      CoordinatorRig.eventually()
          .untilAsserted(
              () ->
                  assertThat(spans)
                      .filteredOn(span -> span.getName().equals("action echo"))
                      .map(
                          span ->
                              "00-" + hex(span.getTraceId()) + "-" + hex(span.getSpanId()) + "-01")
                      .containsExactly(seen.getNow(null)));
    }
  }

  @Test
  void aCollectorThatNeverAnswersHoldsUpNothing() throws IOException {
    try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        TestCoordinator coordinator =
            TestCoordinator.start(
                Map.of("otlp-endpoint", "http://127.0.0.1:" + silent.getLocalPort()))) {
      submit(coordinator, "first", "1m").json(200);
      try (Socket export = silent.accept()) {
        assertThat(submit(coordinator, "second", "1m").at(200, "/status")).isEqualTo("COMMITTED");
        // Had the loop waited for that export, the exporter would have given it up and closed it.
        export.setSoTimeout(1);
        assertThatThrownBy(export.getInputStream()::readAllBytes)
            .isInstanceOf(SocketTimeoutException.class);
      }
    }
  }
}
