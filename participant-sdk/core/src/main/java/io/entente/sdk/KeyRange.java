package io.entente.sdk;

/**
 * The keys from {@code first} to {@code last}, both included, as in SQL's {@code BETWEEN}. It is
 * empty if {@code last} is below {@code first}.
 */
public record KeyRange(long first, long last) {
  /** The range of a table that has no rows. */
  public static final KeyRange EMPTY = new KeyRange(0, -1);
}
