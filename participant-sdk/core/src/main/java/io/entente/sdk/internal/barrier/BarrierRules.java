package io.entente.sdk.internal.barrier;

import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;

/**
 * One call's way through the barrier: the table in docs/reference/barrier.md. The caller rolls back
 * whatever this leaves uncommitted.
 */
public final class BarrierRules {
  private final RowAccess rows;
  private final Invocation call;
  private final boolean outsideEffects;
  private final BarrierStore.Work work;

  public BarrierRules(
      RowAccess rows, Invocation call, boolean outsideEffects, BarrierStore.Work work) {
    this.rows = rows;
    this.call = call;
    this.outsideEffects = outsideEffects;
    this.work = work;
  }

  public Answer run() throws Exception {
    return switch (call.phase()) {
      case TRY, ACTION -> forward();
      case CONFIRM -> confirm();
      case CANCEL, COMPENSATE -> cancel();
      case CHECK -> throw new IllegalArgumentException("a check is for an outbox");
    };
  }

  private Answer forward() throws Exception {
    boolean expired = outsideEffects && isExpiredAhead();
    BarrierRow row = rows.lock(true);
    if (row.state() != BarrierRow.State.NONE) {
      return repeat(row);
    }
    if (expired) {
      return tooOld();
    }
    Answer answer = work.run(rows.local(), null);
    if (answer.verdict() == Answer.Verdict.REJECTED) {
      // After the decision a no is not stored, so that a retry can succeed.
      return call.decided() ? answer : reject(answer);
    }
    if (answer.verdict() != Answer.Verdict.DONE) {
      return answer;
    }
    // The horizon is read after the lock, which makes it exact, and after the handler, since on
    // MySQL the first plain read fixes the snapshot that the handler's own reads would get.
    if (call.liveSince() < rows.horizon()) {
      return tooOld();
    }
    rows.store(BarrierRow.State.NONE, BarrierRow.State.TRIED, answer.result());
    rows.commit();
    return answer;
  }

  /** Undoing the handler's writes lets go of the row, so a duplicate may have got there first. */
  private Answer reject(Answer rejection) throws Exception {
    rows.rollback();
    BarrierRow row = rows.lock(true);
    if (row.state() != BarrierRow.State.NONE) {
      return repeat(row);
    }
    rows.store(BarrierRow.State.NONE, BarrierRow.State.REJECTED, Json.of(rejection.explanation()));
    rows.commit();
    return rejection;
  }

  private Answer confirm() throws Exception {
    BarrierRow row = rows.lock(false);
    return switch (row.state()) {
      case TRIED -> settle(row, BarrierRow.State.CONFIRMED, rows.runLocked(work, row.answer()));
      case CONFIRMED -> Answer.done(null);
      case NONE -> Answer.failed("cannot confirm: this barrier store has no Try of the branch");
      case REJECTED, CANCELLED -> contradiction(row);
    };
  }

  private Answer cancel() throws Exception {
    // Below the horizon, a missing row is one that was settled and purged.
    boolean runUntried = outsideEffects && !isExpiredAhead();
    BarrierRow row = rows.lock(true);
    if (hasLostItsTry(row)) {
      return Answer.failed(
          call.phase()
              + " cannot run: the coordinator knows that the branch took effect, but the barrier"
              + " store has lost its row; undo the work by hand, and resolve the branch");
    }
    return switch (row.state()) {
      case TRIED -> settle(row, BarrierRow.State.CANCELLED, rows.runLocked(work, row.answer()));
      case NONE ->
          settle(
              row,
              BarrierRow.State.CANCELLED,
              runUntried ? work.run(rows.local(), null) : Answer.done(null));
      case REJECTED ->
          runUntried
              ? settle(row, BarrierRow.State.CANCELLED, rows.runLocked(work, null))
              : Answer.done(null);
      case CANCELLED -> Answer.done(null);
      case CONFIRMED -> contradiction(row);
    };
  }

  /**
   * A result shows that the row was TRIED. If it is REJECTED now, a duplicate of the Try has come
   * since the loss. Below the horizon the branch was settled, and its row purged.
   */
  private boolean hasLostItsTry(BarrierRow row) throws Exception {
    return call.result() != null
        && (row.state() == BarrierRow.State.NONE || row.state() == BarrierRow.State.REJECTED)
        && call.liveSince() >= rows.horizon();
  }

  private Answer settle(BarrierRow row, BarrierRow.State next, Answer answer) throws Exception {
    if (answer.verdict() == Answer.Verdict.DONE) {
      rows.store(row.state(), next, answer.result());
      rows.commit();
    }
    return answer;
  }

  /** For handlers that a rollback cannot undo, looks at the horizon before they run. */
  private boolean isExpiredAhead() throws Exception {
    long horizon = rows.horizon();
    rows.rollback();
    return call.liveSince() < horizon;
  }

  private static Answer repeat(BarrierRow row) {
    return switch (row.state()) {
      case TRIED, CONFIRMED -> Answer.done(row.answer());
      case REJECTED -> Answer.rejected(String.valueOf(row.answer()));
      case CANCELLED -> Answer.rejected("the branch has been cancelled");
      case NONE -> throw new IllegalArgumentException("nothing to repeat");
    };
  }

  private static Answer tooOld() {
    return Answer.rejected("the transaction began before the barrier's purge horizon");
  }

  private Answer contradiction(BarrierRow row) {
    return Answer.failed(call.phase() + " cannot run: the barrier's row is " + row.state());
  }
}
