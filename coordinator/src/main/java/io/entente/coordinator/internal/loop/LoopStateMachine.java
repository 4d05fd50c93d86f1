package io.entente.coordinator.internal.loop;

import io.entente.coordinator.internal.transaction.state.Fact;
import io.entente.coordinator.internal.transaction.state.JournalEntry;
import io.entente.coordinator.internal.transaction.state.TransactionState;
import io.entente.protocol.internal.RefusedException;
import java.util.Map;

/**
 * State and rules that run on the loop's thread, beside the engine. Like the engine, one does no
 * I/O and reads no clock. It writes through {@link LoopContext#output}, so what it records in a
 * command becomes durable together with the engine's records. An exception that leaves a method
 * halts the loop.
 */
public interface LoopStateMachine {
  /** Comes once, after the engine has recovered and before the first command. */
  default void start(long now) {}

  /** Comes every few milliseconds. */
  default void tick(long now) {}

  /** Comes after a turn's commands, before their batch leaves. */
  default void endTurn(long now) {}

  /** Hears that an event of any transaction is durable. */
  default void durable(JournalEntry entry) {}

  /** Hears that a fact of any state machine is durable. */
  default void durable(Fact fact, long now) {}

  /** Hears that the end of any transaction is durable. */
  default void finished(TransactionState transaction, long now) {}

  /** The stored documents that no longer validate, such as "job nightly", and why. */
  default Map<String, String> invalid() {
    return Map.of();
  }

  /** Its own calls that await an answer. A server that stops waits for them. */
  default int callsInFlight() {
    return 0;
  }

  /** Its figures for {@code /metrics}, by name. */
  default Map<String, Integer> gauges() {
    return Map.of();
  }

  /**
   * Something to do with one state machine. If it throws {@link RefusedException}, it has changed
   * nothing.
   */
  interface Command<S extends LoopStateMachine, T> {
    T apply(S machine, long now);
  }
}
