package io.entente.coordinator.internal.dispatch;

import io.entente.coordinator.internal.transaction.engine.Call;
import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.message.Invocation;
import org.jspecify.annotations.Nullable;

/** Sees attempts come and go. It may choose their trace context, and changes nothing else. */
public interface CallObserver {
  /** One attempt that has left. */
  interface ObservedAttempt {
    /** What to send. */
    Invocation invocation();

    /** Comes at most once: with the answer, or with the failure that stands in for it. */
    void ended(Answer answer);
  }

  ObservedAttempt departed(Call call, Invocation invocation, Instance to);

  /** A resource, or one instance of it, has been cut off from new work or restored. */
  default void breakerChanged(String resource, @Nullable Instance instance, boolean cutOff) {}

  /** For those who watch nothing. */
  record UnobservedAttempt(Invocation invocation) implements ObservedAttempt {
    @Override
    public void ended(Answer answer) {}
  }
}
