package io.entente.undo.internal.sql;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** The shape of a MERGE with USING. */
final class MergeParser {
  private MergeParser() {}

  static StatementShape shape(TokenList tokens, int verb, SqlSyntax syntax) throws SQLException {
    int using = tokens.find(verb, "USING");
    int first = nextWhen(tokens, using);
    // The source may be a join, which has an ON of its own.
    int on =
        IntStream.range(using, first)
            .filter(i -> tokens.get(i).depth() == 0 && tokens.has(i, "ON"))
            .max()
            .orElse(first);
    if (on == first || first == tokens.size() || tokens.findReturning() < tokens.size()) {
      throw SqlRefusals.because("a MERGE must have ON and WHEN, and no RETURNING");
    }
    List<StatementShape.When> clauses = new ArrayList<>();
    List<StatementShape.Assignment> assignments = new ArrayList<>();
    for (int when = first; when < tokens.size(); when = nextWhen(tokens, when + 1)) {
      int end = nextWhen(tokens, when + 1);
      int then = tokens.find(when, "THEN UPDATE", "THEN DELETE", "THEN INSERT", "THEN DO");
      if (then >= end || tokens.has(when + 3, "BY", "SOURCE")) {
        throw SqlRefusals.because("a MERGE may write only the rows that its source leads to");
      } else if (tokens.has(then + 1, "UPDATE")) {
        assignments.addAll(Expressions.assignments(tokens, then + 3, end, syntax));
      }
      clauses.add(
          new StatementShape.When(
              tokens.has(when + 1, "MATCHED"),
              tokens.cut(tokens.find(when, "AND") + 1, then),
              tokens.cut(then, end)));
    }
    return new StatementShape.Merge(
        FromClauseParser.table(tokens, verb + 2, using),
        tokens.cut(0, verb),
        tokens.cut(verb + 2, using),
        tokens.cut(using + 1, on),
        tokens.cut(on + 1, first),
        tokens.cut(0, first),
        clauses,
        assignments,
        tokens.find(first, "DELETE") < tokens.size());
  }

  private static int nextWhen(TokenList tokens, int from) {
    return tokens.find(from, "WHEN MATCHED", "WHEN NOT MATCHED");
  }
}
