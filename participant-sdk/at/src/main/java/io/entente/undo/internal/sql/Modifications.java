package io.entente.undo.internal.sql;

import java.sql.SQLException;
import java.util.List;
import net.sf.jsqlparser.statement.delete.Delete;
import net.sf.jsqlparser.statement.update.Update;

/** The shapes of UPDATE and DELETE. */
final class Modifications {
  private Modifications() {}

  static Shape shape(Tokens tokens) throws SQLException {
    boolean deletes = tokens.get(0).is("DELETE");
    int returning = tokens.find(0, "RETURNING");
    int filter = tokens.find(0, "WHERE", "ORDER BY", "LIMIT", "FETCH FIRST", "RETURNING");
    int sourceStart = deletes ? tokens.find(0, "FROM") + 1 : 1;
    int sourceEnd = deletes ? filter : tokens.find(0, "SET");
    if (tokens.get(1).is("IGNORE", "LOW_PRIORITY", "QUICK", "TOP", "ONLY", "HISTORY")
        || sourceStart > sourceEnd) {
      throw Refusal.because("it has " + tokens.get(1).text() + " after " + tokens.get(0).text());
    } else if (tokens.find(
            1,
            i ->
                i < sourceEnd
                    && tokens.get(i).is(",", "JOIN", "STRAIGHT_JOIN", "USING", "(", "FOR"))
        < tokens.size()) {
      throw several();
    }
    Shape.Target target;
    List<Shape.Assignment> assignments = List.of();
    if (deletes) {
      target =
          Trees.target(tokens, Trees.parse(tokens.masked(0, returning), Delete.class).getTable());
    } else {
      Update update = Trees.parse(tokens.masked(0, returning), Update.class);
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
        tokens.cut(order, tokens.find(order, "LIMIT", "FETCH", "RETURNING")),
        tokens.cut(returning + 1, tokens.size()),
        assignments);
  }

  private static SQLException several() {
    return Refusal.because("it names more than one table; put the others in a subquery");
  }
}
