package io.entente.jdbc;

import io.entente.sdk.DataLoss;
import io.entente.sdk.idempotence.IdempotenceStore;
import java.util.Set;
import javax.sql.DataSource;

/**
 * Idempotence records on H2, PostgreSQL and MariaDB/MySQL, in the table {@code
 * entente_idempotence}. Each operation borrows a connection of its own, and commits by itself.
 */
public final class JdbcIdempotence {
  private JdbcIdempotence() {}

  /** A store that creates its table if it is missing. */
  public static IdempotenceStore of(DataSource dataSource) {
    return of(dataSource, Set.of());
  }

  /** The same on a database that may lose its commits in these ways, and is otherwise refused. */
  public static IdempotenceStore of(DataSource dataSource, Set<DataLoss> accepted) {
    return new JdbcRecords(dataSource, true, accepted);
  }

  /**
   * A store that runs no DDL, for teams that run migrations. The DDL is in this jar, under {@code
   * io/entente/jdbc/}: {@code idempotence-h2.sql}, and the same for {@code postgresql} and {@code
   * mysql}.
   */
  public static IdempotenceStore onExistingTables(DataSource dataSource) {
    return onExistingTables(dataSource, Set.of());
  }

  /** The same on a database that may lose its commits in these ways, and is otherwise refused. */
  public static IdempotenceStore onExistingTables(DataSource dataSource, Set<DataLoss> accepted) {
    return new JdbcRecords(dataSource, false, accepted);
  }
}
