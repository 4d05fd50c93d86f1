package io.entente.coordinator.internal.govern;

import io.entente.coordinator.internal.dispatch.Health;
import io.entente.coordinator.internal.dispatch.PlainCalls;
import io.entente.coordinator.internal.engine.Engine;
import io.entente.coordinator.internal.engine.Principal;
import io.entente.coordinator.internal.rules.Work;
import io.entente.protocol.internal.Kind;
import io.entente.protocol.internal.Limits;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import io.entente.protocol.internal.message.Message;
import io.entente.protocol.internal.message.Response;
import java.util.List;
import java.util.function.Consumer;

/** Holds plain calls to their token, to the limits and to their resource's breaker. */
final class CallGate {
  private final Engine engine;
  private final PlainCalls calls;
  private final Limiter limiter;
  private final Health health;
  private final Limits sizes;

  CallGate(Engine engine, PlainCalls calls, Limiter limiter, Health health, Limits sizes) {
    this.engine = engine;
    this.calls = calls;
    this.limiter = limiter;
    this.health = health;
    this.sizes = sizes;
  }

  void call(Message.PlainCall call, Principal who, Consumer<Response> to, long now) {
    try {
      check(call, who);
    } catch (RefusedException e) {
      to.accept(Response.Refusal.of(e));
      return;
    }
    Work work = new Work(who.name(), call.labels(), List.of(call.resource()));
    Applicant applicant =
        limiter.arrive(
            (self, then) -> admit(call, work, self, to, then), now + calls.timeoutMs(call), now);
    admit(call, work, applicant, to, now);
  }

  private void check(Message.PlainCall call, Principal who) {
    who.require(Principal.Role.CALLER, call.resource());
    sizes.checkCall(call.resource(), call.input(), call.labels(), call.timeoutMs());
    Kind kind = engine.kind(call.resource());
    if (kind != null && kind != Kind.SERVICE) {
      throw RefusedException.invalid(
          Text.quote(call.resource()) + " is " + kind + ", and takes calls only in a transaction");
    }
  }

  private void admit(
      Message.PlainCall call, Work work, Applicant applicant, Consumer<Response> to, long now) {
    String resource = call.resource();
    if (!health.admits(resource, now)) {
      to.accept(calls.orFallback(resource, Health.refusal(resource)));
      return;
    }
    List<Meter> meters = limiter.metersOf(work, now);
    Meter full = limiter.obstacle(meters, applicant, now);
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
      limiter.line(full, applicant, PlainCalls.weigh(call));
    } else {
      to.accept(full.refusal());
    }
  }
}
