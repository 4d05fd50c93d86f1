package io.entente.docs;

import io.entente.jdbc.JdbcBarrier;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import org.h2.tools.RunScript;

/**
 * Runs each statement on the barrier's tables in H2, which plays MySQL if the statement's comment
 * names that, and otherwise PostgreSQL. PlainSqlTest tests their meaning on the real databases.
 */
final class SqlBlocks {
  private SqlBlocks() {}

  static void check(Block block) throws IOException, SQLException {
    for (String sql : block.text().strip().split(";")) {
      String mode = sql.contains("MySQL") ? "MySQL" : "PostgreSQL";
      try (Connection connection = DriverManager.getConnection("jdbc:h2:mem:;MODE=" + mode);
          InputStream ddl = JdbcBarrier.class.getResourceAsStream("barrier-h2.sql")) {
        RunScript.execute(connection, new InputStreamReader(ddl, StandardCharsets.UTF_8));
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
          for (int i = 1; i <= statement.getParameterMetaData().getParameterCount(); i++) {
            statement.setString(i, "1");
          }
          statement.execute();
        }
      }
    }
  }
}
