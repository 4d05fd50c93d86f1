package io.entente.system.sdk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.message.Request;
import io.entente.protocol.internal.wire.MessageTags;
import io.entente.rigs.CoordinatorRig;
import io.entente.rigs.LossyRelay;
import io.entente.rigs.RawHttp;
import io.entente.rigs.StockResource;
import io.entente.sdk.Entente;
import io.entente.sdk.Outcome;
import io.entente.sdk.OutcomeUnknownException;
import io.entente.sdk.internal.connection.CoordinatorAddress;
import io.entente.sdk.internal.connection.CoordinatorLink;
import io.entente.support.Logged;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ConnectionTest extends CoordinatorRig {
  @Override
  public Map<String, String> settings() {
    // So that only a heartbeat can notice a silent connection.
    return Map.of("heartbeat", "300ms", "call-timeout", "1h", "stop-grace", "1m");
  }

  @Test
  void whenAConnectionDiesSilentlyItsCallsMoveToAnotherInstance() throws IOException {
    LossyRelay relay = own(new LossyRelay(coordinator.address()));
    stock.servedBy(
        own(
            Entente.builder(relay.address(), "cut-off")
                .closeTimeout(Duration.ofMillis(1))
                .connect()));
    StockResource.Gate gate = stock.block("try");
    CompletableFuture<Outcome> outcome = StockResource.order(caller, "x").runAsync();
    gate.awaitReached();
    relay.losingRequests = true;
    relay.losingResponses = true;
    gate.open();
    serveStock();
    assertThat(outcome.join()).hasToString("x committed");
    assertThat(stock.effects()).containsExactly("x/a try", "x/a confirm");
    assertThat(entente("tx", "show", "x").ok())
        .contains("lost the connection to cut-off/", "no heartbeat for 900ms");
  }

  @Test
  void aCommitWhoseAnswerIsLostIsAskedForAgainByTheClient() throws Exception {
    serveStock();
    LossyRelay relay = own(new LossyRelay(coordinator.address()));
    Entente deaf = own(Entente.connect(relay.address(), "deaf"));
    stock.during = phase -> relay.losingResponses = phase.equals("confirm");
    CompletableFuture<StockResource.Hold> hold =
        CompletableFuture.supplyAsync(
            () ->
                deaf.inTransaction(
                    "x", tx -> tx.call("a", StockResource.RESERVE, StockResource.BOOK)));
    eventually()
        .until(() -> caller.outcome("x").map(Outcome::toString).equals(Optional.of("x committed")));
    assertThat(hold).isNotDone();
    relay.losingResponses = false;
    assertThat(hold.join()).isEqualTo(new StockResource.Hold("a", 2));
    assertThat(stock.effects()).containsExactly("x/a try", "x/a confirm");
  }

  @Test
  void afterARestartClientsReconnectAnnounceAndResendByThemselves() {
    serveStock();
    StockResource.Hold hold =
        caller.inTransaction(
            "x",
            tx -> {
              tx.call("a", StockResource.RESERVE, StockResource.BOOK);
              coordinator.restart();
              return tx.call("b", StockResource.RESERVE, StockResource.BOOK);
            });
    assertThat(hold.id()).isEqualTo("b");
    assertThat(stock.effects())
        .containsExactlyInAnyOrder("x/a try", "x/b try", "x/a confirm", "x/b confirm");
  }

  @Test
  void servicesMayStartBeforeTheCoordinator() {
    coordinator.stop();
    CompletableFuture<Outcome> outcome = StockResource.order(serveStock(), "x").runAsync();
    coordinator.restart();
    assertThat(outcome.join()).hasToString("x committed");
  }

  @Test
  void withNoCoordinatorACallerHearsNotKnownAndWhy() {
    coordinator.stop();
    Entente hasty = own(client("hasty").patience(Duration.ofMillis(200)).connect());
    assertThat(((Outcome.Pending) StockResource.order(hasty, "x").run()).detail())
        .startsWith("cannot reach the coordinator at " + coordinator.address());
    assertThatThrownBy(
            () ->
                hasty.inTransaction(
                    "y", tx -> tx.call("a", StockResource.RESERVE, StockResource.BOOK)))
        .isInstanceOf(OutcomeUnknownException.class);
  }

  @Test
  void aClientThatIsGivenTheHttpPortSaysSo() {
    String http = coordinator.httpAddress().toString().replace("http://", "");
    try (Logged log = new Logged("io.entente.sdk")) {
      own(Entente.connect(http, "lost"));
      eventually()
          .untilAsserted(
              () -> assertThat(log.warnings).anyMatch(line -> line.contains("it answers in HTTP")));
    }
  }

  @Test
  void aCallerThatWaitsForAResourceThatNobodyServesLogsWhy() {
    Entente submitter = own(client("submitter").phaseTwoWait(Duration.ofSeconds(2)).connect());
    Entente opener = own(client("opener").connect());
    try (Logged log = new Logged("io.entente.sdk")) {
      CompletableFuture<Outcome> submitted = StockResource.order(submitter, "x").runAsync();
      CompletableFuture<?> open =
          CompletableFuture.supplyAsync(
              () ->
                  opener.inTransaction(
                      "y", tx -> tx.call("a", StockResource.RESERVE, StockResource.BOOK)));
      for (String xid : List.of("x", "y")) {
        eventually()
            .untilAsserted(
                () ->
                    assertThat(log.warnings)
                        .anyMatch(
                            line ->
                                line.matches(
                                    "transaction \""
                                        + xid
                                        + "\" is waiting for branch .*no"
                                        + " instance.*stock.reserve.*")));
      }
      serveStock();
      assertThat(submitted.join()).isInstanceOf(Outcome.Committed.class);
      open.join();
    }
  }

  @Test
  void aCloseFinishesTheRunningHandlerAndAnotherInstanceConfirms() {
    Entente first = serveStock();
    StockResource.Gate gate = stock.block("try");
    CompletableFuture<Outcome> outcome = StockResource.order(caller, "x").runAsync();
    gate.awaitReached();
    Thread closing = new Thread(first::close);
    closing.start();
    eventually().until(() -> closing.getState() == Thread.State.TIMED_WAITING);
    gate.open();
    eventually().until(() -> !closing.isAlive());
    assertThat(entente("tx", "show", "x", "--json").json().at("/history").findValuesAsText("event"))
        .startsWith("began", "tried", "commit-decided");
    serveStock();
    assertThat(outcome.join()).hasToString("x committed");
    assertThatThrownBy(StockResource.order(first, "y")::run).hasMessage("this client is closed");
  }

  @Test
  void aStopLetsTheCallsInFlightEnd() {
    Entente warehouse = serveStock();
    StockResource.Gate gate = stock.block("try");
    StockResource.order(caller, "x").runAsync();
    gate.awaitReached();
    CompletableFuture<Void> stopped = CompletableFuture.runAsync(coordinator::stop);
    eventually()
        .until(() -> RawHttp.get(coordinator.httpAddress(), "/health/ready").statusCode() == 503);
    gate.open();
    stopped.join();
    warehouse.close();
    coordinator.restart();
    assertThat(caller.outcome("x").orElseThrow()).hasToString("x committed");
  }

  @Test
  void aStrangerOnThePortIsToldWhyAndCostsOnlyItsConnection() throws IOException {
    serveStock();
    try (Socket socket =
        new Socket("127.0.0.1", URI.create("tcp://" + coordinator.address()).getPort())) {
      socket.getOutputStream().write("GET / HTTP/1.1\r\n\r\n".getBytes(UTF_8));
      assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
          .contains("is past the limit of 4096");
    }
    assertThat(StockResource.order(caller, "x").run()).hasToString("x committed");
  }

  @Test
  void aClientOfANewerProtocolIsToldBothVersions() {
    CoordinatorLink link =
        own(
            new CoordinatorLink(
                CoordinatorAddress.parseAll(coordinator.address()),
                null,
                new Message.Hello(3, 4, "future", "i", null),
                Duration.ofMillis(300)));
    link.start(null);
    link.awaitFirstAttempt();
    assertThatThrownBy(link.ask(new Request.GetWatermark(), 0)::join)
        .hasMessageContaining("versions 3 to 4, and this coordinator 1 to 2");
  }

  @Test
  void aClientThatStopsReadingIsNoLongerReadFromAndCostsOnlyItsConnection() throws IOException {
    serveStock();
    byte[] requests = frames(new Request.GetWatermark(), 10_000);
    try (Socket socket =
        new Socket("127.0.0.1", URI.create("tcp://" + coordinator.address()).getPort())) {
      socket.getOutputStream().write(frames(new Message.Hello(1, 1, "deaf", "i", null), 1));
      assertThat(socket.getInputStream().read()).isZero();
      // Once it is not read from, it misses its heartbeats.
      assertThatThrownBy(
              () -> {
                for (int i = 0; i < 1000; i++) {
                  socket.getOutputStream().write(requests);
                }
              })
          .isInstanceOf(IOException.class);
    }
    StockResource.commit(caller, "x");
  }

  private static byte[] frames(Message message, int count) throws IOException {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    MessageTags.codec().write(message, body);
    ByteBuffer frames = ByteBuffer.allocate(count * (12 + body.size()));
    IntStream.rangeClosed(1, count)
        .forEach(id -> frames.putInt(body.size()).putLong(id).put(body.toByteArray()));
    return frames.array();
  }
}
