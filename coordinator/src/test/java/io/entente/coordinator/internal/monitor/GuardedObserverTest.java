package io.entente.coordinator.internal.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import io.entente.coordinator.internal.dispatch.Instance;
import io.entente.coordinator.internal.loop.Loop;
import io.entente.coordinator.internal.transaction.engine.Call;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.protocol.internal.plan.Phase;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class GuardedObserverTest {
  private final Invocation call =
      new Invocation("x", 1, "a", "r", Phase.TRY, false, Json.NULL, null, Map.of(), Map.of(), null);
  private final List<String> reached = new ArrayList<>();

  private <T> T broken(Class<T> type) {
    return type.cast(
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              reached.add(method.getName());
              throw new NoSuchMethodError("another version of a library");
            }));
  }

  @Test
  void anObserverThatThrowsLosesItsOwnWorkAndNoCall() {
    GuardedObserver guarded = new GuardedObserver(broken(Loop.Observer.class));
    assertThat(guarded.departed(null, call, null).invocation()).isSameAs(call);
    guarded.durable(null);
    guarded.finished(null);
    guarded.refused(ErrorCode.OVERLOADED);
    Loop.Observer failsLater =
        new Loop.Observer() {
          @Override
          public ObservedAttempt departed(Call owed, Invocation invocation, Instance to) {
            return broken(ObservedAttempt.class);
          }
        };
    new GuardedObserver(failsLater).departed(null, call, null).ended(Answer.done(null));
    assertThat(reached).containsExactly("departed", "durable", "finished", "refused", "ended");
  }
}
