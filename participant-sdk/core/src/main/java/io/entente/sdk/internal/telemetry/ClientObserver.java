package io.entente.sdk.internal.telemetry;

import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import io.entente.protocol.internal.plan.Plan;
import io.entente.protocol.internal.plan.Trace;
import io.entente.sdk.internal.BoundedExecutor;
import org.jspecify.annotations.Nullable;

/**
 * Hears what one client does. Any thread may call it, the event loop too, so only {@link #close}
 * may block.
 */
public interface ClientObserver {
  /** Follows one call to a handler, on the thread that runs it. */
  interface Watch {
    void ended(Result result, Answer answer, @Nullable Throwable thrown);

    /** Comes instead of {@link #ended} if the call's group was undone, and it will run again. */
    default void undone() {}
  }

  /** What an answer means to the coordinator. */
  enum Result {
    DONE,
    REJECTED,
    FAILED;

    /** After the decision there is no "no". */
    public static Result of(Invocation call, Answer answer) {
      return switch (answer.verdict()) {
        case DONE -> DONE;
        case REJECTED -> call.decided() ? FAILED : REJECTED;
        default -> FAILED;
      };
    }
  }

  /** The calling thread's trace context. */
  default @Nullable Trace trace() {
    return null;
  }

  /** The client serves a resource. It may say so twice. */
  default void serves(String resource, BoundedExecutor forward, BoundedExecutor phaseTwo) {}

  /** This thread is about to run a handler, for the coordinator or as the branch's own caller. */
  default @Nullable Watch began(Invocation call, boolean byCaller) {
    return null;
  }

  /** A transaction that this client initiated has ended for its caller. */
  default void ended(Plan plan, ReportedOutcome ending, long nanos) {}

  /** Comes once the client's work is over, and before it disconnects. */
  default void close() {}
}
