package io.entente.sdk;

import io.entente.protocol.internal.plan.Mode;
import io.entente.sdk.internal.client.CoordinatorClient;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A Try/Confirm/Cancel transaction that is submitted whole. The coordinator drives every phase, so
 * it ends even if the caller dies.
 */
public final class TccPlan extends PlanBuilder<TccPlan> {
  TccPlan(CoordinatorClient caller, String xid) {
    super(caller, xid);
  }

  /** Adds a branch, whose Try runs in parallel with the others unless {@link #after} orders it. */
  public <I extends @Nullable Object> TccPlan branch(
      String name, Resource<I, ?> resource, I input) {
    return add(caller.payloads.branch(name, resource, input));
  }

  /**
   * Runs the transaction. Returns when phase two has finished or, if a participant is slow, with
   * the decision alone.
   *
   * @throws EntenteException if the plan is refused
   */
  public Outcome run() {
    return caller.await(options.xid, submit(Mode.TCC));
  }

  /** Like {@link #run}, and a refusal fails the future. Cancelling it does not roll back. */
  public CompletableFuture<Outcome> runAsync() {
    return caller.handOver(submit(Mode.TCC));
  }
}
