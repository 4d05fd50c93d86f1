package io.entente.undo.internal.sql;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The shapes of UPDATE and DELETE. */
final class UpdateDeleteParser {
  private final TokenList tokens;
  private final SqlSyntax syntax;
  private final boolean mysql;

  /** Where its verb is, after any WITH clause. */
  private final int verb;

  private final boolean deletes;
  private final int returning;

  /** Where its WHERE is, or else whatever would follow that. */
  private final int filter;

  private int start;
  private boolean ignores;

  private UpdateDeleteParser(TokenList tokens, int verb, SqlSyntax syntax) {
    this.tokens = tokens;
    this.verb = verb;
    this.syntax = syntax;
    mysql = syntax.family() == SqlSyntax.Family.MYSQL;
    deletes = tokens.get(verb).is("DELETE");
    returning = tokens.findReturning();
    filter =
        Math.min(
            returning,
            tokens.find(verb, "WHERE", "ORDER BY", "LIMIT", "FETCH FIRST", "FETCH NEXT"));
    start = verb + 1;
    while (mysql
        && (tokens.get(start).is("IGNORE", "LOW_PRIORITY")
            || (deletes && tokens.has(start, "QUICK")))) {
      ignores |= tokens.get(start++).is("IGNORE");
    }
  }

  static StatementShape shape(TokenList tokens, int verb, SqlSyntax syntax) throws SQLException {
    UpdateDeleteParser reader = new UpdateDeleteParser(tokens, verb, syntax);
    if (tokens.has(reader.filter, "WHERE", "CURRENT", "OF")) {
      throw SqlRefusals.because("it writes through a cursor; give the row's key instead");
    } else if (syntax.family() == SqlSyntax.Family.H2
        && tokens.has(verb + 1, "TOP")
        && !tokens.has(verb + 2, "SET")) {
      throw SqlRefusals.because("it has TOP; write that as FETCH FIRST");
    }
    return reader.deletes ? reader.delete() : reader.update();
  }

  private StatementShape update() throws SQLException {
    int set = tokens.find(start, "SET");
    if (set >= filter) {
      throw SqlRefusals.because("it has no SET");
    }
    int from = mysql ? filter : Math.min(filter, tokens.findFrom(set));
    List<StatementShape.Assignment> assignments =
        Expressions.assignments(tokens, set + 1, from, syntax);
    if (!mysql) {
      return standard(start, set, from, assignments);
    }
    FromClauseParser sources = new FromClauseParser(tokens, verb, start, set);
    Set<String> owners =
        assignments.stream().map(StatementShape.Assignment::owner).collect(Collectors.toSet());
    List<StatementShape.Target> targets =
        sources.tables.stream()
            .filter(
                table ->
                    sources.isOneTable() || owners.contains("") || owners.contains(table.alias()))
            .toList();
    return shape(targets, start, set, sources.isOneTable() ? null : join(sources), assignments);
  }

  private StatementShape delete() throws SQLException {
    int from = tokens.findFrom(start);
    int using =
        Math.min(
            filter, tokens.find(start, i -> tokens.has(i, "USING") && (!mysql || from == start)));
    if (from >= filter) {
      return standard(start, filter, filter, List.of()); // H2 needs no FROM.
    } else if (!mysql || (from == start && using == filter)) {
      return standard(from + 1, using, using, List.of());
    }
    int first = from == start ? using + 1 : from + 1;
    FromClauseParser sources = new FromClauseParser(tokens, verb, first, filter);
    List<StatementShape.Target> targets = new ArrayList<>();
    for (TokenList.Range name :
        from == start ? tokens.items(from + 1, using) : tokens.items(start, from)) {
      targets.add(sources.named(tokens.lowerName(tokens.afterName(name.from()) - 1)));
    }
    return shape(targets, first, filter, join(sources), List.of());
  }

  private StatementShape.Join join(FromClauseParser sources) {
    return new StatementShape.Join(tokens.cut(0, 0), sources.tables);
  }

  /** One table is written, and any others follow FROM or USING. */
  private StatementShape standard(
      int from, int to, int others, List<StatementShape.Assignment> assignments)
      throws SQLException {
    return shape(
        List.of(FromClauseParser.table(tokens, from, to)),
        from,
        to,
        others < filter ? new StatementShape.Join(tokens.cut(others + 1, filter), List.of()) : null,
        assignments);
  }

  private StatementShape shape(
      List<StatementShape.Target> targets,
      int from,
      int to,
      StatementShape.@Nullable Join join,
      List<StatementShape.Assignment> assignments)
      throws SQLException {
    if (targets.isEmpty()) {
      throw SqlRefusals.because("what it writes is not a table");
    }
    int limit = Math.min(returning, tokens.find(filter, "LIMIT", "FETCH FIRST", "FETCH NEXT"));
    int order = Math.min(limit, tokens.find(filter, "ORDER BY"));
    if (tokens.has(filter, "WHERE") && order == filter + 1) {
      throw SqlRefusals.because("its WHERE has no condition");
    }
    return new StatementShape.Modify(
        targets,
        deletes,
        ignores,
        Expressions.query(tokens, 0, verb, syntax),
        tokens.cut(0, filter),
        Expressions.query(tokens, from, to, syntax),
        join,
        new StatementShape.Filter(
            Expressions.query(tokens, filter + 1, order, syntax),
            tokens.cut(order, limit),
            tokens.cut(limit, returning),
            IntStream.range(0, returning).anyMatch(i -> SelectParser.isLock(tokens, i)),
            Expressions.dependsOnlyOnTime(tokens, 0, to)
                && Expressions.dependsOnlyOnTime(
                    tokens, deletes ? to : Math.min(filter, tokens.findFrom(to)), returning),
            join == null ? Expressions.equalities(tokens, filter + 1, order) : Map.of()),
        tokens.cut(returning + 1, tokens.size()),
        assignments);
  }
}
