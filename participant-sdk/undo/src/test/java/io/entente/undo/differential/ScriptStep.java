package io.entente.undo.differential;

import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.Date;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.sql.Types;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One thing that a script does on its connection.
 *
 * @param prepared whether the values between « and » become parameters
 * @param keyed whether it asks for generated keys
 */
record ScriptStep(Kind kind, boolean prepared, boolean keyed, List<String> texts) {
  private static final Pattern VALUE = Pattern.compile("«(.*?)»");
  private static final Set<Integer> BINARY =
      Set.of(Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB);

  enum Kind {
    ONE,
    BATCH,
    /** Several statements in one text. */
    TEXT,
    AUTO,
    MANUAL,
    COMMIT,
    ROLLBACK,
    SAVEPOINT,
    /** Back to the savepoint. */
    BACK
  }

  static ScriptStep of(Kind kind) {
    return new ScriptStep(kind, false, false, List.of());
  }

  /** Runs its statements, and gives their counts, rows and keys. */
  List<String> run(Connection connection) throws SQLException {
    String text = kind == Kind.BATCH ? texts.get(0) : String.join("; ", texts);
    int keys = keyed ? Statement.RETURN_GENERATED_KEYS : Statement.NO_GENERATED_KEYS;
    if (!prepared) {
      try (Statement statement = connection.createStatement()) {
        if (kind != Kind.BATCH) {
          return results(statement, statement.execute(literal(text), keys));
        }
        for (String each : texts) {
          statement.addBatch(literal(each));
        }
        return counts(statement);
      }
    }
    try (PreparedStatement statement = connection.prepareStatement(marked(text), keys)) {
      if (kind != Kind.BATCH) {
        bind(statement, text);
        return results(statement, statement.execute());
      }
      for (String each : texts) {
        if (marked(each).equals(marked(text))) {
          bind(statement, each);
          statement.addBatch();
        }
      }
      return counts(statement);
    }
  }

  private static List<String> counts(Statement batch) throws SQLException {
    List<String> counts = new ArrayList<>();
    for (int count : batch.executeBatch()) {
      counts.add("count " + count);
    }
    return counts;
  }

  private List<String> results(Statement statement, boolean first) throws SQLException {
    List<String> all = new ArrayList<>();
    if (keyed) {
      try (ResultSet keys = statement.getGeneratedKeys()) {
        all.addAll(rows("key", keys));
      }
    }
    for (boolean rows = first;
        rows || statement.getUpdateCount() >= 0;
        rows = statement.getMoreResults()) {
      if (rows) {
        all.addAll(rows("row", statement.getResultSet()));
      } else {
        all.add("count " + statement.getUpdateCount());
      }
    }
    // For a condition that is plainly false, MariaDB gives a count in the place of no rows.
    all.removeIf(line -> line.equals("count 0") && texts.get(0).contains("RETURNING"));
    return all;
  }

  /** Each row after a label, with a digest in the place of a large value. */
  static List<String> rows(String label, ResultSet rows) throws SQLException {
    List<String> all = new ArrayList<>();
    ResultSetMetaData columns = rows.getMetaData();
    while (rows.next()) {
      StringJoiner row = new StringJoiner(" | ", label + " ", "");
      for (int i = 1; i <= columns.getColumnCount(); i++) {
        boolean binary =
            BINARY.contains(columns.getColumnType(i))
                && !columns.getColumnTypeName(i).equals("UUID");
        byte[] bytes = binary ? rows.getBytes(i) : null;
        String text = bytes == null ? rows.getString(i) : HexFormat.of().formatHex(bytes);
        row.add(text != null && text.length() > 200 ? "large " + text.hashCode() : text);
      }
      all.add(row.toString());
    }
    return all;
  }

  private static String literal(String text) {
    return text.replaceAll("[«»]", "");
  }

  private static String marked(String text) {
    return VALUE.matcher(text).replaceAll("?");
  }

  private static void bind(PreparedStatement statement, String text) throws SQLException {
    Matcher values = VALUE.matcher(text);
    for (int index = 1; values.find(); index++) {
      statement.setObject(index, parse(values.group(1)));
    }
  }

  private static @Nullable Object parse(String literal) {
    int quote = literal.indexOf('\'');
    if (literal.equals("NULL")) {
      return null;
    } else if (literal.matches("-?\\d{1,9}")) {
      return Integer.valueOf(literal);
    } else if (literal.contains("e") && quote < 0) {
      return Double.valueOf(literal);
    } else if (quote < 0) {
      return new BigDecimal(literal);
    }
    String inside = literal.substring(quote + 1, literal.length() - 1);
    return switch (literal.substring(0, quote)) {
      case "X" -> HexFormat.of().parseHex(inside);
      case "DATE " -> Date.valueOf(inside);
      case "TIMESTAMP " -> Timestamp.valueOf(inside);
      default -> inside.replace("''", "'");
    };
  }

  @Override
  public String toString() {
    String all = String.join("; ", texts);
    return kind + (keyed ? " with keys " : " ") + (prepared ? all : literal(all));
  }
}
