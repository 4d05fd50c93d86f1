package io.entente.sdk.idempotence;

import org.jspecify.annotations.Nullable;

/**
 * What has become of a key that is run once.
 *
 * @param <R> its result
 */
@SuppressWarnings("UnusedTypeParameter") // It ties the cases to one type of result.
public sealed interface KeyState<R extends @Nullable Object> {
  /**
   * It has not begun, or it failed, or its record has expired. A request on its way may yet run it.
   */
  record Absent<R extends @Nullable Object>() implements KeyState<R> {}

  /** A holder is at work. */
  record Running<R extends @Nullable Object>() implements KeyState<R> {}

  /**
   * Its holder's lease has lapsed, or its work did not learn a transaction's outcome. The work may
   * have taken effect, so {@link Idempotence#run} refuses the key. A slow holder may yet finish.
   */
  record Abandoned<R extends @Nullable Object>() implements KeyState<R> {}

  /** It has run. */
  record Done<R extends @Nullable Object>(R result) implements KeyState<R> {}
}
