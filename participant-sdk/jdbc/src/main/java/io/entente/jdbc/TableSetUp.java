package io.entente.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Sets up a store's tables. */
final class TableSetUp {
  private static final int ATTEMPTS = 5;

  private TableSetUp() {}

  /** Uses the tables, and fails if they are not as they should be. */
  interface Probe<T> {
    T run(BorrowedConnection session) throws SQLException;
  }

  /**
   * Looks before it creates, and looks again if another instance was creating at the same time.
   *
   * @param kind the start of the DDL file's name
   */
  static <T> T setUp(
      BorrowedConnection session, JdbcDialect dialect, String kind, boolean create, Probe<T> probe)
      throws SQLException, IOException {

    String file = kind + "-" + dialect.name().toLowerCase(Locale.ROOT) + ".sql";
    for (int attempt = 1; ; attempt++) {
      try {
        for (String statement : attempt > 1 && create ? ddl(file) : List.<String>of()) {
          session.update(statement);
        }
        T found = probe.run(session);
        session.connection.commit();
        return found;
      } catch (SQLException e) {
        session.connection.rollback();
        if (attempt == ATTEMPTS) {
          throw new SQLException(
              "the "
                  + kind
                  + " tables cannot be used; their DDL is io/entente/jdbc/"
                  + file
                  + " in the entente-jdbc jar: "
                  + e.getMessage(),
              e);
        }
      }
    }
  }

  static List<String> ddl(String file) throws IOException {
    try (InputStream in = requireNonNull(TableSetUp.class.getResourceAsStream(file))) {
      return Arrays.stream(new String(in.readAllBytes(), UTF_8).split(";"))
          .filter(sql -> !sql.isBlank())
          .toList();
    }
  }
}
