package io.entente.coordinator.internal.api.http.routes;

import io.entente.coordinator.internal.document.DocumentCodec;
import io.entente.coordinator.internal.document.PlanDocument;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.message.Request;
import io.entente.protocol.internal.plan.Plan;
import io.entente.simulation.FuzzLoop;

/** Any body is a refusal, or a plan that the real loop can run. */
public final class PlanTarget {
  private static final DocumentCodec BODIES = new DocumentCodec();

  private PlanTarget() {}

  public static Plan read(byte[] body) {
    return BODIES.read(body, PlanDocument.class).toPlan(null);
  }

  public static void fuzzerTestOneInput(byte[] body) {
    Plan plan;
    try {
      plan = read(body);
    } catch (RefusedException refused) {
      return;
    }
    FuzzLoop fuzzLoop = new FuzzLoop();
    fuzzLoop.ask(new Request.Submit(plan, null, 0));
    fuzzLoop.ask(new Request.Submit(plan, null, 1));
    fuzzLoop.finish();
  }
}
