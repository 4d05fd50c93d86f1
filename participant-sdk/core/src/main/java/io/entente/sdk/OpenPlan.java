package io.entente.sdk;

import static java.util.Objects.requireNonNull;

import io.entente.protocol.RetryPolicy;
import io.entente.protocol.internal.plan.Mode;
import io.entente.protocol.internal.plan.Plan;
import io.entente.sdk.internal.client.BodyScope;
import io.entente.sdk.internal.client.CoordinatorClient;
import io.entente.sdk.internal.client.PlanOptions;
import io.entente.sdk.internal.serving.CallRunner;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** The terms of a transaction whose branches are added by code as it runs. */
public final class OpenPlan {
  private final CoordinatorClient caller;
  private final CallRunner participant;
  private final PlanOptions options;

  /**
   * Whether to leave the xid free if the body ends before it has asked anything of the coordinator.
   * Such a run may be the duplicate of one that has not reached the coordinator yet, as when it has
   * found a lock of the application's taken, and must not decide the transaction with no work in
   * it.
   */
  private final boolean beginsOnlyWithWork;

  OpenPlan(
      CoordinatorClient caller, CallRunner participant, String xid, boolean beginsOnlyWithWork) {
    this.beginsOnlyWithWork = beginsOnlyWithWork;
    this.caller = caller;
    this.participant = participant;
    options = new PlanOptions(caller.observers, xid);
  }

  /** Sets the time allowed until the decision. The coordinator's default is 60 seconds. */
  public OpenPlan timeout(Duration timeout) {
    options.timeout(timeout);
    return this;
  }

  /**
   * Sets the retry policy of all its branches, over those of their resources and the coordinator.
   */
  public OpenPlan retry(RetryPolicy policy) {
    options.retry = requireNonNull(policy, "policy");
    return this;
  }

  /**
   * Draws a number at the commit, as {@link PlanBuilder#number} does. {@link Entente#outcome} has
   * it.
   */
  public OpenPlan number(String sequence) {
    options.number(sequence);
    return this;
  }

  /** Adds a label to find the transaction by. */
  public OpenPlan label(String name, String value) {
    options.label(name, value);
    return this;
  }

  <T extends @Nullable Object> T runLocking(Callable<T> work) throws Exception {
    return new BodyScope(caller, options.plan(Mode.TCC, true, List.of(), null), false)
        .runLocking(work);
  }

  /** Runs the body as {@link Entente#inTransaction} does. */
  public <T extends @Nullable Object> T run(Transaction.Body<T> body) {
    Plan plan = options.plan(Mode.TCC, true, List.of(), null);
    BodyScope.Work<T> work =
        scope -> body.run(new Transaction(scope, caller, participant, "", null));
    return caller.observers.transact(
        plan, () -> new BodyScope(caller, plan, beginsOnlyWithWork).run(work));
  }
}
