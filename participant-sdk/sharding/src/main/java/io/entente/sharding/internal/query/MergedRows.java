package io.entente.sharding.internal.query;

import java.io.InputStream;
import java.io.Reader;
import java.sql.SQLException;
import java.util.Calendar;
import java.util.Map;
import org.apache.shardingsphere.infra.merge.result.MergedResult;
import org.jspecify.annotations.Nullable;

/**
 * The rows that come out of a merge, with their own values again and with exact averages.
 *
 * @param averages by position
 */
record MergedRows(MergedResult rows, Map<Integer, ExactAverage> averages) implements MergedResult {

  @Override
  public @Nullable Object getValue(int column, Class<?> type) throws SQLException {
    Object value = rows.getValue(column, type);
    ExactAverage average = averages.get(column);
    return value != null && average != null ? average.in(rows) : plain(value);
  }

  @Override
  public @Nullable Object getCalendarValue(int column, Class<?> type, Calendar calendar)
      throws SQLException {
    return plain(rows.getCalendarValue(column, type, calendar));
  }

  private static @Nullable Object plain(@Nullable Object value) {
    return value instanceof ComparedValue compared ? compared.value : value;
  }

  @Override
  public boolean next() throws SQLException {
    return rows.next();
  }

  @Override
  public InputStream getInputStream(int column, String type) throws SQLException {
    return rows.getInputStream(column, type);
  }

  @Override
  public Reader getCharacterStream(int column) throws SQLException {
    return rows.getCharacterStream(column);
  }

  @Override
  public boolean wasNull() throws SQLException {
    return rows.wasNull();
  }
}
