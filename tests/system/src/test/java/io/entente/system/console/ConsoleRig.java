package io.entente.system.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.protocol.internal.message.LogLine;
import io.entente.protocol.internal.message.Message;
import io.entente.rigs.ApiTestClient;
import io.entente.rigs.TestParticipant;
import io.entente.sdk.internal.connection.CoordinatorAddress;
import io.entente.sdk.internal.connection.CoordinatorLink;
import io.entente.undo.UndoRig;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;

/**
 * A browser on a coordinator's console. After each test, the page must have thrown nothing, broken
 * no policy, and asked no other origin for anything.
 */
abstract class ConsoleRig extends UndoRig {
  static Browser browser;

  final TestParticipant participant = own(new TestParticipant());
  ApiTestClient api = new ApiTestClient(coordinator.httpAddress());
  URI server = coordinator.httpAddress();

  /** Set by a test in which the API is meant to refuse, or to be silent. */
  boolean requestsMayFail;

  @BeforeAll
  static void startBrowser() {
    browser = new Browser();
  }

  @AfterAll
  static void stopBrowser() {
    if (browser != null) {
      browser.close();
      browser = null;
    }
  }

  @Override
  public Map<String, String> settings() {
    return Map.of("stuck-after", "200ms", "retry-max", "200ms");
  }

  @AfterEach
  void checkThePage() {
    try {
      assertThat(browser.complaints())
          .allMatch(
              each -> requestsMayFail && each.matches(".*/v1/.* - Failed to load resource.*"));
      // The browser's own icon for a date field is a data URL.
      assertThat(browser.requests())
          .isNotEmpty()
          .allMatch(url -> url.startsWith(server + "/") || url.startsWith("data:image/svg+xml"));
    } finally {
      browser.reset();
    }
  }

  void open(String fragment) {
    browser.open(server, fragment);
  }

  /** Submits a plan with these other fields, and waits for its end. */
  void finish(String xid, String fields) {
    api.post("/v1/transactions?wait=1m", "{'xid': '%s', %s}", xid, fields).json(200);
  }

  /** Submits a plan with these other fields, and waits until it is stuck. */
  void jam(String xid, String fields) {
    api.post("/v1/transactions?wait=0", "{'xid': '%s', %s}", xid, fields).json(202);
    eventually().until(() -> at(xid, "/stuck").equals("true"));
  }

  /** Makes a transaction whose Confirm of "pay" fails, and is next tried in an hour. */
  void jamConfirm(String xid, String error) {
    participant.on("/pay/confirm", new TestParticipant.Reply(500, error));
    jam(
        xid,
        "'mode': 'tcc', 'retry': {'kind': 'fixed', 'initial': '1h', 'max': '1h'}, 'branches': [{%s}, {%s}]"
            .formatted(participant.tcc("stock"), participant.tcc("pay")));
    eventually().until(() -> at(xid, "/branches/1/attempts").equals("1"));
  }

  String at(String xid, String pointer) {
    return api.get("/v1/transactions/" + xid).at(200, pointer);
  }

  /** Hands over lines as a service's appender would. */
  void log(String service, LogLine... lines) {
    CoordinatorLink link =
        own(
            new CoordinatorLink(
                CoordinatorAddress.parseAll(coordinator.address()),
                null,
                new Message.Hello(1, 1, service, "i", null),
                Duration.ofMinutes(1)));
    link.start(
        new CoordinatorLink.Peer() {
          @Override
          public void connected() {}

          @Override
          public void invoked(Invocation invocation, Consumer<Answer> reply) {
            throw new IllegalStateException("it serves nothing");
          }

          @Override
          public void called(Message.PlainCall call, Consumer<Answer> reply) {
            throw new IllegalStateException("it serves nothing");
          }
        });
    link.awaitFirstAttempt();
    link.tell(new Message.Lines(List.of(lines), 0)).join();
  }
}
