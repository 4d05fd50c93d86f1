package io.entente.sdk;

import io.entente.sdk.internal.serving.NoBarrier;

/**
 * Makes each phase of a branch take effect at most once, a Cancel without a Try do nothing, and a
 * Try after its Cancel be refused; and the same of an action and its compensation. Get one from a
 * store's module, such as {@code JdbcBarrier}; this interface is not for users to implement.
 */
public interface Barrier {

  /**
   * No barrier. The handler gets duplicates, a Cancel with no Try and so a null result, and a Try
   * after its Cancel, perhaps at the same time, and must deal with them itself.
   */
  static Barrier none() {
    return new NoBarrier();
  }
}
