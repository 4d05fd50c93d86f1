package io.entente.coordinator.internal.features.calls;

import io.entente.coordinator.internal.dispatch.ResourceBreakers;
import io.entente.coordinator.internal.features.rules.LimitMeter;
import io.entente.coordinator.internal.features.rules.LimitedWork;
import io.entente.coordinator.internal.features.rules.Limiter;
import io.entente.coordinator.internal.features.rules.WaitingWork;
import io.entente.coordinator.internal.loop.LoopContext;
import io.entente.coordinator.internal.loop.LoopStateMachine;
import io.entente.coordinator.internal.transaction.engine.Engine;
import io.entente.coordinator.internal.transaction.state.Principal;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.message.Response;
import io.entente.protocol.internal.plan.Limits;
import io.entente.protocol.internal.plan.ResourceKind;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Holds plain calls to their token, to the limits and to their resource's breaker. */
public final class PlainCallMachine implements LoopStateMachine {
  private final Supplier<Response.@Nullable Refusal> admission;
  private final Engine engine;
  private final PlainCallDispatcher calls;
  private final Limiter limiter;
  private final ResourceBreakers breakers;
  private final Limits sizes;

  PlainCallMachine(LoopContext loop, Limiter limiter) {
    this.limiter = limiter;
    engine = loop.engine();
    calls = new PlainCallDispatcher(loop);
    breakers = loop.dispatcher().breakers();
    sizes = loop.settings().limits();
    admission = loop.admission();
  }

  @Override
  public int callsInFlight() {
    return calls.inFlight();
  }

  /**
   * Its response waits for no disk. So a server that is stopping takes none, but a full disk stops
   * none.
   */
  void call(Message.PlainCall call, Principal who, Consumer<Response> to, long now) {
    Response.Refusal refusal = admission.get();
    if (refusal != null && refusal.code() == ErrorCode.UNAVAILABLE) {
      to.accept(refusal);
      return;
    }
    try {
      check(call, who);
    } catch (RefusedException e) {
      to.accept(Response.Refusal.of(e));
      return;
    }
    LimitedWork work = new LimitedWork(who.name(), call.labels(), List.of(call.resource()));
    WaitingWork waiter =
        limiter.arrive(
            (self, then) -> admit(call, work, self, to, then), now + calls.timeoutMs(call), now);
    admit(call, work, waiter, to, now);
  }

  private void check(Message.PlainCall call, Principal who) {
    who.require(Principal.Role.CALLER, call.resource());
    sizes.checkCall(call.resource(), call.input(), call.labels(), call.timeoutMs());
    ResourceKind kind = engine.kind(call.resource());
    if (kind != null && kind != ResourceKind.SERVICE) {
      throw RefusedException.invalid(
          Text.quote(call.resource()) + " is " + kind + ", and takes calls only in a transaction");
    }
  }

  private void admit(
      Message.PlainCall call,
      LimitedWork work,
      WaitingWork waiter,
      Consumer<Response> to,
      long now) {
    String resource = call.resource();
    if (!breakers.admits(resource, now)) {
      to.accept(calls.orFallback(resource, ResourceBreakers.refusal(resource)));
      return;
    }
    List<LimitMeter> meters = limiter.metersOf(work, now);
    LimitMeter full = limiter.obstacle(meters, waiter, now);
    if (full == null) {
      breakers.admitted(resource, now);
      limiter.take(meters);
      calls.start(
          call,
          waiter.deadline,
          response -> {
            limiter.release(meters);
            to.accept(response);
          },
          now);
    } else if (limiter.mayWait(full, waiter, now)) {
      limiter.line(full, waiter, PlainCallDispatcher.weigh(call));
    } else {
      to.accept(full.refusal());
    }
  }
}
