package io.entente.opentelemetry;

import static io.entente.rigs.StockResource.BOOK;
import static io.entente.rigs.StockResource.RESERVE;
import static io.entente.rigs.StockResource.TOO_MANY;
import static io.opentelemetry.api.common.AttributeKey.stringKey;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.jdbc.JdbcBarrier;
import io.entente.rigs.CoordinatorRig;
import io.entente.rigs.StockResource;
import io.entente.sdk.Barrier;
import io.entente.sdk.Entente;
import io.entente.sdk.Outbox;
import io.entente.sdk.Outcome;
import io.entente.sdk.Rejected;
import io.entente.sdk.Resource;
import io.entente.sdk.RolledBackException;
import io.entente.undo.JdbcUndoLog;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.TraceFlags;
import io.opentelemetry.api.trace.TraceState;
import io.opentelemetry.context.Scope;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.IdGenerator;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.SdkTracerProviderBuilder;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SdkTracesTest extends CoordinatorRig {
  private static final Resource<String, String> TELL =
      Resource.of("tell", String.class, String.class);
  private static final String TRACE = "0af7651916cd43dd8448eb211c80319c";
  private static final String SPAN = "b7ad6b7169203331";

  private final InMemorySpanExporter exporter = InMemorySpanExporter.create();
  private final OpenTelemetrySdk otel = otel(SdkTracerProvider.builder());

  @BeforeEach
  void traceTheCaller() {
    traced(caller);
  }

  private OpenTelemetrySdk otel(SdkTracerProviderBuilder tracing) {
    tracing.addSpanProcessor(SimpleSpanProcessor.create(exporter));
    return own(OpenTelemetrySdk.builder().setTracerProvider(tracing.build()).build());
  }

  private Entente traced(Entente client) {
    client.addTelemetry(EntenteTraces.of(otel));
    return client;
  }

  private static Scope inRequest() {
    return inRequest(TraceFlags.getSampled());
  }

  private static Scope inRequest(TraceFlags flags) {
    TraceState state = TraceState.builder().put("vendor", "7").build();
    return Span.wrap(SpanContext.create(TRACE, SPAN, flags, state)).makeCurrent();
  }

  private List<SpanData> spans() {
    return exporter.getFinishedSpanItems();
  }

  private void awaitUnderTheRequest(String... names) {
    eventually().untilAsserted(() -> assertThat(spans()).map(SpanData::getName).contains(names));
    assertThat(spans())
        .allSatisfy(
            span -> {
              assertThat(span.getTraceId()).isEqualTo(TRACE);
              assertThat(span.getParentSpanId()).isEqualTo(SPAN);
              assertThat(span.getSpanContext().getTraceState().get("vendor")).isEqualTo("7");
            });
  }

  @Test
  void eachCallRunsInASpanOfItsOwnUnderTheCallers() {
    traced(serveStock());
    List<String> current = new CopyOnWriteArrayList<>();
    stock.during = phase -> current.add(Span.current().getSpanContext().getSpanId());
    try (Scope request = inRequest()) {
      StockResource.order(caller, "x").run();
    }
    awaitUnderTheRequest("try stock.reserve", "confirm stock.reserve");
    assertThat(spans()).map(SpanData::getSpanId).isEqualTo(current);
    SpanData tried = spans().get(0);
    assertThat(tried.getKind()).isEqualTo(SpanKind.SERVER);
    assertThat(tried.getAttributes().asMap())
        .containsEntry(stringKey("entente.xid"), "x")
        .containsEntry(stringKey("entente.branch"), "a")
        .containsEntry(stringKey("entente.phase"), "try")
        .containsEntry(stringKey("entente.resource"), "stock.reserve")
        .containsEntry(stringKey("entente.outcome"), "done");
  }

  @Test
  void theTraceOutlivesRetriesAndARestart() {
    traced(serveStock());
    stock.failIn("confirm", "the disk is full");
    CompletableFuture<Outcome> outcome;
    try (Scope request = inRequest()) {
      outcome = StockResource.order(caller, "x").runAsync();
    }
    eventually().until(() -> spans().size() > 2);
    SpanData failed = spans().get(1);
    assertThat(failed.getStatus().getStatusCode()).isEqualTo(StatusCode.ERROR);
    assertThat(failed.getStatus().getDescription()).contains("the disk is full");
    assertThat(failed.getEvents()).singleElement().hasFieldOrPropertyWithValue("name", "exception");

    coordinator.stop();
    stock.mend();
    coordinator.restart();
    assertThat(outcome.join()).isInstanceOf(Outcome.Committed.class);
    eventually().until(() -> spans().stream().skip(1).anyMatch(SdkTracesTest::isNoError));
    awaitUnderTheRequest("confirm stock.reserve");
  }

  private static boolean isNoError(SpanData span) {
    return span.getStatus().getStatusCode() == StatusCode.UNSET;
  }

  @Test
  void aRejectionIsNoError() {
    traced(serveStock());
    try (Scope request = inRequest()) {
      caller.tcc("x").branch("a", RESERVE, TOO_MANY).run();
    }
    awaitUnderTheRequest("try stock.reserve", "cancel stock.reserve");
    assertThat(spans()).allMatch(SdkTracesTest::isNoError);
    assertThat(spans().get(0).getAttributes().get(stringKey("entente.outcome")))
        .isEqualTo("rejected");
  }

  @Test
  void sagasMessagesAndOpenTransactionsCarryItToo() {
    caller.serve(TELL, (branch, words) -> words, Barrier.none());
    Outbox outbox = caller.outbox("outbox", JdbcBarrier.of(stock.database));
    try (Scope request = inRequest()) {
      caller.saga("saga").pivot("a", TELL, "").run();
      caller.message("message").to("a", TELL, "").send();
      caller.message("outbox").to("a", TELL, "").send(outbox, branch -> {});
      caller.inTransaction(
          "open",
          tx -> {
            tx.afterCommit("a", TELL, "");
            return true;
          });
    }
    eventually()
        .untilAsserted(
            () ->
                assertThat(spans())
                    .map(span -> span.getAttributes().get(stringKey("entente.xid")))
                    .contains("saga", "message", "outbox", "open"));
    awaitUnderTheRequest("action tell");
  }

  @Test
  void theCheckOfAQuietSenderIsInItsTrace() throws Exception {
    caller.serve(TELL, (branch, words) -> words, Barrier.none());
    Outbox outbox = caller.outbox("outbox", JdbcBarrier.of(stock.database));
    try (Scope request = inRequest();
        Connection local = stock.database.getConnection()) {
      local.setAutoCommit(false);
      try {
        caller.message("x").to("a", TELL, "").timeout(Duration.ofMillis(200)).enlist(outbox, local);
      } catch (RolledBackException e) {
        assertThat(e).hasMessageContaining("can no longer commit"); // The check has come first.
      }
      local.rollback();
    }
    awaitUnderTheRequest("check outbox");
  }

  @Test
  void theUndoOfPlainSqlIsInItsTrace() {
    DataSource wrapped = caller.dataSource("db", JdbcUndoLog.of(stock.database));
    try (Scope request = inRequest()) {
      assertThatThrownBy(
              () ->
                  caller.inTransaction(
                      "x",
                      tx -> {
                        try (Connection connection = wrapped.getConnection()) {
                          connection
                              .createStatement()
                              .execute("INSERT INTO effect VALUES (1, 'a')");
                        }
                        throw new Rejected("no");
                      }))
          .hasCauseInstanceOf(Rejected.class);
    }
    eventually().until(() -> !spans().isEmpty());
    assertThat(spans().get(0).getName()).endsWith(" db");
    awaitUnderTheRequest(spans().get(0).getName());
  }

  @Test
  void aBranchThatItsCallerRunsIsUnderTheCallersSpanOnAnyThread() {
    stock.servedBy(caller);
    try (Scope request = inRequest()) {
      caller.inTransaction(
          "x",
          tx -> {
            tx.callLocal("here", RESERVE, BOOK);
            assertThat(Span.current().getSpanContext().getSpanId()).isEqualTo(SPAN);
            new Thread(tx.carry(() -> tx.callLocal("there", RESERVE, BOOK))).start();
            return true;
          });
    }
    awaitUnderTheRequest("try stock.reserve", "confirm stock.reserve");
    assertThat(spans()).filteredOn(span -> span.getKind() == SpanKind.INTERNAL).hasSize(2);
  }

  @Test
  void aThreadNeitherKeepsAContextNorLendsItsOwn() throws Exception {
    ExecutorService thread = Executors.newSingleThreadExecutor();
    own(thread::shutdown);
    stock.servedBy(traced(own(client("warehouse").executor(thread).connect())));
    try (Scope request = inRequest()) {
      StockResource.order(caller, "traced").run();
    }
    assertThat(thread.submit(() -> Span.current().getSpanContext().isValid()).get()).isFalse();

    exporter.reset();
    thread.submit(() -> inRequest()).get();
    StockResource.order(caller, "untraced").run();
    assertThat(spans()).hasSize(2).noneMatch(span -> span.getParentSpanContext().isValid());
  }

  @Test
  void aTraceThatIsNotSampledMakesNoSpans() {
    traced(serveStock());
    try (Scope request = inRequest(TraceFlags.getDefault())) {
      assertThat(StockResource.order(caller, "x").run()).hasToString("x committed");
    }
    assertThat(spans()).isEmpty();
  }

  @Test
  void aHandlerWithNoOpenTelemetryCanReadTheTraceparent() {
    own(client("plain").connect())
        .serve(TELL, (branch, words) -> branch.traceparent().orElse("none"), Barrier.none());
    assertThat(told("untraced")).isEqualTo("none");
    try (Scope request = inRequest()) {
      assertThat(told("traced")).isEqualTo("00-" + TRACE + "-" + SPAN + "-01");
    }
  }

  private String told(String xid) {
    return ((Outcome.Committed) caller.saga(xid).pivot("a", TELL, "").run()).result("a", TELL);
  }

  @Test
  void tracingThatThrowsChangesNoTransaction() {
    IdGenerator broken =
        new IdGenerator() {
          @Override
          public String generateSpanId() {
            throw new IllegalStateException("no ids");
          }

          @Override
          public String generateTraceId() {
            return TRACE;
          }
        };
    serveStock()
        .addTelemetry(EntenteTraces.of(otel(SdkTracerProvider.builder().setIdGenerator(broken))));
    assertThat(StockResource.order(caller, "x").run()).hasToString("x committed");
  }
}
