package io.entente.jdbc;

import io.entente.sdk.Barrier;
import io.entente.sdk.DataLoss;
import java.util.Set;
import javax.sql.DataSource;

/**
 * Barriers on H2, PostgreSQL and MariaDB/MySQL. A call takes one connection, and its handler gets
 * it from {@code branch.local(Connection.class)}; the business change and the barrier's row commit
 * together. All instances of a resource must use the same database, and a database's barrier is
 * bound to the first coordinator that it serves.
 */
public final class JdbcBarrier {
  private JdbcBarrier() {}

  /** A barrier that creates its two tables if they are missing. */
  public static Barrier of(DataSource dataSource) {
    return of(dataSource, Set.of());
  }

  /** The same on a database that may lose its commits in these ways, and is otherwise refused. */
  public static Barrier of(DataSource dataSource, Set<DataLoss> accepted) {
    return new JdbcStore(dataSource, true, accepted);
  }

  /**
   * A barrier that runs no DDL, for teams that run migrations. The DDL is in this jar, under {@code
   * io/entente/jdbc/}: {@code barrier-h2.sql}, {@code barrier-postgresql.sql} and {@code
   * barrier-mysql.sql}.
   */
  public static Barrier onExistingTables(DataSource dataSource) {
    return onExistingTables(dataSource, Set.of());
  }

  /** The same on a database that may lose its commits in these ways, and is otherwise refused. */
  public static Barrier onExistingTables(DataSource dataSource, Set<DataLoss> accepted) {
    return new JdbcStore(dataSource, false, accepted);
  }
}
