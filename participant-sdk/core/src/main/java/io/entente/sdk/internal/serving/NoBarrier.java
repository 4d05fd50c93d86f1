package io.entente.sdk.internal.serving;

import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.sdk.Barrier;
import io.entente.sdk.internal.barrier.BarrierStore;
import org.jspecify.annotations.Nullable;

/** Passes every call through, with the result that the coordinator holds. */
public final class NoBarrier implements Barrier, BarrierStore {
  @Override
  public String open() {
    return "none";
  }

  /** With no rows, it has nothing that another coordinator could harm. */
  @Override
  public @Nullable String bind(@Nullable String coordinator) {
    return null;
  }

  @Override
  public Answer run(Invocation call, boolean outsideEffects, Work work) throws Exception {
    return work.run(null, call.result());
  }

  @Override
  public void purge(long horizon) {
    // There are no rows.
  }
}
