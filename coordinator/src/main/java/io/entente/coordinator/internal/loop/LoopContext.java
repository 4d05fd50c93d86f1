package io.entente.coordinator.internal.loop;

import io.entente.coordinator.internal.dispatch.Dispatcher;
import io.entente.coordinator.internal.transaction.engine.Engine;
import io.entente.coordinator.internal.transaction.engine.EngineEnvironment;
import io.entente.coordinator.internal.transaction.engine.EngineOutput;
import io.entente.coordinator.internal.transaction.engine.EngineSettings;
import io.entente.coordinator.internal.transaction.state.DurableState;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.message.Response;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * What a state machine may use of its loop. The engine has not recovered yet when it gets this.
 *
 * @param admission gives a cause outside the loop to refuse new work for, or null
 * @param machines where it joins the loop
 */
public record LoopContext(
    EngineSettings settings,
    DurableState state,
    EngineOutput output,
    Engine engine,
    EngineEnvironment environment,
    Dispatcher dispatcher,
    Supplier<Response.@Nullable Refusal> admission,
    RandomGenerator random,
    long startedAt,
    StateMachines machines) {
  /** Why the disk can take no more documents, or null. */
  public @Nullable String noRoom() {
    Response.Refusal refusal = admission.get();
    return refusal != null && refusal.code() == ErrorCode.OVERLOADED ? refusal.detail() : null;
  }
}
