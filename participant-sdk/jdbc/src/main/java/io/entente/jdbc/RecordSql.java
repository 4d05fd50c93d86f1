package io.entente.jdbc;

import io.entente.sdk.internal.idempotence.IdempotenceRecords;

/** The statements on {@code entente_idempotence}, whose times are the database's, in epoch ms. */
final class RecordSql {
  static final int PURGE_BATCH = 500;
  static final String DELETE = "DELETE FROM entente_idempotence WHERE id = ?";

  private static final String UPDATE = "UPDATE entente_idempotence SET expires_at = ";

  final JdbcDialect dialect;
  final String now;
  final String insert;
  final String claim;
  final String swap;
  final String read;
  final String takeOver;
  final String renew;
  final String release;
  final String finish;
  final String purge;

  RecordSql(JdbcDialect dialect) {
    this.dialect = dialect;
    String clock =
        switch (dialect) {
          case H2 -> "CAST(EXTRACT(EPOCH FROM CURRENT_TIMESTAMP) * 1000 AS BIGINT)";
          case POSTGRESQL -> "CAST(date_part('epoch', statement_timestamp()) * 1000 AS BIGINT)";
          // Not UNIX_TIMESTAMP(NOW()), which is an hour out when summer time ends.
          case MYSQL -> "(TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(3)) DIV 1000)";
        };
    String later = clock + (dialect == JdbcDialect.H2 ? " + CAST(? AS BIGINT)" : " + ?");
    String into =
        (dialect == JdbcDialect.MYSQL ? "INSERT IGNORE" : "INSERT") + " INTO entente_idempotence ";
    String unlessThere = dialect == JdbcDialect.POSTGRESQL ? " ON CONFLICT DO NOTHING" : "";
    // H2 compares no text with bytes.
    String running =
        " WHERE id = ? AND holder = ? AND status = "
            + (dialect == JdbcDialect.H2 ? "STRINGTOUTF8" : "")
            + "('"
            + IdempotenceRecords.RUNNING
            + "')";
    release = "DELETE FROM entente_idempotence" + running;
    now = "SELECT " + clock;
    insert = into + "(id, status, expires_at) VALUES (?, ?, " + later + ")" + unlessThere;
    claim =
        into
            + "(id, status, request, holder, lease_until, expires_at) VALUES (?, '"
            + IdempotenceRecords.RUNNING
            + "', ?, ?, "
            + later
            + ", "
            + later
            + ")"
            + unlessThere;
    swap = UPDATE + later + ", status = ? WHERE id = ? AND status = ?";
    read =
        "SELECT status, request, holder, lease_until < "
            + clock
            + ", result FROM entente_idempotence WHERE id = ?";
    takeOver =
        UPDATE
            + later
            + ", lease_until = "
            + later
            + ", holder = ?"
            + running
            + " AND lease_until < "
            + clock;
    renew = UPDATE + later + ", lease_until = " + later + running;
    finish =
        UPDATE
            + later
            + ", status = '"
            + IdempotenceRecords.DONE
            + "', result = ? WHERE id = ? AND holder = ?";
    purge =
        "DELETE FROM entente_idempotence WHERE expires_at < ? "
            + switch (dialect) {
              case H2 -> "FETCH FIRST " + PURGE_BATCH + " ROWS ONLY";
              case POSTGRESQL ->
                  "AND id IN (SELECT id FROM entente_idempotence WHERE expires_at < ? LIMIT "
                      + PURGE_BATCH
                      + ")";
              case MYSQL -> "ORDER BY expires_at LIMIT " + PURGE_BATCH;
            };
  }
}
