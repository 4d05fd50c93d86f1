package io.entente.coordinator.internal.features.calls;

import io.entente.coordinator.internal.dispatch.ResourceBreakers;
import io.entente.coordinator.internal.features.rules.LimitMeter;
import io.entente.coordinator.internal.features.rules.LimitedWork;
import io.entente.coordinator.internal.features.rules.Limiter;
import io.entente.coordinator.internal.features.rules.WaitingWork;
import io.entente.coordinator.internal.transaction.engine.Engine;
import io.entente.coordinator.internal.transaction.state.Principal;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.message.Response;
import io.entente.protocol.internal.plan.Limits;
import io.entente.protocol.internal.plan.ResourceKind;
import java.util.List;
import java.util.function.Consumer;

/** Holds plain calls to their token, to the limits and to their resource's breaker. */
public final class PlainCallMachine {
  private final Engine engine;
  private final PlainCallDispatcher calls;
  private final Limiter limiter;
  private final ResourceBreakers health;
  private final Limits sizes;

  public PlainCallMachine(
      Engine engine,
      PlainCallDispatcher calls,
      Limiter limiter,
      ResourceBreakers health,
      Limits sizes) {
    this.engine = engine;
    this.calls = calls;
    this.limiter = limiter;
    this.health = health;
    this.sizes = sizes;
  }

  public void call(Message.PlainCall call, Principal who, Consumer<Response> to, long now) {
    try {
      check(call, who);
    } catch (RefusedException e) {
      to.accept(Response.Refusal.of(e));
      return;
    }
    LimitedWork work = new LimitedWork(who.name(), call.labels(), List.of(call.resource()));
    WaitingWork applicant =
        limiter.arrive(
            (self, then) -> admit(call, work, self, to, then), now + calls.timeoutMs(call), now);
    admit(call, work, applicant, to, now);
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
      WaitingWork applicant,
      Consumer<Response> to,
      long now) {
    String resource = call.resource();
    if (!health.admits(resource, now)) {
      to.accept(calls.orFallback(resource, ResourceBreakers.refusal(resource)));
      return;
    }
    List<LimitMeter> meters = limiter.metersOf(work, now);
    LimitMeter full = limiter.obstacle(meters, applicant, now);
    if (full == null) {
      health.admitted(resource, now);
      limiter.take(meters);
      calls.start(
          call,
          applicant.deadline,
          response -> {
            limiter.release(meters);
            to.accept(response);
          },
          now);
    } else if (limiter.mayWait(full, applicant, now)) {
      limiter.line(full, applicant, PlainCallDispatcher.weigh(call));
    } else {
      to.accept(full.refusal());
    }
  }
}
