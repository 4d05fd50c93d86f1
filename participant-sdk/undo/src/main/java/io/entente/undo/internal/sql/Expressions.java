package io.entente.undo.internal.sql;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The little that the undo log needs to know of expressions. */
final class Expressions {
  private static final int MAX_GROUPING = 8;

  /** Built-in functions whose value changes by itself, or that have an effect. */
  private static final Pattern VOLATILE_CALL =
      Pattern.compile(
          "(?i)RAND(OM\\w*)?|(GEN_RANDOM_)?UUID(_SHORT|_GENERATE\\w*|_?V\\d)?|SYS_GUID|(NEXT|SET|LAST|CURR)VAL"
              + "|ROW_COUNT|FOUND_ROWS|LAST_INSERT_ID|SLEEP|GET_LOCK|RELEASE_LOCK|PG_(SLEEP|NOTIFY|(TRY_)?ADVISORY_(UN)?LOCK)\\w*|SET_CONFIG");

  private static final Pattern CLOCK_CALL =
      Pattern.compile("(?i)NOW|SYSDATE|CUR(DATE|TIME)|\\w+_TIMESTAMP|TIMEOFDAY");
  private static final Pattern CLOCK_WORD =
      Pattern.compile("(?i)(CURRENT|UTC)_(DATE|TIME|TIMESTAMP)|LOCALTIME(STAMP)?");

  private Expressions() {}

  static StatementShape.Value value(TokenList tokens, TokenList.Range range) {
    return new StatementShape.Value(
        tokens.cut(range.from(), range.to()),
        isRepeatable(tokens, range.from(), range.to()),
        dependsOnlyOnTime(tokens, range.from(), range.to()),
        tokens.names(range.from(), range.to(), i -> true));
  }

  /** A function of the user's may change by itself too, so this alone proves nothing. */
  static boolean isRepeatable(TokenList tokens, int from, int to) {
    return dependsOnlyOnTime(tokens, from, to)
        && IntStream.range(from, to)
            .noneMatch(
                i ->
                    (tokens.isCall(i) && matches(tokens, i, CLOCK_CALL))
                        || matches(tokens, i, CLOCK_WORD));
  }

  static boolean dependsOnlyOnTime(TokenList tokens, int from, int to) {
    return IntStream.range(from, to)
        .noneMatch(
            i ->
                tokens.has(i, "NEXT", "VALUE")
                    || (tokens.has(i, ":", "=") && !isReset(tokens, i))
                    || (tokens.isCall(i) && matches(tokens, i, VOLATILE_CALL)));
  }

  /** Giving a variable a number, as in (SELECT @rank := 0), can be repeated. */
  private static boolean isReset(TokenList tokens, int sign) {
    return tokens.get(sign + 2).text().matches("\\d+") && tokens.get(sign + 3).is(")", ",");
  }

  private static boolean matches(TokenList tokens, int index, Pattern words) {
    return tokens.get(index).type() == SqlToken.Type.WORD
        && words.matcher(tokens.get(index).text()).matches();
  }

  /** Reads a list such as that after SET. */
  static List<StatementShape.Assignment> assignments(
      TokenList tokens, int from, int to, SqlSyntax syntax) throws SQLException {
    List<StatementShape.Assignment> all = new ArrayList<>();
    for (TokenList.Range item : tokens.items(from, to)) {
      int sign = Math.min(item.to(), tokens.find(item.from(), "="));
      if (sign + 1 >= item.to()) {
        throw SqlRefusals.because("one of its assignments has no value");
      } else if (!tokens.get(item.from()).is("(")) {
        int end = tokens.get(sign - 1).is(":") ? sign - 1 : sign;
        all.add(
            assignment(
                tokens,
                new TokenList.Range(item.from(), end),
                new TokenList.Range(sign + 1, item.to()),
                syntax));
        continue;
      }
      int open = tokens.has(sign + 1, "ROW") ? sign + 2 : sign + 1;
      List<TokenList.Range> columns = tokens.itemsIn(item.from());
      List<TokenList.Range> values = tokens.isQuery(open) ? List.of() : tokens.itemsIn(open);
      for (int i = 0; i < columns.size(); i++) {
        all.add(
            assignment(tokens, columns.get(i), i < values.size() ? values.get(i) : null, syntax));
      }
    }
    return all;
  }

  /** On PostgreSQL a dot leads into a column, and elsewhere to it. */
  private static StatementShape.Assignment assignment(
      TokenList tokens, TokenList.Range left, TokenList.@Nullable Range right, SqlSyntax syntax)
      throws SQLException {
    int end = tokens.afterName(left.from());
    int column = syntax.family() == SqlSyntax.Family.POSTGRESQL ? left.from() : end - 1;
    String owner = column > left.from() ? tokens.lowerName(column - 2) : "";
    if (right == null || column + 1 != left.to()) {
      return new StatementShape.Assignment(owner, tokens.name(column), null, false);
    }
    String value = tokens.joined(right.from(), right.to());
    String own = tokens.joined(left.from(), left.to());
    return new StatementShape.Assignment(
        owner,
        tokens.name(column),
        value(tokens, right),
        value.equals(own) || value.equalsIgnoreCase("LAST_INSERT_ID(" + own + ")"));
  }

  /** The terms {@code column = value} of a condition that is all ANDs. */
  static Map<String, SqlFragment> equalities(TokenList tokens, int from, int to) {
    Map<String, SqlFragment> found = new HashMap<>();
    addEqualities(tokens, from, to, found);
    return found;
  }

  private static void addEqualities(
      TokenList tokens, int from, int to, Map<String, SqlFragment> found) {
    int depth = tokens.get(from).depth();
    int[] joints =
        IntStream.rangeClosed(from, to)
            .filter(
                i ->
                    i == to
                        || (tokens.get(i).depth() == depth
                            && tokens.get(i).is("AND", "OR", "XOR", "SELECT", "|", "CASE")))
            .toArray();
    if (depth > MAX_GROUPING
        || IntStream.of(joints).anyMatch(i -> i < to && !tokens.get(i).is("AND"))) {
      return;
    }
    int start = from;
    for (int end : joints) {
      int name = tokens.get(start + 1).is(".") ? start + 2 : start;
      if (tokens.get(start).is("(") && tokens.closing(start) == end - 1) {
        addEqualities(tokens, start + 1, end - 1, found);
      } else if (tokens.get(name + 1).is("=") && name + 3 == end) {
        found.put(tokens.lowerName(name), tokens.cut(name + 2, end));
      }
      start = end + 1;
    }
  }

  /**
   * On MySQL a write's queries lock what they read, and so read the latest. When they are run by
   * themselves they must be told to, each member of a union apart.
   */
  static StatementShape.Query query(TokenList tokens, int from, int to, SqlSyntax syntax)
      throws SQLException {
    Map<Integer, String> insertions = new HashMap<>();
    for (int i = from; i < to && syntax.family() == SqlSyntax.Family.MYSQL; i++) {
      if (tokens.has(i, "SELECT")) {
        boolean later = tokens.get(i - 1).is("UNION", "EXCEPT", "INTERSECT", "ALL", "DISTINCT");
        int end = endOfSelect(tokens, i, to, later);
        if (!tokens.get(end - 1).is("UPDATE", "SHARE", "MODE", "LOCKED", "NOWAIT")) {
          boolean member = later || isSetOperator(tokens, end);
          insertions.merge(i, member ? "(" : "", String::concat);
          insertions.merge(
              end, shareLock(tokens, i, end, syntax) + (member ? ") " : " "), String::concat);
        }
      }
    }
    return new StatementShape.Query(tokens.cut(from, to), tokens.cut(from, to, insertions));
  }

  /** MySQL refuses a lock that would cover a JSON_TABLE. */
  private static String shareLock(TokenList tokens, int start, int end, SqlSyntax syntax)
      throws SQLException {
    int[] own =
        IntStream.range(start, end)
            .filter(i -> tokens.get(i).depth() == tokens.get(start).depth())
            .toArray();
    if (!syntax.namesLockedTables()
        || IntStream.of(own).noneMatch(i -> tokens.has(i, "JSON_TABLE", "("))) {
      return " LOCK IN SHARE MODE";
    }
    int from = IntStream.of(own).filter(i -> tokens.has(i, "FROM")).findFirst().orElse(end);
    int to =
        IntStream.of(own)
            .filter(i -> i > from && tokens.get(i).is("WHERE", "GROUP", "HAVING", "ORDER", "LIMIT"))
            .findFirst()
            .orElse(end);
    List<String> tables =
        new FromClauseParser(tokens, 0, from + 1, to)
            .tables.stream().map(StatementShape.Target::qualifier).toList();
    return tables.isEmpty() ? "" : " FOR SHARE OF " + String.join(", ", tables);
  }

  private static int endOfSelect(TokenList tokens, int start, int limit, boolean laterMember) {
    int depth = tokens.get(start).depth();
    int end = start;
    while (end < limit
        && (tokens.get(end).depth() > depth
            || (tokens.get(end).depth() == depth
                && !isSetOperator(tokens, end)
                && !(laterMember && (tokens.has(end, "ORDER") || tokens.has(end, "LIMIT")))))) {
      end++;
    }
    return end;
  }

  static boolean isSetOperator(TokenList tokens, int index) {
    return tokens.has(index, "UNION")
        || tokens.has(index, "EXCEPT")
        || tokens.has(index, "INTERSECT");
  }
}
