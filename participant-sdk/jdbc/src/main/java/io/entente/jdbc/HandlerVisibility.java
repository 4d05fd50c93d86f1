package io.entente.jdbc;

import java.util.List;
import javax.sql.DataSource;

/** Whether watching a handler's connection shows all that happens in its local transaction. */
final class HandlerVisibility {
  /**
   * These give a connection to its borrower alone. Another data source may also hand it to the
   * handler by its thread, as Spring's do.
   */
  private static final List<String> PLAIN_SOURCES =
      List.of(
          "com.zaxxer.hikari.",
          "org.apache.commons.dbcp2.BasicDataSource",
          "org.apache.tomcat.jdbc.pool.",
          "org.postgresql.ds.",
          "com.mysql.cj.jdbc.",
          "org.mariadb.jdbc.");

  private volatile boolean complete;

  /** H2 cannot say what an error has undone. */
  HandlerVisibility(DataSource source, JdbcDialect dialect) {
    complete =
        dialect != JdbcDialect.H2
            && PLAIN_SOURCES.stream().anyMatch(source.getClass().getName()::startsWith);
  }

  boolean isComplete() {
    return complete;
  }

  void distrust() {
    complete = false;
  }
}
