package io.entente.sharding.internal.query;

import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A shard's value, which is equal to others and ordered among them as its database has it. */
final class ComparedValue implements Comparable<ComparedValue> {
  final Object value;

  /** A decimal, a double, or digits that are compared from the first on. */
  private final Object key;

  private ComparedValue(Object value, Object key) {
    this.value = value;
    this.key = key;
  }

  /** Returns the value itself where Java compares that rightly. */
  static Object of(Object value, ColumnKind kind, boolean postgresql) throws SQLException {
    if (kind == ColumnKind.WHOLE || kind == ColumnKind.PLAIN) {
      return value;
    } else if (value instanceof BigDecimal decimal) {
      return new ComparedValue(value, decimal.stripTrailingZeros());
    } else if (kind == ColumnKind.FLOAT && value instanceof Number number) {
      return new ComparedValue(value, number.doubleValue() + 0.0); // The sum has no negative zero.
    } else if (value instanceof String || value instanceof UUID) {
      String text = value.toString();
      int end = text.length();
      while (kind == ColumnKind.PADDED && end > 0 && text.charAt(end - 1) == ' ') {
        end--;
      }
      text = text.substring(0, end);
      return new ComparedValue(value, (postgresql ? text.codePoints() : text.chars()).toArray());
    }
    throw StatementCheck.refusal(
        "the value " + value + " cannot be compared across shards; leave it out with WHERE");
  }

  @Override
  public int compareTo(ComparedValue other) {
    if (key instanceof int[] digits) {
      return Arrays.compare(digits, (int[]) other.key);
    }
    return key instanceof BigDecimal decimal
        ? decimal.compareTo((BigDecimal) other.key)
        : Double.compare((Double) key, (Double) other.key);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ComparedValue compared && compareTo(compared) == 0;
  }

  @Override
  public int hashCode() {
    return key instanceof int[] digits ? Arrays.hashCode(digits) : key.hashCode();
  }

  /** ShardingSphere adds numbers up by their text. */
  @Override
  public String toString() {
    return value.toString();
  }
}
