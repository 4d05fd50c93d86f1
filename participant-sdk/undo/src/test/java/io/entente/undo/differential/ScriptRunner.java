package io.entente.undo.differential;

import io.entente.undo.UndoDatabaseKind;
import io.entente.undo.UndoRig;
import io.entente.undo.differential.ScriptStep.Kind;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Plays steps on a connection, and tells what each has given and left in the tables. */
final class ScriptRunner {
  private static final Pattern RANDOM =
      Pattern.compile("\\p{XDigit}{8}-[-\\p{XDigit}]{27}|20(2[5-9]|[3-9]\\d)-[-\\d]{5} [:.\\d]+");
  private static final Pattern SERIAL = Pattern.compile("\\b7000(\\d)\\d{3}\\b");

  private final Connection connection;
  private final RandomSchema schema;
  private @Nullable Savepoint savepoint;

  /** What a step has given and left, or else its error and what it has left. */
  record Outcome(List<String> lines, @Nullable SQLException error) {}

  ScriptRunner(Connection connection, RandomSchema schema) {
    this.connection = connection;
    this.schema = schema;
  }

  Outcome play(ScriptStep step) throws SQLException {
    if (step.texts().isEmpty()) {
      control(step.kind());
      return new Outcome(List.of(), null);
    }
    try {
      List<String> given = step.run(connection);
      // H2 itself gives the first count of a text alone, and MariaDB's driver the first key.
      boolean cut =
          schema.kind == UndoDatabaseKind.H2
              ? step.kind() == Kind.TEXT
              : schema.kind == UndoDatabaseKind.MARIADB && step.keyed();
      return outcome(cut ? given.subList(0, 1) : given, null);
    } catch (SQLException e) {
      return fail(step, e);
    }
  }

  /** The undo log makes a batch or a text one local transaction, even with auto-commit. */
  Outcome playWhole(ScriptStep step) throws SQLException {
    if (step.kind() == Kind.ONE || step.texts().isEmpty() || !connection.getAutoCommit()) {
      return play(step);
    }
    connection.setAutoCommit(false);
    Outcome outcome = play(step);
    connection.setAutoCommit(true);
    return outcome;
  }

  /** Goes on as a program would after this error. Drivers differ in how far a batch gets. */
  Outcome fail(ScriptStep step, SQLException error) throws SQLException {
    if (!isAlive()) {
      control(Kind.ROLLBACK);
    } else if (schema.kind == UndoDatabaseKind.POSTGRESQL || step.kind() != Kind.ONE) {
      control(savepoint == null ? Kind.ROLLBACK : Kind.BACK);
    }
    return outcome(List.of("fails"), error);
  }

  /** Whether the undo log has left the local transaction standing. */
  private boolean isAlive() {
    try {
      UndoRig.query(connection, "SELECT 1");
      return true;
    } catch (SQLException e) {
      return !"40000".equals(e.getSQLState());
    }
  }

  private void control(Kind kind) throws SQLException {
    if (kind == Kind.AUTO || kind == Kind.MANUAL) {
      connection.setAutoCommit(kind == Kind.AUTO);
    } else if (connection.getAutoCommit()) {
      return;
    } else if (kind == Kind.COMMIT) {
      connection.commit();
    } else if (kind == Kind.ROLLBACK) {
      connection.rollback();
    } else if (kind == Kind.BACK && savepoint != null) {
      connection.rollback(savepoint);
    }
    savepoint = kind == Kind.SAVEPOINT ? connection.setSavepoint() : null;
  }

  private Outcome outcome(List<String> given, @Nullable SQLException error) throws SQLException {
    List<String> lines = new ArrayList<>();
    for (int i = 0; i < given.size(); i++) {
      lines.add(given.get(i).startsWith("count") ? i + " " + given.get(i) : given.get(i));
    }
    lines.addAll(tables(connection, schema));
    return new Outcome(comparable(lines), error);
  }

  /** Every row of every table. */
  static List<String> tables(Connection connection, RandomSchema schema) throws SQLException {
    List<String> lines = new ArrayList<>();
    for (RandomTable table : schema.tables) {
      try (Statement statement = connection.createStatement()) {
        lines.addAll(ScriptStep.rows(table.name + ":", statement.executeQuery(table.select())));
      }
    }
    return lines.stream().sorted().toList();
  }

  /**
   * Hides UUIDs and the present time. A write that is taken back uses numbers up, so those that the
   * server has given out are replaced by their ranks in their tables.
   */
  static List<String> comparable(List<String> lines) {
    TreeSet<String> serials = new TreeSet<>();
    lines.forEach(line -> SERIAL.matcher(line).results().forEach(id -> serials.add(id.group())));
    Function<MatchResult, String> rank =
        id ->
            "#" + id.group(1) + "." + serials.subSet(id.group().substring(0, 5), id.group()).size();
    return lines.stream()
        .map(line -> RANDOM.matcher(line).replaceAll("*"))
        .map(line -> SERIAL.matcher(line).replaceAll(rank))
        .sorted()
        .toList();
  }
}
