package io.entente.logback;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.util.ContextInitializer;
import com.fasterxml.jackson.databind.JsonNode;
import io.entente.micrometer.EntenteMetrics;
import io.entente.protocol.internal.message.LogLine;
import io.entente.rigs.ApiTestClient;
import io.entente.rigs.CoordinatorRig;
import io.entente.rigs.LossyRelay;
import io.entente.rigs.StockResource;
import io.entente.sdk.Entente;
import io.entente.testkit.TestCoordinator;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

class SdkLogsTest extends CoordinatorRig {
  private static final Logger LOG = LoggerFactory.getLogger("warehouse.stock");

  private final MeterRegistry registry = new SimpleMeterRegistry();
  private final ApiTestClient api = new ApiTestClient(coordinator.httpAddress());

  /** The least that a coordinator can take in one request. */
  @Override
  public Map<String, String> settings() {
    return Map.of("max-request", "16KiB", "max-payload", "4KiB");
  }

  private Entente sending(Entente client) {
    client.addTelemetry(EntenteLogs.standard());
    client.addTelemetry(EntenteMetrics.of(registry));
    return client;
  }

  private static void log(String xid, String message) {
    try (MDC.MDCCloseable context = MDC.putCloseable("xid", xid)) {
      LOG.info(message);
    }
  }

  private List<JsonNode> lines(String query) {
    List<JsonNode> lines = new ArrayList<>();
    api.get("/v1/lines?" + query).json(200).path("lines").forEach(lines::add);
    return lines;
  }

  private List<String> messages(String query) {
    return lines(query).stream().map(line -> line.path("message").asText()).toList();
  }

  private double counted(String outcome) {
    return registry.get("entente.sdk.log.lines").tag("outcome", outcome).functionCounter().count();
  }

  @Test
  void aHandlersLinesAndItsFailureAreFoundByTheirXid() {
    sending(serveStock());
    stock.during =
        phase -> {
          LOG.info("in {}", phase);
          stock.during = next -> LOG.info("then in {}", next);
          throw new IllegalStateException("the shelf is jammed");
        };
    LOG.info("outside");
    StockResource.order(caller, "x").run();
    eventually().until(() -> counted("sent") == 4);
    eventually()
        .untilAsserted(
            () ->
                assertThat(messages("application=warehouse"))
                    .containsExactlyInAnyOrder(
                        "in try",
                        "Try of stock.reserve failed in transaction x",
                        "then in try",
                        "then in confirm"));
    assertThat(lines("xid=x&application=warehouse"))
        .hasSize(4)
        .allMatch(line -> line.path("branch").asText().equals("a"))
        .anyMatch(line -> line.path("error").asText().contains("the shelf is jammed"));
  }

  @Test
  void aCloseSendsWhatIsLeftAndThenTakesNoMore() {
    sending(caller);
    caller.inTransaction(
        "x",
        tx -> {
          LOG.info("the last words");
          return true;
        });
    caller.close();
    eventually().until(() -> messages("application=shop").equals(List.of("the last words")));
    assertThat(logback().getLogger(Logger.ROOT_LOGGER_NAME).getAppender("entente")).isNull();
  }

  @Test
  void linesWaitForACoordinatorThatIsDownAndThenFitItsLimit() {
    coordinator.stop();
    eventually().until(() -> !caller.isConnected());
    sending(caller);
    for (int i = 0; i < 20; i++) {
      log("x", "a".repeat(2 * LogLine.MAX_TEXT));
    }
    assertThat(counted("sent")).isZero();
    coordinator.restart();
    eventually().until(() -> messages("xid=x&application=shop").size() == 20);
    assertThat(counted("dropped")).isZero();
  }

  @Test
  void aBatchThatIsLostIsCountedAndNotSentAgain() throws Exception {
    LossyRelay relay = own(new LossyRelay(coordinator.address()));
    Entente client = sending(own(Entente.connect(relay.address(), "far")));
    eventually().until(client::isConnected);
    relay.losingRequests = true;
    log("x", "lost");
    eventually()
        .until(
            () ->
                registry.get("entente.sdk.requests.pending").gauge().value() + counted("dropped")
                    > 0);
    relay.reset();
    eventually().until(() -> counted("dropped") == 1);
    log("x", "found");
    eventually().until(() -> messages("application=far").equals(List.of("found")));
  }

  @Test
  void aCoordinatorWithNoRoomCostsOnlyTheLines() {
    TestCoordinator full = own(TestCoordinator.start(Map.of("min-free-disk", "900000GiB")));
    Entente client = sending(full.connect("cramped"));
    eventually()
        .until(
            () -> {
              log("x", "until it has seen its disk");
              return counted("dropped") > 0;
            });
    assertThat(client.outcome("x")).isEmpty();
  }

  @Test
  void theAppenderOutlivesANewConfiguration() throws Exception {
    sending(caller);
    logback().reset();
    new ContextInitializer(logback()).autoConfig();
    log("x", "still here");
    eventually().until(() -> messages("application=shop").equals(List.of("still here")));
  }

  private static LoggerContext logback() {
    return (LoggerContext) LoggerFactory.getILoggerFactory();
  }
}
