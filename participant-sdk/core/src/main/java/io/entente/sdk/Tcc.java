package io.entente.sdk;

import org.jspecify.annotations.Nullable;

/**
 * The handler of a Try/Confirm/Cancel resource. Many threads call it at once, and the phases of one
 * branch may run on different instances. An exception undoes the local transaction, and the call is
 * tried again.
 *
 * @param <I> the input
 * @param <R> the result of Try
 */
public interface Tcc<I extends @Nullable Object, R extends @Nullable Object> {

  /**
   * Try: checks the request and sets aside what it needs, so that Confirm cannot fail for a
   * business reason.
   *
   * @throws Rejected to say no, which rolls the transaction back
   */
  R reserve(Branch branch, I input) throws Exception;

  /** Makes the reservation final. */
  void confirm(Branch branch, I input, R result) throws Exception;

  /**
   * Releases the reservation. Behind a barrier it runs only after a Try that succeeded, unless
   * {@link #hasOutsideEffects} says otherwise.
   */
  void cancel(Branch branch, I input, R result) throws Exception;

  /**
   * Whether Try has effects that its local transaction does not cover, such as a call to another
   * service. If so, Cancel also runs, with a null result, when Try failed, was rejected or never
   * came; and those effects are the handler's own to deduplicate, by {@link Branch#key}.
   */
  default boolean hasOutsideEffects() {
    return false;
  }

  /**
   * Whether calls that are waiting may share one local transaction, which a JDBC barrier makes
   * several times faster. Say so only if the handler is quick, has no effect outside that
   * transaction, and locks the rows that it reads. If one call of a group fails or is rejected, all
   * are undone and run again alone.
   */
  default boolean allowsGroupCommit() {
    return false;
  }
}
