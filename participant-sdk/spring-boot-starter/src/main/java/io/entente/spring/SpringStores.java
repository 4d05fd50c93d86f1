package io.entente.spring;

import static java.util.Objects.requireNonNull;

import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.springframework.jdbc.datasource.AbstractDataSource;
import org.springframework.transaction.PlatformTransactionManager;

/**
 * Data sources for barriers and idempotence stores whose local transactions are Spring's, so that
 * handlers use JdbcTemplate, JPA or MyBatis as usual. The starter sets this up for the primary data
 * source. For another:
 *
 * <pre>{@code
 * JdbcBarrier.of(SpringStores.managed(ledgerDataSource, ledgerTransactionManager))
 * }</pre>
 */
public final class SpringStores {
  private SpringStores() {}

  /** Each connection begins a new transaction of the manager. Give it to Entente's stores alone. */
  public static DataSource managed(DataSource dataSource, PlatformTransactionManager manager) {
    requireNonNull(dataSource, "dataSource");
    requireNonNull(manager, "manager");
    return new AbstractDataSource() {
      @Override
      public Connection getConnection() {
        return ManagedConnection.open(dataSource, manager);
      }

      @Override
      public Connection getConnection(String user, String password) throws SQLException {
        throw new SQLException("a transaction manager's connections have one user");
      }
    };
  }
}
