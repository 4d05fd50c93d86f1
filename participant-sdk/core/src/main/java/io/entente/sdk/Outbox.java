package io.entente.sdk;

import io.entente.sdk.internal.serving.OutboxSender;

/**
 * A sender's database, for {@link MessagePlan#send(Outbox, Work)}. If a sender goes quiet, the
 * coordinator asks any instance that has opened the outbox, and the barrier's row answers.
 */
public final class Outbox {
  final OutboxSender sender;

  /** A message's local transaction. */
  @FunctionalInterface
  public interface Work {
    /** Writes through {@link Branch#local}. Returning commits, and an exception rolls back. */
    void run(Branch branch) throws Exception;
  }

  Outbox(OutboxSender sender) {
    this.sender = sender;
  }
}
