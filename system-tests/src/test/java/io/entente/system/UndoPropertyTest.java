package io.entente.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Random statements on random tables do in a global transaction just what they do on the plain
 * database, and a rollback leaves whole tables as they were. -Dseeds=N runs more.
 */
class UndoPropertyTest extends UndoRig {
  private static final int SEEDS = Integer.getInteger("seeds", 12);

  @ParameterizedTest
  @EnumSource(Flavor.class)
  void statementsDoWhatTheyWouldAndAreUndoneWhole(Flavor chosen) throws SQLException {
    open(chosen);
    HikariDataSource twin = pool(chosen.fresh());
    int changed = 0;
    for (int seed = 1; seed <= SEEDS; seed++) {
      Random random = new Random(seed);
      RandomTable table = new RandomTable("t" + seed, chosen, random);
      List<String> setUp =
          Stream.concat(Stream.of(table.create()), Stream.generate(table::insert).limit(8))
              .toList();
      List<String> script =
          Stream.generate(
                  () ->
                      random.nextInt(3) == 0
                          ? List.of("commit", "rollback", "auto", "manual", "undo last")
                              .get(random.nextInt(5))
                          : table.statement())
              .limit(30)
              .toList();
      play(plain, setUp, table);
      play(twin, setUp, table);
      List<String> before = dump(table.name);
      List<String> expected = play(twin, script, table);
      String story = "seed " + seed + ": " + setUp + script;

      List<String> during = new ArrayList<>();
      rollBack(
          unused -> {
            assertThat(play(wrapped, script, table)).as(story).isEqualTo(expected);
            during.addAll(dump(table.name));
          });
      assertThat(dump(table.name)).as(story).isEqualTo(before);
      changed += during.equals(before) ? 0 : 1;
    }
    assertThat(changed).isGreaterThan(SEEDS / 2);
    assertThat(locks()).isEmpty();
  }

  /** Gives each statement's count or error, and the table after it. */
  private static List<String> play(DataSource source, List<String> script, RandomTable table)
      throws SQLException {
    List<String> seen = new ArrayList<>();
    try (Connection connection = source.getConnection()) {
      Savepoint last = null;
      for (String line : script) {
        boolean manual = !connection.getAutoCommit();
        if (Character.isLowerCase(line.charAt(0))) {
          control(connection, line, last);
          last = null;
          continue;
        }
        last = manual ? connection.setSavepoint() : null;
        try (PreparedStatement statement = connection.prepareStatement(line)) {
          seen.add(
              line
                  + ": "
                  + (statement.execute()
                      ? rows(statement.getResultSet()).stream().sorted().toList()
                      : statement.getUpdateCount()));
        } catch (SQLException e) {
          seen.add(line + ": " + (e.getSQLState().matches("2[13].*") ? "a duplicate" : e));
          control(connection, "undo last", last);
        }
        seen.add(
            query(connection, "SELECT * FROM " + table.name).stream().sorted().toList().toString());
      }
      connection.setAutoCommit(true);
    }
    return seen;
  }

  private static void control(Connection connection, String word, Savepoint last)
      throws SQLException {
    if (word.equals("auto") || word.equals("manual")) {
      connection.setAutoCommit(word.equals("auto"));
    } else if (word.equals("commit") && !connection.getAutoCommit()) {
      connection.commit();
    } else if (word.equals("rollback") && !connection.getAutoCommit()) {
      connection.rollback();
    } else if (last != null) {
      connection.rollback(last);
    }
  }
}
