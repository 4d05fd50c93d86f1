package io.entente.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.entente.protocol.ErrorCode;
import io.entente.sdk.EntenteException;
import io.entente.sdk.Outcome;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FloodTest extends Rig {
  private static final int OPEN = 120;

  @Override
  Map<String, String> settings() {
    return Map.of("max-open", "" + OPEN);
  }

  @Test
  void everyRefusalOfABusyClientNamesItsCauseAndBeginsNothing() {
    List<CompletableFuture<Outcome>> accepted =
        IntStream.range(0, OPEN).mapToObj(i -> Stock.order(caller, "x" + i).runAsync()).toList();
    for (int i = 0; i < 200; i++) {
      EntenteException refusal =
          catchThrowableOfType(EntenteException.class, Stock.order(caller, "y")::run);
      assertThat(refusal.code()).isEqualTo(ErrorCode.OVERLOADED);
      assertThat(refusal)
          .hasMessageContaining("max-open")
          .hasStackTraceContaining(FloodTest.class.getName());
      assertThatThrownBy(Stock.order(caller, "y").runAsync()::get)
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
        .until(() -> Stock.order(caller, "y").run() instanceof Outcome.Committed);
  }
}
