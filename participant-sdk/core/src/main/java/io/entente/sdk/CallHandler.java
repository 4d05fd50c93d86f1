package io.entente.sdk;

import org.jspecify.annotations.Nullable;

/**
 * The handler of plain calls, which are part of no transaction and pass no barrier. Many threads
 * call it at once. Where the rules retry or hedge, one call may run more than once.
 *
 * @param <I> the input
 * @param <R> the result
 */
@FunctionalInterface
public interface CallHandler<I extends @Nullable Object, R extends @Nullable Object> {
  /**
   * Answers a call. Any exception but {@link Rejected} is a failure.
   *
   * @throws Rejected to say no, which is never retried and does not count against the service
   */
  R call(I input) throws Exception;
}
