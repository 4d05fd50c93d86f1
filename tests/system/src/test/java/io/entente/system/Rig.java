package io.entente.system;

import static org.awaitility.Awaitility.await;

import io.entente.sdk.Entente;
import io.entente.sdk.EntenteBuilder;
import io.entente.testkit.TestCoordinator;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;

/** A coordinator, a served resource and a caller, for the tests that extend it. */
abstract class Rig {
  final Stock stock = new Stock();
  final Deque<AutoCloseable> owned = new ArrayDeque<>(List.of(stock));
  final TestCoordinator coordinator = own(TestCoordinator.start(settings()));
  final Entente caller = own(client("shop").connect());

  Map<String, String> settings() {
    return Map.of();
  }

  /** Waits long for phase two, so that a slow machine changes no outcome. */
  EntenteBuilder client(String application) {
    return Entente.builder(coordinator.address(), application).phaseTwoWait(Duration.ofMinutes(1));
  }

  Entente serveStock() {
    return stock.servedBy(own(client("warehouse").connect()));
  }

  <T extends AutoCloseable> T own(T resource) {
    owned.push(resource);
    return resource;
  }

  /** Runs a command against the coordinator. */
  Command entente(String... arguments) {
    return Command.run(Map.of("ENTENTE_SERVER", coordinator.httpAddress().toString()), arguments);
  }

  static ConditionFactory eventually() {
    return await().atMost(Duration.ofMinutes(1)).pollInterval(Duration.ofMillis(20));
  }

  @AfterEach
  void closeAll() throws Exception {
    for (AutoCloseable each : owned) {
      each.close();
    }
  }
}
