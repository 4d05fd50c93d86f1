package io.entente.sharding.internal.query;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.SQLException;
import java.util.function.BiFunction;
import org.apache.shardingsphere.infra.merge.result.MergedResult;

/**
 * Divides a merged sum by a merged count as the database would. ShardingSphere keeps four decimals.
 *
 * @param sum the position of its column
 * @param count the position of its column
 */
record ExactAverage(int sum, int count, BiFunction<BigDecimal, BigDecimal, Number> division) {

  static ExactAverage onPostgresql(int sum, int count) {
    return new ExactAverage(sum, count, (a, b) -> a.divide(b, scale(a, b), RoundingMode.HALF_UP));
  }

  /** The kind and the scale are those of the shards' own averages. */
  static ExactAverage onH2(int sum, int count, ColumnKind kind, int scale) {
    return kind == ColumnKind.FLOAT
        ? new ExactAverage(sum, count, (a, b) -> a.doubleValue() / b.doubleValue())
        : new ExactAverage(sum, count, (a, b) -> a.divide(b, scale, RoundingMode.HALF_DOWN));
  }

  Number in(MergedResult row) throws SQLException {
    return division.apply(
        new BigDecimal(row.getValue(sum, Object.class).toString()),
        new BigDecimal(row.getValue(count, Object.class).toString()));
  }

  /** PostgreSQL aims at 16 significant digits, and estimates them in base 10,000. */
  private static int scale(BigDecimal dividend, BigDecimal divisor) {
    int weight = weight(dividend) - weight(divisor);
    if (firstDigit(dividend) <= firstDigit(divisor)) {
      weight--;
    }
    return Math.min(1000, Math.max(16 - 4 * weight, Math.max(0, dividend.scale())));
  }

  private static int weight(BigDecimal number) {
    return number.signum() == 0 ? 0 : Math.floorDiv(number.precision() - number.scale() - 1, 4);
  }

  private static int firstDigit(BigDecimal number) {
    return number.abs().scaleByPowerOfTen(-4 * weight(number)).intValue();
  }
}
