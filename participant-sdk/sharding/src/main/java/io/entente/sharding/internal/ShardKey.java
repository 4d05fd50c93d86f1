package io.entente.sharding.internal;

import java.time.DateTimeException;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * One term of a placement: it sorts the values of a column into groups, numbered from 0. Stored
 * rows depend on these functions, so none may ever change.
 *
 * @param text the term in its normal form
 * @param function what it is apart from its column; equal functions group equal values alike
 * @param column empty for a hint
 */
public record ShardKey(String text, String function, String column, int groups, Grouping grouping) {

  /** Gives a number, which is taken modulo the groups. */
  interface Grouping {
    long of(Object value, Map<String, ToLongFunction<String>> custom);
  }

  int groupOf(@Nullable Object value, Map<String, ToLongFunction<String>> custom) {
    if (value == null) {
      throw new IllegalArgumentException(text + " cannot place NULL");
    }
    try {
      return Math.floorMod(grouping.of(value, custom), groups);
    } catch (ArithmeticException | DateTimeException | IllegalArgumentException e) {
      throw new IllegalArgumentException(
          text + " cannot place this " + value.getClass().getSimpleName(), e);
    }
  }
}
