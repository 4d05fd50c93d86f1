package io.entente.coordinator.internal.transaction.state;

import io.entente.protocol.internal.plan.Mode;
import java.util.List;

/** Where a step goes in an open saga, if its caller does not say. */
public final class SagaOrder {
  private SagaOrder() {}

  /**
   * The step that an added one follows: the latest that its caller may have results of. One that is
   * sent again follows what it did the first time. In other modes it follows none.
   */
  public static List<String> stepsBefore(TransactionState saga, String name, Principal who) {
    if (saga.plan().mode() != Mode.SAGA) {
      return List.of();
    }
    List<String> before = List.of();
    for (BranchState step : saga.branches()) {
      if (step.name().equals(name)) {
        return step.plan().after();
      } else if (!step.plan().isCallback()
          && !step.plan().callerRun()
          && who.covers(Principal.Role.CALLER, step.plan())) {
        before = List.of(step.name());
      }
    }
    return before;
  }
}
