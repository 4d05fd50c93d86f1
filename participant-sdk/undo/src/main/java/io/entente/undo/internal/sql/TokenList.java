package io.entente.undo.internal.sql;

import io.entente.protocol.internal.Text;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A statement's tokens, and the ways to find and cut its clauses. */
record TokenList(List<SqlToken> all) {
  private static final SqlToken END = new SqlToken(SqlToken.Type.SYMBOL, "", "", 0, 0);

  /** The tokens from one place up to another. */
  record Range(int from, int to) {}

  int size() {
    return all.size();
  }

  /** Outside the statement there is a token that is nothing. */
  SqlToken get(int index) {
    return index >= 0 && index < all.size() ? all.get(index) : END;
  }

  /** Whether these words follow one another from here. A name after a dot or an @ is no keyword. */
  boolean has(int index, String... words) {
    return !(get(index - 1).is(".", "@") && get(index).gap().isEmpty())
        && IntStream.range(0, words.length).allMatch(i -> get(index + i).is(words[i]));
  }

  /** The first place outside brackets, from here on, that passes the test, or else the end. */
  int find(int from, IntPredicate test) {
    return IntStream.range(from, size())
        .filter(i -> get(i).depth() == 0 && test.test(i))
        .findFirst()
        .orElse(size());
  }

  /** The same for the first of some clauses, each given as its opening words. */
  int find(int from, String... clauses) {
    List<String[]> openings = Stream.of(clauses).map(clause -> clause.split(" ", -1)).toList();
    return find(from, i -> openings.stream().anyMatch(words -> has(i, words)));
  }

  /** The FROM that begins a clause, and not that of IS DISTINCT FROM. */
  int findFrom(int from) {
    return find(from, i -> has(i, "FROM") && !get(i - 1).is("DISTINCT"));
  }

  /** MySQL does not reserve the word, so it may be a column's name. */
  int findReturning() {
    return find(
        1,
        i ->
            has(i, "RETURNING")
                && !get(i - 1)
                    .is("SET", "WHERE", "AND", "OR", "NOT", "BY", "UPDATE", ",", "=", "<", ">"));
  }

  /** The place of the bracket that closes this one, or the end. */
  int closing(int open) {
    int index = open + 1;
    while (index < size() && get(index).depth() > get(open).depth()) {
      index++;
    }
    return index;
  }

  /** Some of the tokens, as if they were a statement. */
  TokenList part(int from, int to) {
    int depth = get(from).depth();
    return new TokenList(
        IntStream.range(from, Math.min(to, size()))
            .mapToObj(this::get)
            .map(
                token ->
                    new SqlToken(
                        token.type(),
                        token.gap(),
                        token.text(),
                        token.depth() - depth,
                        token.parameter()))
            .toList());
  }

  /** The items of a list with commas. */
  List<Range> items(int from, int to) {
    List<Range> items = new ArrayList<>();
    for (int start = from, i = from; i <= to && from < to; i++) {
      if (i == to || (get(i).depth() == get(from).depth() && get(i).is(","))) {
        items.add(new Range(start, i));
        start = i + 1;
      }
    }
    return items;
  }

  /** The items in the brackets that open here. */
  List<Range> itemsIn(int open) {
    return items(open + 1, closing(open));
  }

  boolean isName(int index) {
    return get(index).type() == SqlToken.Type.WORD || get(index).type() == SqlToken.Type.QUOTED;
  }

  boolean isCall(int index) {
    return isName(index) && get(index + 1).is("(");
  }

  /** Whether a query begins here, perhaps in brackets. */
  boolean isQuery(int index) {
    int first = index;
    while (get(first).is("(")) {
      first++;
    }
    return get(first).is("SELECT", "WITH", "VALUES", "TABLE");
  }

  /** The place after a name that may have several parts. */
  int afterName(int from) throws SQLException {
    int last = from;
    while (get(last + 1).is(".") && isName(last + 2)) {
      last += 2;
    }
    if (!isName(from)) {
      throw SqlRefusals.because(
          "it has " + Text.quote(get(from).text()) + " where a name should be");
    }
    return last + 1;
  }

  /** A name without its quotes. */
  String name(int index) {
    String name = get(index).text();
    if (get(index).type() != SqlToken.Type.QUOTED) {
      return name;
    }
    String quote = name.substring(0, 1);
    return name.substring(1, name.length() - 1).replace(quote + quote, quote);
  }

  String lowerName(int index) {
    return name(index).toLowerCase(Locale.ROOT);
  }

  /** The names in lower case at the places that pass the test. */
  Set<String> names(int from, int to, IntPredicate test) {
    return IntStream.range(from, to)
        .filter(this::isName)
        .filter(test)
        .mapToObj(this::lowerName)
        .collect(Collectors.toSet());
  }

  /** The tokens with nothing between them. */
  String joined(int from, int to) {
    return IntStream.range(from, to).mapToObj(i -> get(i).text()).collect(Collectors.joining());
  }

  /** The text as it was written, which is empty if {@code to} is not past {@code from}. */
  SqlFragment cut(int from, int to) {
    return cut(from, to, Map.of());
  }

  /** The same, with more text before some of the tokens, or at the end. */
  SqlFragment cut(int from, int to, Map<Integer, String> insertions) {
    StringBuilder text = new StringBuilder();
    List<Integer> parameters = new ArrayList<>();
    for (int i = from; i < to; i++) {
      text.append(i == from && i > 0 ? "" : get(i).gap())
          .append(insertions.getOrDefault(i, ""))
          .append(get(i).text());
      if (get(i).parameter() > 0) {
        parameters.add(get(i).parameter());
      }
    }
    return new SqlFragment(text + insertions.getOrDefault(to, ""), parameters);
  }
}
