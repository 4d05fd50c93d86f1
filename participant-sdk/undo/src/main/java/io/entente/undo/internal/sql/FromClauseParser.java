package io.entente.undo.internal.sql;

import io.entente.protocol.internal.Text;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The tables in a FROM clause, or wherever else a statement names them. */
final class FromClauseParser {
  private static final String[] NO_ALIAS = {
    "ON",
    "USING",
    "JOIN",
    "STRAIGHT_JOIN",
    "INNER",
    "CROSS",
    "LEFT",
    "RIGHT",
    "FULL",
    "NATURAL",
    "USE",
    "FORCE",
    "IGNORE",
    "TABLESAMPLE"
  };

  final List<StatementShape.Target> tables = new ArrayList<>();

  /** The aliases, in lower case, of its subqueries and functions, and of the queries after WITH. */
  final Set<String> others = new HashSet<>();

  private final TokenList tokens;
  private final Set<String> queries;

  /** Takes where the statement's WITH clause ends, whose names stand for no tables. */
  FromClauseParser(TokenList tokens, int with, int from, int to) throws SQLException {
    this.tokens = tokens;
    queries =
        tokens.names(
            1,
            with,
            i -> tokens.get(i).depth() == 0 && tokens.get(i - 1).is("WITH", "RECURSIVE", ","));
    read(from, to);
  }

  /** The one table that stands here. */
  static StatementShape.Target table(TokenList tokens, int from, int to) throws SQLException {
    FromClauseParser found = new FromClauseParser(tokens, 0, from, to);
    if (!found.isOneTable()) {
      throw SqlRefusals.because("what it writes is not a table");
    }
    return found.tables.get(0);
  }

  boolean isOneTable() {
    return tables.size() == 1 && others.isEmpty();
  }

  /** The table that has this alias, or this name and no alias. */
  StatementShape.Target named(String alias) throws SQLException {
    return tables.stream()
        .filter(table -> table.alias().equals(alias))
        .findFirst()
        .orElseThrow(() -> SqlRefusals.because(Text.quote(alias) + " is none of its tables"));
  }

  private void read(int from, int to) throws SQLException {
    int depth = tokens.get(from).depth();
    for (int start = from, i = from; i <= to && from < to; i++) {
      if (i == to
          || (tokens.get(i).depth() == depth
              && tokens.get(i).is(",", "JOIN", "STRAIGHT_JOIN")
              && !tokens.get(i - 1).is("FOR", "."))) {
        item(start, i);
        start = i + 1;
      }
    }
  }

  private void item(int from, int to) throws SQLException {
    int start = isPrefix(from, to) ? from + 1 : from;
    if (tokens.get(start).is("(") && !tokens.isQuery(start)) {
      read(start + 1, tokens.closing(start));
      return;
    }
    int end = tokens.get(start).is("(") ? start : tokens.afterName(start);
    if (tokens.get(end).is("(") && end < to) {
      int alias = alias(tokens.closing(end) + 1, to);
      others.add(alias < 0 ? "" : tokens.lowerName(alias));
      return;
    }
    int alias = alias(tokens.has(end, "PARTITION", "(") ? tokens.closing(end + 1) + 1 : end, to);
    String name = tokens.joined(start, end);
    String known = tokens.lowerName(alias < 0 ? end - 1 : alias);
    if (end == start + 1 && queries.contains(tokens.lowerName(start))) {
      others.add(known);
    } else {
      tables.add(
          new StatementShape.Target(
              name, alias < 0 ? name : tokens.get(alias).text(), tokens.lowerName(end - 1), known));
    }
  }

  /** Elsewhere than on PostgreSQL, these may be names. */
  private boolean isPrefix(int at, int to) {
    return tokens.get(at).is("ONLY", "LATERAL")
        && at + 1 < to
        && (tokens.isName(at + 1) || tokens.get(at + 1).is("("));
  }

  /** The place of the alias that may stand here, or -1. */
  private int alias(int from, int to) {
    int at = tokens.get(from).is("AS", "*") ? from + 1 : from;
    return at < to && tokens.isName(at) && !tokens.get(at).is(NO_ALIAS) ? at : -1;
  }
}
