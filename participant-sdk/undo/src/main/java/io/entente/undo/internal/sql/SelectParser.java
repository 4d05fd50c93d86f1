package io.entente.undo.internal.sql;

import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The shapes of queries. */
final class SelectParser {
  private static final Pattern AGGREGATE =
      Pattern.compile(
          "(?i)COUNT|SUM|MIN|MAX|AVG|GROUP_CONCAT|BIT_(AND|OR|XOR)|STD\\w*|VAR(IANCE|_\\w+)|JSON_\\w+AGG");

  private SelectParser() {}

  /** Takes where its WITH clause ends. */
  static StatementShape shape(TokenList tokens, int verb) throws SQLException {
    int lock = -1;
    for (int i = 0; i < tokens.size(); i++) {
      if (tokens.has(i, "INTO") && !tokens.get(i + 1).is("@")) {
        throw SqlRefusals.because("it is a SELECT INTO a table or a file");
      } else if (isLock(tokens, i)) {
        if (tokens.get(i).depth() > 0) {
          throw SqlRefusals.because(
              "it locks rows in a subquery; move the lock to the end of the query");
        }
        lock = lock < 0 ? i : lock;
      }
    }
    boolean hasTable =
        IntStream.range(0, lock).anyMatch(i -> tokens.has(i, "FROM") || tokens.has(i, "TABLE"));
    return !hasTable ? new StatementShape.Read() : locking(tokens, verb, lock);
  }

  static boolean isLock(TokenList tokens, int i) {
    return tokens.has(i, "LOCK", "IN", "SHARE")
        || (tokens.has(i, "FOR")
            && (tokens.get(i + 1).is("UPDATE", "SHARE")
                || tokens.has(i + 1, "NO", "KEY")
                || tokens.has(i + 1, "KEY", "SHARE")));
  }

  private static StatementShape locking(TokenList tokens, int verb, int lock) throws SQLException {
    if (!tokens.has(verb, "SELECT")
        || tokens.findFrom(verb) > lock
        || tokens.find(verb, i -> Expressions.isSetOperator(tokens, i) || tokens.has(i, "INTO"))
            < tokens.size()) {
      throw SqlRefusals.because(
          "a query that locks must be one SELECT on tables, with no brackets around it, no UNION"
              + " and no INTO");
    }
    int from = tokens.findFrom(verb);
    int rest = Math.min(lock, tokens.find(from, i -> endsCondition(tokens, i)));
    int where = Math.min(rest, tokens.find(from, "WHERE"));
    int paging = tokens.find(lock, "LIMIT", "OFFSET", "FETCH");
    FromClauseParser sources = new FromClauseParser(tokens, verb, from + 1, where);
    return new StatementShape.LockingRead(
        targets(tokens, sources, lock, paging),
        tokens.cut(0, from),
        tokens.cut(from, lock),
        tokens.cut(lock, tokens.size()),
        tokens.cut(paging, tokens.size()),
        tokens.find(lock, "NOWAIT") == tokens.size(),
        summarizes(tokens, verb, from)
            ? new StatementShape.Summary(
                tokens.cut(0, verb), tokens.cut(from, rest), tokens.cut(lock, paging))
            : null,
        sources.isOneTable() ? Expressions.equalities(tokens, where + 1, rest) : Map.of());
  }

  /** MySQL reserves neither OFFSET nor FETCH, and its index hints have FOR ORDER BY. */
  private static boolean endsCondition(TokenList tokens, int i) {
    return !tokens.get(i - 1).is("FOR", "WHERE", "AND", "OR")
        && Stream.of("GROUP", "HAVING", "WINDOW", "ORDER", "LIMIT", "OFFSET", "FETCH")
            .anyMatch(word -> tokens.has(i, word));
  }

  /** MySQL allows these beside a lock. */
  private static boolean summarizes(TokenList tokens, int verb, int from) {
    for (int i = verb + 1; i < from; i = tokens.has(i, "(", "SELECT") ? tokens.closing(i) : i + 1) {
      if (tokens.isCall(i) && AGGREGATE.matcher(tokens.get(i).text()).matches()) {
        return true;
      }
    }
    return tokens.get(verb + 1).is("DISTINCT", "DISTINCTROW")
        || tokens.find(from, "GROUP BY") < tokens.size();
  }

  /** All its tables, or those after OF. The databases do not lock what a subquery gives alike. */
  private static List<StatementShape.Target> targets(
      TokenList tokens, FromClauseParser sources, int lock, int end) throws SQLException {
    long locks = IntStream.range(lock, end).filter(i -> isLock(tokens, i)).count();
    long lists = IntStream.range(lock, end).filter(i -> tokens.has(i, "OF")).count();
    Set<String> named =
        locks > lists
            ? Set.of()
            : tokens.names(lock, end, i -> tokens.get(i - 1).is("OF", ",", "."));
    List<StatementShape.Target> targets =
        sources.tables.stream()
            .filter(table -> named.isEmpty() || named.contains(table.alias()))
            .toList();
    if (targets.isEmpty()
        || sources.others.stream().anyMatch(other -> named.isEmpty() || named.contains(other))) {
      throw SqlRefusals.because(
          "it locks something other than a table; name its tables after FOR UPDATE OF");
    }
    return targets;
  }
}
