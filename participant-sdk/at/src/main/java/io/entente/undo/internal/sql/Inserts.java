package io.entente.undo.internal.sql;

import io.entente.shaded.internal.jsqlparser.statement.insert.Insert;
import io.entente.shaded.internal.jsqlparser.statement.update.UpdateSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The shapes of INSERT, and of H2's MERGE with VALUES. */
final class Inserts {
  /** Functions and types whose calls give the same value each time. */
  private static final Pattern PURE =
      Pattern.compile(
          "(?i)CAST|LOWER|UPPER|TRIM|CONCAT|COALESCE|UNHEX|UUID_TO_BIN|DATE|CURDATE|VARCHAR|CHAR|NUMERIC|DECIMAL|TIMESTAMP");

  private final Tokens tokens;
  private final List<List<Shape.Value>> rows = new ArrayList<>();
  private final int returning;

  /** Where its first row ends, and its last. The parser needs to see only one. */
  private int firstRowEnd;

  private int lastRowEnd;

  private Inserts(Tokens tokens) {
    this.tokens = tokens;
    returning = tokens.find(0, "RETURNING");
  }

  static Shape shape(Tokens tokens, Syntax.Family family) throws SQLException {
    Inserts reader = new Inserts(tokens);
    int values =
        tokens.find(
            0,
            i ->
                tokens.has(i, "SELECT")
                    || tokens.has(i, "SET")
                    || (tokens.get(i).is("VALUES", "VALUE") && !tokens.get(i - 1).is("INTO", ".")));
    if (tokens.get(values).is("VALUES", "VALUE")) {
      reader.readRows(values + 1);
    }
    return tokens.get(0).is("MERGE") ? reader.merge(values) : reader.insert(family);
  }

  private void readRows(int start) {
    int next = start;
    while (tokens.get(next).is("(")) {
      int end = tokens.closing(next);
      rows.add(row(next + 1, end));
      firstRowEnd = rows.size() == 1 ? end + 1 : firstRowEnd;
      lastRowEnd = end + 1;
      next = tokens.get(end + 1).is(",") ? end + 2 : tokens.size();
    }
    if (lastRowEnd < tokens.size() && !tokens.get(lastRowEnd).is("ON", "AS", "RETURNING")) {
      rows.clear(); // It is a query that begins with VALUES.
    }
  }

  private List<Shape.Value> row(int from, int to) {
    List<Shape.Value> row = new ArrayList<>();
    for (int start = from, i = from; i <= to && from < to; i++) {
      if (i == to || (tokens.get(i).depth() == 1 && tokens.get(i).is(","))) {
        row.add(
            new Shape.Value(
                tokens.cut(start, i),
                i == start + 1 && tokens.get(start).is("NULL", "DEFAULT"),
                IntStream.range(start, i).allMatch(this::isRepeatable)));
        start = i + 1;
      }
    }
    return row;
  }

  private boolean isRepeatable(int i) {
    return !tokens.get(i).is("SELECT", "NEXT", "NEXTVAL", "@")
        && (!tokens.isCall(i) || PURE.matcher(tokens.get(i).text()).matches());
  }

  private Shape insert(Syntax.Family family) throws SQLException {
    String masked =
        rows.isEmpty()
            ? tokens.masked(0, returning)
            : tokens.masked(0, firstRowEnd) + tokens.masked(lastRowEnd, returning);
    Insert insert =
        Trees.parse(
            masked.replaceFirst("(?i)(\\( ?\\) ?)?VALUES? ?\\( ?\\)", " DEFAULT VALUES"),
            Insert.class);
    boolean ignores = insert.isModifierIgnore() || tokens.find(0, "DO NOTHING") < returning;
    int opening = tokens.find(0, "DO UPDATE SET", "DUPLICATE KEY UPDATE");
    if (opening >= returning) {
      return shape(insert, returning, ignores, null);
    } else if (ignores || rows.isEmpty()) {
      throw Refusal.because("an upsert must have VALUES, and no IGNORE");
    } else if (family == Syntax.Family.H2) {
      throw Refusal.because("on H2, write an upsert as MERGE INTO ... KEY (...) VALUES");
    }
    int where = tokens.find(opening, "WHERE", "RETURNING");
    List<UpdateSet> sets =
        insert.getConflictAction() == null
            ? insert.getDuplicateUpdateSets()
            : insert.getConflictAction().getUpdateSets();
    return shape(
        insert,
        opening + 3,
        false,
        new Shape.Upsert(
            tokens.cut(opening + 3, where),
            tokens.cut(where + 1, returning),
            Trees.assignments(tokens, sets, true),
            List.of()));
  }

  /** The parser does not know this form, and reads it as the INSERT that it resembles. */
  private Shape merge(int values) throws SQLException {
    if (rows.isEmpty() || tokens.find(0, "USING") < values) {
      throw Refusal.because("MERGE is supported only as MERGE INTO ... KEY (...) VALUES");
    }
    int key = Math.min(values, tokens.find(0, "KEY ("));
    Insert insert =
        Trees.parse(
            "INSERT" + tokens.masked(1, key) + tokens.masked(values, firstRowEnd), Insert.class);
    List<String> keyColumns =
        IntStream.range(key + 2, values - 1)
            .mapToObj(tokens::get)
            .filter(token -> !token.is(","))
            .map(token -> Tokens.unquote(token.text()))
            .toList();
    return shape(
        insert,
        returning,
        false,
        new Shape.Upsert(tokens.cut(0, 0), tokens.cut(0, 0), List.of(), keyColumns));
  }

  private Shape shape(Insert insert, int headEnd, boolean ignores, Shape.@Nullable Upsert upsert) {
    List<String> columns =
        insert.getColumns() == null
            ? List.of()
            : insert.getColumns().stream().map(column -> Trees.name(tokens, column)).toList();
    return new Shape.Insert(
        Trees.target(tokens, insert.getTable()),
        tokens.cut(0, headEnd),
        columns,
        rows,
        ignores,
        upsert,
        tokens.cut(returning + 1, tokens.size()));
  }
}
