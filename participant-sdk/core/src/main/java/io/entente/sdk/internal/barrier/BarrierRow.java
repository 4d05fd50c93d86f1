package io.entente.sdk.internal.barrier;

import io.entente.protocol.internal.Json;
import org.jspecify.annotations.Nullable;

/**
 * What a store knows of one branch.
 *
 * @param answer the forward call's result, or as plain UTF-8 text the reason for its rejection
 */
public record BarrierRow(State state, @Nullable Json answer) {
  public static final BarrierRow NONE = new BarrierRow(State.NONE, null);

  /** The names are the stored format. */
  public enum State {
    /** Nothing has happened. Such a row exists only to be locked. */
    NONE,
    TRIED,
    REJECTED,
    CONFIRMED,
    CANCELLED
  }
}
