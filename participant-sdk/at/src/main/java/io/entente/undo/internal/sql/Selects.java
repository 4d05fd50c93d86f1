package io.entente.undo.internal.sql;

import io.entente.shaded.internal.jsqlparser.schema.Table;
import io.entente.shaded.internal.jsqlparser.statement.select.FromItem;
import io.entente.shaded.internal.jsqlparser.statement.select.PlainSelect;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The shapes of queries. One that locks nothing needs no tree, so any syntax may be in it. */
final class Selects {
  private static final Pattern AGGREGATE =
      Pattern.compile(
          "(?i)COUNT|SUM|MIN|MAX|AVG|GROUP_CONCAT|BIT_(AND|OR|XOR)|STD\\w*|VAR(IANCE|_\\w+)|JSON_\\w+AGG");

  private Selects() {}

  static Shape shape(Tokens tokens) throws SQLException {
    int lock = -1;
    for (int i = 0; i < tokens.size(); i++) {
      if (isWrite(tokens, i)) {
        throw Refusal.because("it has a write inside a query, or after WITH");
      } else if (tokens.has(i, "INTO")) {
        throw Refusal.because("it is a SELECT INTO");
      } else if (isLock(tokens, i)) {
        if (tokens.get(i).depth() > 0 || lock >= 0) {
          throw Refusal.because("it locks rows in a subquery, or twice");
        }
        lock = i;
      }
    }
    return lock < 0 ? new Shape.Read() : locking(tokens, lock);
  }

  /** INSERT is a function too, and UPDATE the end of a lock. */
  static boolean isWrite(Tokens tokens, int i) {
    return (tokens.has(i, "INSERT") && !tokens.isCall(i))
        || tokens.has(i, "DELETE")
        || tokens.has(i, "MERGE", "INTO")
        || (tokens.has(i, "UPDATE") && !tokens.get(i - 1).is("FOR", "KEY"));
  }

  private static boolean isLock(Tokens tokens, int i) {
    return tokens.has(i, "LOCK", "IN", "SHARE")
        || (tokens.has(i, "FOR")
            && (tokens.get(i + 1).is("UPDATE", "SHARE")
                || tokens.has(i + 1, "NO", "KEY")
                || tokens.has(i + 1, "KEY", "SHARE")));
  }

  private static Shape locking(Tokens tokens, int lock) throws SQLException {
    PlainSelect select = Trees.parse(tokens.masked(0, lock), PlainSelect.class);
    int from = tokens.find(0, i -> tokens.has(i, "FROM") && !tokens.get(i - 1).is("DISTINCT"));
    if (aggregates(tokens, from)
        || select.getDistinct() != null
        || select.getGroupBy() != null
        || !Trees.isEmpty(select.getWithItemsList())) {
      throw Refusal.because(
          "a query that locks must give plain rows, with no aggregate, DISTINCT, GROUP BY or WITH");
    }
    int paging = tokens.find(lock, "LIMIT", "OFFSET", "FETCH");
    return new Shape.LockingRead(
        targets(tokens, select, lock, paging),
        tokens.cut(0, from),
        tokens.cut(from, lock),
        tokens.cut(lock, tokens.size()),
        tokens.cut(paging, tokens.size()),
        tokens.find(lock, "NOWAIT") == tokens.size(),
        select.getJoins() == null ? tokens.equalities() : Map.of());
  }

  /** Whether its own columns have an aggregate, which MySQL allows beside a lock. */
  private static boolean aggregates(Tokens tokens, int from) {
    for (int i = 1; i < from; i = tokens.has(i, "(", "SELECT") ? tokens.closing(i) : i + 1) {
      if (tokens.isCall(i) && AGGREGATE.matcher(tokens.get(i).text()).matches()) {
        return true;
      }
    }
    return false;
  }

  /** All its tables, or those after OF. */
  private static List<Shape.Target> targets(Tokens tokens, PlainSelect select, int lock, int end)
      throws SQLException {
    List<FromItem> items = new ArrayList<>();
    items.add(select.getFromItem());
    if (select.getJoins() != null) {
      select.getJoins().forEach(join -> items.add(join.getFromItem()));
    }
    int of = tokens.find(lock, "OF");
    Set<String> named =
        IntStream.range(of, end)
            .mapToObj(i -> plain(tokens.get(i).text()))
            .collect(Collectors.toSet());
    List<Shape.Target> targets = new ArrayList<>();
    for (FromItem item : items) {
      if (item instanceof Table table) {
        String name =
            tokens.unmask(table.getAlias() == null ? table.getName() : table.getAlias().getName());
        if (named.isEmpty() || named.contains(plain(name))) {
          targets.add(Trees.target(tokens, table));
        }
      } else if (named.isEmpty()
          || item == null
          || item.getAlias() == null
          || named.contains(plain(tokens.unmask(item.getAlias().getName())))) {
        throw Refusal.because("it locks something other than a table");
      }
    }
    if (targets.isEmpty()) {
      throw Refusal.because("its OF names none of its tables");
    }
    return targets;
  }

  private static String plain(String name) {
    return Tokens.unquote(name).toLowerCase(Locale.ROOT);
  }
}
