package io.entente.sharding.internal.query;

import java.io.InputStream;
import java.io.Reader;
import java.sql.SQLException;
import java.util.Calendar;
import java.util.Map;
import org.apache.shardingsphere.infra.executor.sql.execute.result.query.QueryResult;
import org.apache.shardingsphere.infra.executor.sql.execute.result.query.QueryResultMetaData;
import org.jspecify.annotations.Nullable;

/**
 * One shard's rows on their way into a merge.
 *
 * @param compared the columns whose values are given as {@link ComparedValue}, by position
 */
record ShardRows(QueryResult rows, Map<Integer, ColumnKind> compared, boolean postgresql)
    implements QueryResult {

  @Override
  public @Nullable Object getValue(int column, Class<?> type) throws SQLException {
    Object value = rows.getValue(column, type);
    ColumnKind kind = compared.get(column);
    return value == null || kind == null || type != Object.class
        ? value
        : ComparedValue.of(value, kind, postgresql);
  }

  @Override
  public boolean next() throws SQLException {
    return rows.next();
  }

  @Override
  public Object getCalendarValue(int column, Class<?> type, Calendar calendar) throws SQLException {
    return rows.getCalendarValue(column, type, calendar);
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

  @Override
  public QueryResultMetaData getMetaData() {
    return rows.getMetaData();
  }

  @Override
  public void close() throws Exception {
    rows.close();
  }
}
