package io.entente.undo.statements;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.entente.undo.UndoDatabaseKind;
import io.entente.undo.UndoRig;
import java.io.IOException;
import java.io.InputStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Statements of each kind give what they give on a bare database, and are then undone. In the
 * files, a line with = names a case and any databases that it is limited to. Its set-up follows,
 * and then its statements, each after a >.
 */
class UndoCasesTest extends UndoRig {
  private record Case(String name, List<String> setUp, List<String> statements) {
    @Override
    public String toString() {
      return name;
    }

    String[] tables() {
      return setUp.stream()
          .filter(line -> line.startsWith("CREATE TABLE "))
          .map(line -> line.split(" ", -1)[2])
          .toArray(String[]::new);
    }
  }

  static List<Arguments> cases() throws IOException {
    List<Arguments> all = new ArrayList<>();
    for (String kind :
        List.of("cascades", "keys", "keyless", "joins", "inserts", "values", "with")) {
      try (InputStream file =
          UndoCasesTest.class.getResourceAsStream("/undo-cases/" + kind + ".txt")) {
        for (String block : new String(file.readAllBytes(), UTF_8).split("\n\n", -1)) {
          List<String> lines = block.lines().toList();
          Case each =
              new Case(
                  lines.get(0).substring(2),
                  lines.stream().skip(1).filter(line -> !line.startsWith("> ")).toList(),
                  lines.stream()
                      .filter(line -> line.startsWith("> "))
                      .map(line -> line.substring(2))
                      .toList());
          Stream.of(UndoDatabaseKind.values())
              .filter(
                  flavor ->
                      !each.name.endsWith("]")
                          || each.name.matches(".*\\[.*\\b" + flavor + "\\b.*"))
              .forEach(flavor -> all.add(Arguments.of(flavor, each)));
        }
      }
    }
    return all;
  }

  @ParameterizedTest(name = "{0}: {1}")
  @MethodSource("cases")
  void itDoesWhatItWouldAndIsUndone(UndoDatabaseKind chosen, Case each) throws SQLException {
    open(chosen, each.setUp.toArray(String[]::new));
    HikariDataSource twin = pool(chosen.fresh());
    run(twin, each.setUp.toArray(String[]::new));
    for (boolean autoCommit : new boolean[] {false, true}) {
      List<String> bare;
      for (String table :
          autoCommit && each.setUp.toString().contains("AUTO_INCREMENT")
              ? each.tables()
              : new String[0]) {
        // A counter forgets the numbers that it has set aside whenever its table leaves the cache.
        run(plain, "ALTER TABLE " + table + " AUTO_INCREMENT = 1");
        run(twin, "ALTER TABLE " + table + " AUTO_INCREMENT = 1");
      }
      try (Connection connection = twin.getConnection()) {
        connection.setAutoCommit(autoCommit);
        bare = play(connection, each);
        if (!autoCommit) {
          connection.rollback();
        }
      }
      List<String> before = dump(each.tables());
      List<String> seen = new ArrayList<>();
      rollBack(
          connection -> {
            connection.setAutoCommit(autoCommit);
            seen.addAll(play(connection, each));
            connection.setAutoCommit(true);
            assertThat(locks()).isNotEmpty();
          });
      assertThat(seen).as("with auto-commit " + autoCommit).isEqualTo(bare);
      assertThat(dump(each.tables())).isEqualTo(before);
      assertThat(locks()).isEmpty();
    }
  }

  /** Gives each statement's answer, and the tables at the end. */
  private static List<String> play(Connection connection, Case each) throws SQLException {
    List<String> seen = new ArrayList<>();
    for (String sql : each.statements) {
      try (Statement statement = connection.createStatement()) {
        seen.add(
            sql
                + ": "
                + (statement.execute(sql)
                    ? rows(statement.getResultSet()).stream().sorted().toList()
                    : statement.getUpdateCount()));
      }
    }
    for (String table : each.tables()) {
      seen.add(table + query(connection, "SELECT * FROM " + table).stream().sorted().toList());
    }
    return seen;
  }
}
