package io.entente.sharding.internal.query;

import io.entente.sharding.internal.query.ColumnCatalog.Collation;
import java.sql.SQLException;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.shardingsphere.infra.binder.context.statement.dml.SelectStatementContext;
import org.apache.shardingsphere.infra.metadata.ShardingSphereMetaData;
import org.apache.shardingsphere.infra.metadata.database.ShardingSphereDatabase;
import org.apache.shardingsphere.sharding.decider.ShardingSQLFederationDecider;

/**
 * Refuses a query that the federation engine would answer by Java's rules where those are not the
 * database's. It goes by names, so it may refuse too much: a name stands for each column that has
 * it.
 */
final class FederationCheck {
  private static final Set<String> CALLS =
      words(
          "count sum min max coalesce nullif abs mod select distinct from join on using where and"
              + " or not in exists any some all by having union intersect except case when then"
              + " else between like limit offset as");
  private static final Set<String> ORDERINGS = words("< <= > >= between");
  private static final Set<String> CLAUSES =
      words("select from where group having order limit offset union intersect except");
  private static final Set<String> TERM_ENDS =
      words(
          ", and or on join when then else select from where group having order limit offset union"
              + " intersect except");
  private static final Set<String> ITEM_ENDS = words(", select from");

  private static final Set<String> ARITHMETIC = words("+ - * / %");
  private static final Set<String> OPERAND_ENDS =
      Stream.of(TERM_ENDS, ORDERINGS, ARITHMETIC, words("= <> !="))
          .flatMap(Set::stream)
          .collect(Collectors.toUnmodifiableSet());

  private final List<ColumnCatalog.Column> columns;
  private final SqlWords tokens;
  private final int size;
  private final Use strings;

  /** The most that can be done with each column and alias. */
  private final Map<String, Use> able = new HashMap<>();

  /** Each asks more of a value than the one before it. */
  private enum Use {
    SELECTED,
    MATCHED,
    ORDERED,
    DIVIDED
  }

  FederationCheck(ColumnCatalog catalog, SqlWords tokens, Collection<String> tables) {
    this.tokens = tokens;
    size = tokens.all().size();
    strings = useOf(catalog.standard());
    columns = catalog.columnsOf(tables);
    for (ColumnCatalog.Column column : columns) {
      limit(
          column.name(),
          switch (column.kind()) {
            case WHOLE -> Use.DIVIDED;
            case PLAIN -> Use.ORDERED;
            case DECIMAL -> column.fixedScale() ? Use.ORDERED : Use.SELECTED;
            case TEXT -> useOf(column.collation());
            case LABEL, UUID -> Use.MATCHED;
            default -> Use.SELECTED;
          });
    }
  }

  private static Set<String> words(String text) {
    return Set.of(text.split(" "));
  }

  private static Use useOf(Collation collation) {
    return switch (collation) {
      case JAVA -> Use.ORDERED;
      case CODE_POINTS, LINGUISTIC -> Use.MATCHED;
      case LOOSE -> Use.SELECTED;
    };
  }

  private void limit(String name, Use use) {
    able.merge(name, use, (a, b) -> a.compareTo(b) < 0 ? a : b);
  }

  /** Parameters play no part in it. */
  static boolean isFederated(
      SelectStatementContext select, ShardingSphereMetaData all, ShardingSphereDatabase database) {
    return new ShardingSQLFederationDecider()
        .decide(
            select,
            List.of(),
            all.getGlobalRuleMetaData(),
            database,
            database
                .getRuleMetaData()
                .getSingleRule(org.apache.shardingsphere.sharding.rule.ShardingRule.class),
            new HashSet<>());
  }

  void check() throws SQLException {
    for (String call : tokens.calls()) {
      if (!CALLS.contains(call)) {
        throw refusal(call + "()");
      }
    }
    if (tokens.all().contains("collate") || tokens.all().contains("::")) {
      throw refusal("a cast or COLLATE");
    }
    able.put("*", able.values().stream().min(Use::compareTo).orElse(Use.DIVIDED));
    // An alias may be used before it is given, so each pass hands limits on by one step.
    for (int pass = Collections.frequency(tokens.all(), "select"); pass > 0; pass--) {
      limitAliases();
    }
    for (int i = 0; i < size; i++) {
      checkArithmetic(i);
      checkMembership(i);
      checkSetOperation(i);
      checkUse(i);
    }
  }

  private void checkUse(int i) throws SQLException {
    String token = tokens.at(i);
    if (ORDERINGS.contains(token)) {
      require(edge(i, -1, TERM_ENDS), edge(i, 1, TERM_ENDS), Use.ORDERED, false);
    } else if (token.equals("/")) {
      require(edge(i, -1, TERM_ENDS), edge(i, 1, TERM_ENDS), Use.DIVIDED, false);
    } else if ((token.equals("min") || token.equals("max")) && tokens.at(i + 1).equals("(")) {
      require(i + 1, edge(i + 1, 1, Set.of()), Use.ORDERED, true);
    } else if (token.equals("order") && tokens.at(i + 1).equals("by")) {
      checkOrder(i + 1, edge(i, 1, CLAUSES));
    } else if (token.equals("natural") && able.get("*") == Use.SELECTED) {
      throw refusal("a NATURAL join");
    } else if (!isOnlySelected(i)) {
      require(i - 1, i + 1, Use.MATCHED, false);
    }
  }

  /** ShardingSphere reads a - b + c as a - (b + c). The zero of {@link SumWidener} does no harm. */
  private void checkArithmetic(int i) throws SQLException {
    if (!ARITHMETIC.contains(tokens.at(i))
        || SumWidener.ZERO.contains("- " + tokens.at(i - 2) + ") +")) {
      return;
    }
    String next = tokens.at(edge(i, 1, OPERAND_ENDS));
    if (ARITHMETIC.contains(next) && !next.equals(tokens.at(i))) {
      throw refusal("arithmetic that mixes operators without parentheses");
    }
  }

  /** The engine finds no integer among a subquery's longs. */
  private void checkMembership(int i) throws SQLException {
    if (!Set.of("in", "any", "some", "all").contains(tokens.at(i))
        || !tokens.at(i + 1).equals("(")
        || !tokens.at(i + 2).equals("select")) {
      return;
    }
    List<String> names =
        tokens.all().subList(edge(i, -1, TERM_ENDS) + 1, edge(i + 2, 1, Set.of("from")));
    long types =
        columns.stream()
            .filter(column -> names.contains(column.name()))
            .filter(column -> column.kind() != ColumnKind.TEXT)
            .map(ColumnCatalog.Column::type)
            .distinct()
            .count();
    boolean widens = names.contains("count") || names.contains("sum");
    if (types > 1 || widens) {
      throw refusal("IN with a subquery that may be of another type");
    }
  }

  /** To the engine, an integer on one side is not equal to a long on the other. */
  private void checkSetOperation(int i) throws SQLException {
    String token = tokens.at(i);
    if (!Set.of("union", "intersect", "except").contains(token)
        || (token.equals("union") && tokens.at(i + 1).equals("all"))) {
      return;
    }
    List<String> left = numberTypes(edge(i, -1, Set.of("select")));
    List<String> right = numberTypes(edge(i, 1, Set.of("select")));
    if (!left.isEmpty() && !right.isEmpty() && !left.equals(right)) {
      throw refusal("a set operation on numbers of different types");
    }
  }

  private List<String> numberTypes(int select) {
    if (!tokens.at(select).equals("select")) {
      return List.of();
    }
    return tokens.all().subList(select, edge(select, 1, Set.of("from"))).stream()
        .flatMap(name -> columns.stream().filter(column -> column.name().equals(name)).limit(1))
        .filter(column -> column.kind() == ColumnKind.WHOLE || column.kind() == ColumnKind.DECIMAL)
        .map(ColumnCatalog.Column::type)
        .toList();
  }

  private void limitAliases() {
    for (int i = 0; i < size; i++) {
      String before = tokens.at(i - 1);
      if (tokens.isWord(i)
          && ITEM_ENDS.contains(tokens.at(i + 1))
          && !before.equals(".")
          && tokens.at(edge(i, -1, CLAUSES)).equals("select")) {
        for (int part = edge(i, -1, ITEM_ENDS) + 1; part < i; part++) {
          limit(tokens.at(i), useAt(part, true));
        }
      }
    }
  }

  private void checkOrder(int from, int to) throws SQLException {
    require(from, to, Use.ORDERED, true);
    for (int i = from + 1; i < to; i++) {
      if (tokens.at(i).matches("\\d{1,4}") && (i == from + 1 || tokens.at(i - 1).equals(","))) {
        requireOrderAt(Integer.parseInt(tokens.at(i)));
      }
    }
  }

  /** ORDER BY names an item by its position, which may be in any of the query's lists. */
  private void requireOrderAt(int position) throws SQLException {
    for (int i = 0; i < size; i++) {
      int start = i;
      for (int item = 1; tokens.at(i).equals("select") && item <= position; item++) {
        int end = edge(start, 1, ITEM_ENDS);
        if (item == position || tokens.at(end - 1).equals("*")) {
          require(start, end, Use.ORDERED, true);
        }
        if (!tokens.at(end).equals(",")) {
          break;
        }
        start = end;
      }
    }
  }

  /**
   * Whether it is a whole item of a list whose rows are compared with no others, or is tested for
   * NULL.
   */
  private boolean isOnlySelected(int i) {
    if (tokens.at(i + 1).equals("is")
        && (tokens.at(i + 2).equals("null") || tokens.at(i + 3).equals("null"))) {
      return true;
    }
    int list = edge(i, -1, CLAUSES);
    boolean free = list == 0 || Set.of("exists", "from", "join").contains(tokens.at(list - 2));
    return isWholeItem(i)
        && tokens.at(list).equals("select")
        && (free || tokens.at(list - 1).equals("all"))
        && !tokens.at(list + 1).equals("distinct")
        && onlyUnionsAll()
        && Collections.disjoint(tokens.all(), List.of("intersect", "except", "case"))
        && !tokens.at(edge(list, 1, Set.of("group"))).equals("group");
  }

  private boolean isWholeItem(int i) {
    int start = tokens.at(i - 1).equals(".") ? i - 2 : i;
    String next = tokens.at(i + 1);
    return (ITEM_ENDS.contains(tokens.at(start - 1)) || tokens.isWord(start - 1))
        && (ITEM_ENDS.contains(next) || next.equals("as") || ITEM_ENDS.contains(tokens.at(i + 2)));
  }

  private boolean onlyUnionsAll() {
    for (int i = 0; i < size; i++) {
      if (tokens.at(i).equals("union") && !tokens.at(i + 1).equals("all")) {
        return false;
      }
    }
    return true;
  }

  /** The position of the nearest of some tokens, or of the parenthesis that encloses the start. */
  private int edge(int start, int step, Set<String> ends) {
    int depth = 0;
    int i = start + step;
    for (; i >= 0 && i < size; i += step) {
      String token = tokens.at(i);
      depth += token.equals("(") || token.equals("case") ? step : 0;
      depth -= token.equals(")") || token.equals("end") ? step : 0;
      if (depth < 0 || (depth == 0 && ends.contains(token))) {
        break;
      }
    }
    return i;
  }

  /** Both ends are left out. */
  private void require(int from, int to, Use use, boolean withStrings) throws SQLException {
    for (int i = from + 1; i < to; i++) {
      if (useAt(i, withStrings).compareTo(use) < 0) {
        String what = tokens.at(i).equals(SqlWords.STRING) ? "text" : tokens.at(i);
        throw refusal(
            switch (use) {
              case DIVIDED -> "a division of " + what;
              case ORDERED -> "the order of " + what;
              default -> "comparing or computing with " + what;
            });
      }
    }
  }

  private Use useAt(int i, boolean withStrings) {
    String token = tokens.at(i);
    int start = tokens.at(i - 1).equals(".") ? i - 2 : i;
    boolean counted =
        tokens.at(start - 2).equals("count")
            && tokens.at(start - 1).equals("(")
            && tokens.at(i + 1).equals(")");
    boolean multiplies =
        token.equals("*")
            && !Set.of("select", "distinct", "all", ",", ".").contains(tokens.at(i - 1));
    if (token.equals(SqlWords.STRING) && withStrings) {
      return strings;
    } else if (counted || multiplies || tokens.at(i + 1).equals(".")) {
      return Use.DIVIDED;
    }
    return able.getOrDefault(token, Use.DIVIDED);
  }

  private static SQLException refusal(String what) {
    return StatementCheck.refusal(
        "a subquery, a union, HAVING or a join off the keys runs in memory, where "
            + what
            + " may differ from the database's; do that part in the application, or in a query of"
            + " its own");
  }
}
