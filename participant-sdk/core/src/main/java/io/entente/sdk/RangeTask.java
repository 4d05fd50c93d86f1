package io.entente.sdk;

import org.jspecify.annotations.Nullable;

/**
 * The handler of a job's task that has a {@code split}. Its keys are found once for each run, and
 * cut into ranges of equal width, which run side by side on all instances. Each takes effect once,
 * behind the barrier. An exception undoes its local transaction, and it is tried again.
 *
 * @param <I> the input
 * @param <R> the result of one part
 */
public interface RangeTask<I extends @Nullable Object, R extends @Nullable Object> {
  /** The keys to work on, such as a table's lowest to its highest. */
  KeyRange keys(Branch branch, I input) throws Exception;

  /** Does the work for one range, which is never empty. */
  R run(Branch branch, I input, KeyRange part) throws Exception;
}
