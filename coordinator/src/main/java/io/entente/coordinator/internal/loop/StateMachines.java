package io.entente.coordinator.internal.loop;

import io.entente.coordinator.internal.transaction.engine.Effect;
import io.entente.coordinator.internal.transaction.engine.Engine;
import io.entente.coordinator.internal.transaction.engine.EngineOutput;
import io.entente.coordinator.internal.transaction.engine.NumberSource;
import io.entente.coordinator.internal.transaction.state.Principal;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.message.Request;
import io.entente.protocol.internal.message.Response;
import io.entente.protocol.internal.plan.Plan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * The state machines of one loop, and which messages they serve. They all join before the engine
 * recovers.
 */
public final class StateMachines {
  private final List<LoopStateMachine> all = new ArrayList<>();
  private final Map<Class<?>, MessageHandler<Message>> handlers = new HashMap<>();
  private final EngineOutput output;

  private NumberSource numbers = new NoNumbers();
  private Predicate<Plan> longRunning = plan -> false;

  StateMachines(EngineOutput output) {
    this.output = output;
  }

  public <S extends LoopStateMachine> S add(S machine) {
    all.add(machine);
    return machine;
  }

  /** One that has been added. */
  public <S extends LoopStateMachine> S get(Class<S> type) {
    return all.stream().filter(type::isInstance).map(type::cast).findAny().orElseThrow();
  }

  /** Has a type of message go to a handler. */
  public <M extends Message> void serve(Class<M> type, MessageHandler<M> handler) {
    handlers.put(type, (message, who, to, now) -> handler.handle(type.cast(message), who, to, now));
  }

  /** Like {@link #serve}, and the response leaves once all that has been recorded is durable. */
  public <M extends Message> void answer(Class<M> type, MessageHandler.Immediate<M> handler) {
    serve(
        type,
        (message, who, to, now) -> {
          try {
            output.release(new Effect.Reply(to, handler.answer(message, who, now)));
          } catch (RefusedException e) {
            output.refuse(to, e);
          }
        });
  }

  /**
   * Has the engine's requests go to the engine, or to a gate that passes on those which it lets in.
   */
  public void serveEngineRequests(MessageHandler<Request> handler) {
    Engine.REQUESTS.forEach(type -> serve(type, handler::handle));
  }

  public void drawNumbersFrom(NumberSource numbers) {
    this.numbers = numbers;
  }

  /** Names the plans whose calls may take hours. */
  public void treatAsLongRunning(Predicate<Plan> plans) {
    longRunning = longRunning.or(plans);
  }

  List<LoopStateMachine> all() {
    return all;
  }

  NumberSource numbers() {
    return numbers;
  }

  boolean isLongRunning(Plan plan) {
    return longRunning.test(plan);
  }

  void handle(Message message, Principal who, Consumer<Response> to, long now) {
    MessageHandler<Message> handler = handlers.get(message.getClass());
    if (handler != null) {
      handler.handle(message, who, to, now);
    } else {
      to.accept(
          new Response.Refusal(
              ErrorCode.UNSUPPORTED,
              "this coordinator does not serve " + message.getClass().getSimpleName()));
    }
  }

  private static final class NoNumbers implements NumberSource {
    @Override
    public void check(Plan plan) {
      if (!plan.numbers().isEmpty()) {
        throw new RefusedException(ErrorCode.UNSUPPORTED, "this coordinator has no sequences");
      }
    }

    @Override
    public Map<String, Long> drawFor(Plan plan) {
      check(plan);
      return Map.of();
    }
  }
}
