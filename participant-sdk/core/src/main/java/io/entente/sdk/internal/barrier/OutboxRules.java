package io.entente.sdk.internal.barrier;

import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;

/**
 * A message's row, which its sender and the coordinator's check race to write. The caller rolls
 * back whatever this leaves uncommitted.
 */
public final class OutboxRules {
  private OutboxRules() {}

  /**
   * The row comes last, so that a check need not wait for a sender that hangs, and can fence it.
   */
  public static Answer send(RowAccess rows, Invocation call, BarrierStore.Work work)
      throws Exception {
    BarrierRow earlier = rows.lock(false);
    rows.rollback();
    if (earlier.state() != BarrierRow.State.NONE) {
      return repeat(earlier);
    }
    return settle(rows, rows.lockAfter(work), call, BarrierRow.State.TRIED);
  }

  public static Answer check(RowAccess rows, Invocation call) throws Exception {
    return settle(rows, rows.lock(true), call, BarrierRow.State.CANCELLED);
  }

  private static Answer settle(
      RowAccess rows, BarrierRow row, Invocation call, BarrierRow.State next) throws Exception {
    if (row.state() != BarrierRow.State.NONE) {
      return repeat(row);
    }
    if (call.began() < rows.horizon()) {
      return Answer.failed(
          "the message began before the barrier's purge horizon, so its row may be gone");
    }
    rows.store(BarrierRow.State.NONE, next, null);
    rows.commit();
    return repeat(new BarrierRow(next, null));
  }

  private static Answer repeat(BarrierRow row) {
    return row.state() == BarrierRow.State.TRIED
        ? Answer.done(Json.NULL)
        : Answer.rejected(
            "the local transaction had not committed in time, and can no longer commit");
  }
}
