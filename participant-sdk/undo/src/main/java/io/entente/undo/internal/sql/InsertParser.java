package io.entente.undo.internal.sql;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The shapes of INSERT and REPLACE, and of H2's MERGE with KEY. */
final class InsertParser {
  private final TokenList tokens;
  private final SqlSyntax syntax;
  private final int verb;
  private final int returning;

  /** Where its rows or its query end. */
  private final int conflict;

  private final List<String> columns = new ArrayList<>();
  private final List<String> key = new ArrayList<>();
  private final List<List<StatementShape.Value>> rows = new ArrayList<>();
  private boolean ignores;

  /** The place that has been read up to. */
  private int at;

  private InsertParser(TokenList tokens, int verb, SqlSyntax syntax) {
    this.tokens = tokens;
    this.verb = verb;
    this.syntax = syntax;
    returning = tokens.findReturning();
    conflict = Math.min(returning, tokens.find(verb, "ON CONFLICT", "ON DUPLICATE KEY"));
    at = verb + 1;
  }

  static StatementShape shape(TokenList tokens, int verb, SqlSyntax syntax) throws SQLException {
    return new InsertParser(tokens, verb, syntax).read();
  }

  private StatementShape read() throws SQLException {
    StatementShape.Target target = target();
    SqlFragment opening = tokens.cut(0, at);
    names(columns);
    if (tokens.has(at, "KEY", "(")) {
      at++;
      names(key);
    }
    at += tokens.has(at, "OVERRIDING") ? 3 : 0;
    int query = at;
    readRows();
    int tail = rows.isEmpty() ? conflict : at;
    int action =
        Math.min(returning, tokens.find(conflict, "DO UPDATE SET", "DUPLICATE KEY UPDATE") + 3);
    return new StatementShape.Insert(
        target,
        tokens.get(verb).is("REPLACE")
            ? StatementShape.Conflict.REPLACE
            : ignores || tokens.find(conflict, "DO NOTHING") < returning
                ? StatementShape.Conflict.IGNORE
                : StatementShape.Conflict.FAIL,
        tokens.cut(0, action),
        opening,
        columns,
        rows,
        select(rows.isEmpty() ? query : tail, tail, target),
        tokens.cut(tail, action),
        upsert(action),
        tokens.cut(returning + 1, tokens.size()));
  }

  private StatementShape.Select select(int start, int end, StatementShape.Target target)
      throws SQLException {
    StatementShape.Query query = Expressions.query(tokens, start, end, syntax);
    int from = Math.min(end, tokens.findFrom(start));
    List<TokenList.Range> items = tokens.items(start + 1, from);
    boolean plain =
        tokens.has(start, "SELECT")
            && tokens.find(
                    start, i -> Expressions.isSetOperator(tokens, i) || tokens.has(i, ":", "="))
                >= end
            && items.stream().noneMatch(item -> tokens.get(item.to() - 1).is("*"));
    int where =
        Math.min(end, tokens.find(from, "WHERE", "GROUP", "HAVING", "ORDER", "LIMIT", "UNION"));
    boolean namesTarget =
        syntax.family() == SqlSyntax.Family.MYSQL
            && new FromClauseParser(tokens, 0, from + 1, where)
                .tables.stream().anyMatch(table -> table.alias().equals(target.table()));
    return plain
        ? new StatementShape.Select(
            query,
            items.stream().map(item -> Expressions.value(tokens, item)).toList(),
            Expressions.dependsOnlyOnTime(tokens, from, end),
            namesTarget)
        : new StatementShape.Select(
            query, List.of(), Expressions.isRepeatable(tokens, start, end), namesTarget);
  }

  private StatementShape.Target target() throws SQLException {
    while (tokens.get(at).is("LOW_PRIORITY", "HIGH_PRIORITY", "DELAYED", "IGNORE", "INTO")) {
      ignores |= tokens.get(at++).is("IGNORE");
    }
    int start = at;
    at = tokens.afterName(start);
    at += tokens.has(at, "AS") ? 2 : 0;
    StatementShape.Target target = FromClauseParser.table(tokens, start, at);
    at = tokens.has(at, "PARTITION", "(") ? tokens.closing(at + 1) + 1 : at;
    return target;
  }

  /** Reads a list of columns, if one stands here. On PostgreSQL a dot leads into a column. */
  private void names(List<String> names) throws SQLException {
    if (tokens.get(at).is("(") && !tokens.isQuery(at)) {
      for (TokenList.Range item : tokens.itemsIn(at)) {
        names.add(
            tokens.name(
                syntax.family() == SqlSyntax.Family.POSTGRESQL
                    ? item.from()
                    : tokens.afterName(item.from()) - 1));
      }
      at = tokens.closing(at) + 1;
    }
  }

  private void readRows() throws SQLException {
    if (tokens.has(at, "SET")) {
      int end = Math.min(conflict, tokens.find(at, "AS"));
      List<StatementShape.Value> row = new ArrayList<>();
      for (StatementShape.Assignment each : Expressions.assignments(tokens, at + 1, end, syntax)) {
        columns.add(each.column());
        row.addAll(Stream.ofNullable(each.value()).toList());
      }
      rows.add(row);
      at = end;
    } else if (tokens.has(at, "DEFAULT", "VALUES")) {
      rows.add(List.of());
      at += 2;
    } else if (tokens.get(at).is("VALUES", "VALUE")) {
      readValues();
    } else if (at >= conflict) {
      throw SqlRefusals.because("it has neither values nor a query");
    }
  }

  private void readValues() {
    int end = at;
    do {
      int open = tokens.has(end + 1, "ROW") ? end + 2 : end + 1;
      if (!tokens.get(open).is("(")) {
        break;
      }
      rows.add(tokens.itemsIn(open).stream().map(item -> Expressions.value(tokens, item)).toList());
      end = tokens.closing(open) + 1;
    } while (tokens.get(end).is(","));
    if (end == conflict || tokens.has(end, "AS")) {
      at = end;
    } else {
      rows.clear(); // It is a query that begins with VALUES.
    }
  }

  private StatementShape.@Nullable Upsert upsert(int action) throws SQLException {
    if (tokens.get(verb).is("MERGE")) {
      return new StatementShape.Upsert(tokens.cut(0, 0), tokens.cut(0, 0), List.of(), key);
    } else if (action == returning) {
      return null;
    } else if (syntax.family() == SqlSyntax.Family.H2) {
      throw SqlRefusals.because("on H2, write an upsert as a MERGE");
    }
    int where = Math.min(returning, tokens.find(action, "WHERE"));
    return new StatementShape.Upsert(
        tokens.cut(action, where),
        tokens.cut(where + 1, returning),
        Expressions.assignments(tokens, action, where, syntax),
        List.of());
  }
}
