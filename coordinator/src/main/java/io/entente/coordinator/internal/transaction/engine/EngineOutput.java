package io.entente.coordinator.internal.transaction.engine;

import io.entente.coordinator.internal.transaction.state.Fact;
import io.entente.coordinator.internal.transaction.state.JournalEntry;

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
}
