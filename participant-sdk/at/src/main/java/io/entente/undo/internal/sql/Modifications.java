package io.entente.undo.internal.sql;

import io.entente.shaded.internal.jsqlparser.statement.delete.Delete;
import io.entente.shaded.internal.jsqlparser.statement.update.Update;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The shapes of UPDATE and DELETE. */
final class Modifications {
  private Modifications() {}

  static Shape shape(Tokens tokens, Syntax.Family family) throws SQLException {
    boolean deletes = tokens.get(0).is("DELETE");
    int returning = tokens.find(0, "RETURNING");
    int filter = tokens.find(0, "WHERE", "ORDER BY", "LIMIT", "FETCH FIRST", "RETURNING");
    int sourceStart = deletes ? tokens.find(0, "FROM") + 1 : 1;
    int sourceEnd = deletes ? filter : tokens.find(0, "SET");
    if (hasModifier(tokens) || sourceStart > sourceEnd) {
      throw Refusal.because("it has " + tokens.get(1).text() + " after " + tokens.get(0).text());
    } else if (tokens.find(
            1,
            i ->
                i < sourceEnd
                    && tokens.get(i).is(",", "JOIN", "STRAIGHT_JOIN", "USING", "(", "FOR")
                    && !tokens.get(i - 1).is("INDEX"))
        < tokens.size()) {
      throw several();
    }
    Shape.Target target;
    List<Shape.Assignment> assignments = List.of();
    if (deletes) {
      target =
          Trees.target(tokens, Trees.parse(tokens.masked(0, returning), Delete.class).getTable());
    } else {
      Update update =
          Trees.parse(
              tokens
                  .masked(0, returning)
                  .replaceAll("(?i) (FORCE|USE|IGNORE) INDEX ?\\([^)]*\\)", ""),
              Update.class);
      if (update.getFromItem() != null) {
        throw several();
      }
      target = Trees.target(tokens, update.getTable());
      assignments = Trees.assignments(tokens, update.getUpdateSets(), false);
    }
    int order = tokens.find(filter, "ORDER BY");
    return new Shape.Modify(
        target,
        deletes,
        tokens.cut(0, filter),
        tokens.cut(sourceStart, sourceEnd),
        tokens.cut(filter, returning),
        tokens.cut(
            filter,
            returning,
            family == Syntax.Family.MYSQL ? shareLocks(tokens, filter) : Map.of()),
        tokens.cut(order, tokens.find(order, "LIMIT", "FETCH", "RETURNING")),
        tokens.cut(returning + 1, tokens.size()),
        assignments,
        tokens.equalities());
  }

  private static boolean hasModifier(Tokens tokens) {
    return tokens.get(1).is("IGNORE", "LOW_PRIORITY", "QUICK", "TOP", "ONLY", "HISTORY")
        && !tokens.get(2).is("SET", "AS", ".")
        && (tokens.get(0).is("DELETE") || !tokens.get(1).is("QUICK", "HISTORY"));
  }

  /**
   * A write's subqueries lock what they read, and so read the latest. Those of a query must be told
   * to.
   */
  private static Map<Integer, String> shareLocks(Tokens tokens, int from) throws SQLException {
    Map<Integer, String> endings = new HashMap<>();
    for (int i = from; i < tokens.size(); i++) {
      if (tokens.has(i, "SELECT") && !tokens.get(i - 1).is("(")) {
        throw Refusal.because("a subquery in its WHERE has a UNION or a WITH");
      } else if (tokens.has(i, "SELECT")
          && !tokens
              .get(tokens.closing(i - 1) - 1)
              .is("UPDATE", "SHARE", "MODE", "LOCKED", "NOWAIT")) {
        endings.put(tokens.closing(i - 1), " LOCK IN SHARE MODE");
      }
    }
    return endings;
  }

  private static SQLException several() {
    return Refusal.because("it names more than one table; put the others in a subquery");
  }
}
