package io.entente.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.entente.protocol.internal.message.Answer;
import io.entente.protocol.internal.plan.Phase;
import io.entente.support.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The SQL that the docs give to other languages runs, and means what the Java barrier means. */
class PlainSqlTest {
  private static final long BEGAN = 100;

  @ParameterizedTest
  @EnumSource(
      value = TestDatabase.class,
      names = {"POSTGRESQL", "MARIADB", "MYSQL"})
  void itFencesATryAndPurges(TestDatabase database) throws Exception {
    String page = Files.readString(Path.of("../../docs/reference/http-participants.md"));
    Map<String, String> sql =
        Pattern.compile("(?m)^-- ([\\w, ]+)\n([^;]+);")
            .matcher(page)
            .results()
            .collect(Collectors.toMap(each -> each.group(1), each -> each.group(2)));
    try (BarrierFixture fixture = new BarrierFixture(database.fresh())) {
      for (String before : List.of("NONE", "CANCELLED")) {
        try (Connection connection = fixture.pool.getConnection()) {
          connection.setAutoCommit(false);
          run(
              connection,
              sql.get(database == TestDatabase.POSTGRESQL ? "insert, PostgreSQL" : "insert, MySQL"),
              BEGAN,
              "x",
              "b");
          assertThat(run(connection, sql.get("lock"), BEGAN, "x", "b")).isEqualTo(before);
          run(connection, sql.get("store"), "CANCELLED", new byte[0], BEGAN, "x", "b");
          connection.commit();
        }
      }
      assertThat(fixture.call("x", Phase.TRY).verdict()).isEqualTo(Answer.Verdict.REJECTED);
      try (Connection connection = fixture.pool.getConnection()) {
        connection.setAutoCommit(true);
        run(connection, sql.get("purge"), BEGAN + 1);
      }
      assertThat(fixture.column("SELECT xid FROM entente_barrier")).isEmpty();
    }
  }

  private static String run(Connection connection, String sql, Object... values)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < values.length; i++) {
        statement.setObject(i + 1, values[i]);
      }
      return statement.execute() && statement.getResultSet().next()
          ? statement.getResultSet().getString(1)
          : null;
    }
  }
}
