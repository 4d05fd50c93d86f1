package io.entente.undo.internal.sql;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The shapes of INSERT and REPLACE, and of H2's MERGE with KEY. */
final class Inserts {
  private final Tokens tokens;
  private final Syntax syntax;
  private final int verb;
  private final int returning;

  /** Where its rows or its query end. */
  private final int conflict;

  private final List<String> columns = new ArrayList<>();
  private final List<String> key = new ArrayList<>();
  private final List<List<Shape.Value>> rows = new ArrayList<>();
  private boolean ignores;

  /** The place that has been read up to. */
  private int at;

  private Inserts(Tokens tokens, int verb, Syntax syntax) {
    this.tokens = tokens;
    this.verb = verb;
    this.syntax = syntax;
    returning = tokens.findReturning();
    conflict = Math.min(returning, tokens.find(verb, "ON CONFLICT", "ON DUPLICATE KEY"));
    at = verb + 1;
  }

  static Shape shape(Tokens tokens, int verb, Syntax syntax) throws SQLException {
    return new Inserts(tokens, verb, syntax).read();
  }

  private Shape read() throws SQLException {
    Shape.Target target = target();
    Fragment opening = tokens.cut(0, at);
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
    return new Shape.Insert(
        target,
        tokens.get(verb).is("REPLACE")
            ? Shape.Conflict.REPLACE
            : ignores || tokens.find(conflict, "DO NOTHING") < returning
                ? Shape.Conflict.IGNORE
                : Shape.Conflict.FAIL,
        tokens.cut(0, action),
        opening,
        columns,
        rows,
        select(rows.isEmpty() ? query : tail, tail, target),
        tokens.cut(tail, action),
        upsert(action),
        tokens.cut(returning + 1, tokens.size()));
  }

  private Shape.Select select(int start, int end, Shape.Target target) throws SQLException {
    Shape.Query query = Expressions.query(tokens, start, end, syntax);
    int from = Math.min(end, tokens.findFrom(start));
    List<Tokens.Range> items = tokens.items(start + 1, from);
    boolean plain =
        tokens.has(start, "SELECT")
            && tokens.find(
                    start, i -> Expressions.isSetOperator(tokens, i) || tokens.has(i, ":", "="))
                >= end
            && items.stream().noneMatch(item -> tokens.get(item.to() - 1).is("*"));
    int where =
        Math.min(end, tokens.find(from, "WHERE", "GROUP", "HAVING", "ORDER", "LIMIT", "UNION"));
    boolean namesTarget =
        syntax.family() == Syntax.Family.MYSQL
            && new Sources(tokens, 0, from + 1, where)
                .tables.stream().anyMatch(table -> table.alias().equals(target.table()));
    return plain
        ? new Shape.Select(
            query,
            items.stream().map(item -> Expressions.value(tokens, item)).toList(),
            Expressions.dependsOnlyOnTime(tokens, from, end),
            namesTarget)
        : new Shape.Select(
            query, List.of(), Expressions.isRepeatable(tokens, start, end), namesTarget);
  }

  private Shape.Target target() throws SQLException {
    while (tokens.get(at).is("LOW_PRIORITY", "HIGH_PRIORITY", "DELAYED", "IGNORE", "INTO")) {
      ignores |= tokens.get(at++).is("IGNORE");
    }
    int start = at;
    at = tokens.afterName(start);
    at += tokens.has(at, "AS") ? 2 : 0;
    Shape.Target target = Sources.table(tokens, start, at);
    at = tokens.has(at, "PARTITION", "(") ? tokens.closing(at + 1) + 1 : at;
    return target;
  }

  /** Reads a list of columns, if one stands here. On PostgreSQL a dot leads into a column. */
  private void names(List<String> names) throws SQLException {
    if (tokens.get(at).is("(") && !tokens.isQuery(at)) {
      for (Tokens.Range item : tokens.itemsIn(at)) {
        names.add(
            tokens.name(
                syntax.family() == Syntax.Family.POSTGRESQL
                    ? item.from()
                    : tokens.afterName(item.from()) - 1));
      }
      at = tokens.closing(at) + 1;
    }
  }

  private void readRows() throws SQLException {
    if (tokens.has(at, "SET")) {
      int end = Math.min(conflict, tokens.find(at, "AS"));
      List<Shape.Value> row = new ArrayList<>();
      for (Shape.Assignment each : Expressions.assignments(tokens, at + 1, end, syntax)) {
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
      throw Refusal.because("it has neither values nor a query");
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

  private Shape.@Nullable Upsert upsert(int action) throws SQLException {
    if (tokens.get(verb).is("MERGE")) {
      return new Shape.Upsert(tokens.cut(0, 0), tokens.cut(0, 0), List.of(), key);
    } else if (action == returning) {
      return null;
    } else if (syntax.family() == Syntax.Family.H2) {
      throw Refusal.because("on H2, write an upsert as a MERGE");
    }
    int where = Math.min(returning, tokens.find(action, "WHERE"));
    return new Shape.Upsert(
        tokens.cut(action, where),
        tokens.cut(where + 1, returning),
        Expressions.assignments(tokens, action, where, syntax),
        List.of());
  }
}
