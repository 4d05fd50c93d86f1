package io.entente.sdk.internal.barrier;

import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.protocol.internal.plan.Phase;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Several calls' way through the barrier in one local transaction. They all succeed, or the group
 * comes to nothing and each is left to {@link BarrierRules}. The caller rolls back whatever this
 * leaves uncommitted.
 */
public final class GroupRules {
  /** A result is sent along to be compared with the row's, which pays only if it is short. */
  private static final int MAX_RESULT_BYTES = 4096;

  private GroupRules() {}

  /** Whether the call itself says what its row should hold, so that the row need not be read. */
  public static boolean isPredictable(Invocation call) {
    return call.phase() != Phase.CHECK
        && (call.phase().isForward()
            || (call.result() != null && call.result().size() <= MAX_RESULT_BYTES));
  }

  /** The state of a row whose call of this phase is done. */
  public static BarrierRow.State stateAfter(Phase phase) {
    return phase.isForward()
        ? BarrierRow.State.TRIED
        : phase == Phase.CONFIRM ? BarrierRow.State.CONFIRMED : BarrierRow.State.CANCELLED;
  }

  /** Gives each member's answer, or null if nothing was committed. */
  public static @Nullable List<Answer> run(RowGroup rows, List<BarrierStore.Member> group)
      throws Exception {
    if (!rows.lock()) {
      return null;
    }
    boolean forward = group.get(0).call().phase().isForward();
    List<Answer> answers = new ArrayList<>();
    long oldest = Long.MAX_VALUE;
    for (BarrierStore.Member member : group) {
      Answer answer;
      try {
        answer = member.work().run(rows.local(), forward ? null : member.call().result());
      } finally {
        rows.requireGroupable(); // The handler may have caught that, or wrapped it.
      }
      if (answer.verdict() != Answer.Verdict.DONE) {
        return null; // Not even a no counts, since it may rest on writes that are now undone.
      }
      answers.add(answer);
      oldest = Math.min(oldest, member.call().liveSince());
    }
    if (forward && oldest < rows.horizon()) {
      return null;
    }
    rows.store(answers);
    rows.commit();
    return answers;
  }
}
