package io.entente.coordinator.internal.transaction.engine;

import io.entente.coordinator.internal.transaction.state.Fact;
import io.entente.coordinator.internal.transaction.state.JournalEntry;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.message.Response;
import java.util.function.Consumer;

/** Where the engine puts what it decides. No method may call back into the engine. */
public interface EngineOutput {
  void record(JournalEntry entry);

  /** What one command records becomes durable together. */
  void record(Fact fact);

  /** Releases an effect, in order, once everything recorded before it is durable. */
  void release(Effect effect);

  /** Releases a reply that stays true even if the records that are not yet durable are lost. */
  void releaseEarly(Effect.Reply reply);

  /**
   * Releases a reply that something does not exist. It rests on no record, but on knowing them all.
   */
  void releaseAbsence(Effect.Reply reply);

  /**
   * Releases a refusal. One for overload does not wait for a slow disk, which is when it is needed.
   */
  default void refuse(Consumer<Response> to, RefusedException refusal) {
    Effect.Reply reply = new Effect.Reply(to, Response.Refusal.of(refusal));
    if (refusal.code() == ErrorCode.OVERLOADED) {
      releaseAbsence(reply);
    } else {
      release(reply);
    }
  }
}
