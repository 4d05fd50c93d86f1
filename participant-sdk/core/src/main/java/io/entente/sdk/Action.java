package io.entente.sdk;

import org.jspecify.annotations.Nullable;

/**
 * The handler of work that is never undone: a pivot, a step after one, a message's consumer or a
 * callback. Many threads call it at once. An exception undoes the local transaction, and the call
 * is tried again.
 *
 * @param <I> the input
 * @param <R> the result
 */
@FunctionalInterface
public interface Action<I extends @Nullable Object, R extends @Nullable Object> {
  /**
   * Does the work.
   *
   * @throws Rejected to say no. Before the decision that rolls the transaction back; after it there
   *     is no "no", and the call is tried again.
   */
  R run(Branch branch, I input) throws Exception;

  /**
   * As {@link Tcc#allowsGroupCommit}: if so, calls that are waiting may share a local transaction.
   */
  default boolean allowsGroupCommit() {
    return false;
  }
}
