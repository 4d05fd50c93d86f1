package io.entente.sdk;

import io.entente.protocol.internal.plan.JobNames;
import java.math.BigInteger;

/**
 * The keys from {@code first} to {@code last}, both included, as in SQL's {@code BETWEEN}. It is
 * empty if {@code last} is below {@code first}.
 */
public record KeyRange(long first, long last) {
  /** The range of a table that has no rows. */
  public static final KeyRange EMPTY = new KeyRange(0, -1);

  /** One of so many ranges that together are this one, and whose sizes differ by at most 1. */
  KeyRange part(JobNames.Part part) {
    BigInteger from = cut(part.number() - 1, part.count());
    BigInteger until = cut(part.number(), part.count());
    return from.compareTo(until) >= 0
        ? EMPTY
        : new KeyRange(from.longValueExact(), until.subtract(BigInteger.ONE).longValueExact());
  }

  private BigInteger cut(int parts, int count) {
    BigInteger size =
        BigInteger.valueOf(last).subtract(BigInteger.valueOf(first)).add(BigInteger.ONE);
    return size.multiply(BigInteger.valueOf(parts))
        .divide(BigInteger.valueOf(count))
        .add(BigInteger.valueOf(first));
  }
}
