package io.entente.sharding.internal;

import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * A data source as ShardingSphere gets it. It gives connections and nothing else: no pool to unwrap
 * or close, and no properties to build another from.
 */
public final class ShardSource implements DataSource {
  private final DataSource source;
  private final String url;

  public ShardSource(DataSource source, String url) {
    this.source = source;
    this.url = url;
  }

  /** ShardingSphere reads this by reflection, to tell the dialect. Nothing connects to it. */
  public String getUrl() {
    return url;
  }

  @Override
  public Connection getConnection() throws SQLException {
    return source.getConnection();
  }

  @Override
  public Connection getConnection(String user, String password) throws SQLException {
    throw new SQLFeatureNotSupportedException("a shard is reached as its pool's user");
  }

  @Override
  public @Nullable PrintWriter getLogWriter() throws SQLException {
    return source.getLogWriter();
  }

  @Override
  public void setLogWriter(PrintWriter writer) throws SQLException {
    source.setLogWriter(writer);
  }

  @Override
  public int getLoginTimeout() throws SQLException {
    return source.getLoginTimeout();
  }

  @Override
  public void setLoginTimeout(int seconds) throws SQLException {
    source.setLoginTimeout(seconds);
  }

  @Override
  public java.util.logging.Logger getParentLogger() throws SQLFeatureNotSupportedException {
    return source.getParentLogger();
  }

  @Override
  public <T> T unwrap(Class<T> type) throws SQLException {
    throw new SQLFeatureNotSupportedException("a shard's pool is behind its undo log");
  }

  @Override
  public boolean isWrapperFor(Class<?> type) {
    return false;
  }
}
