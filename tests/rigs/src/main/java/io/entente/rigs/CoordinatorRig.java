package io.entente.rigs;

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
public abstract class CoordinatorRig {
  public final StockResource stock = new StockResource();
  public final Deque<AutoCloseable> owned = new ArrayDeque<>(List.of(stock));
  public final TestCoordinator coordinator = own(TestCoordinator.start(settings()));
  public final Entente caller = own(client("shop").connect());

  public Map<String, String> settings() {
    return Map.of();
  }

  /** Waits long for phase two, so that a slow machine changes no outcome. */
  public EntenteBuilder client(String application) {
    return Entente.builder(coordinator.address(), application).phaseTwoWait(Duration.ofMinutes(1));
  }

  public Entente serveStock() {
    return stock.servedBy(own(client("warehouse").connect()));
  }

  public <T extends AutoCloseable> T own(T resource) {
    owned.push(resource);
    return resource;
  }

  /** Runs a command against the coordinator. */
  public CommandRun entente(String... arguments) {
    return CommandRun.run(
        Map.of("ENTENTE_SERVER", coordinator.httpAddress().toString()), arguments);
  }

  public static ConditionFactory eventually() {
    return await().atMost(Duration.ofMinutes(1)).pollInterval(Duration.ofMillis(20));
  }

  @AfterEach
  void closeAll() throws Exception {
    for (AutoCloseable each : owned) {
      each.close();
    }
  }
}
