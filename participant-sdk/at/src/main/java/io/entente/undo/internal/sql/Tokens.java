package io.entente.undo.internal.sql;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A statement's tokens, and the ways to find and cut its clauses.
 *
 * @param masksNames whether to quote the words that stand where names do, since the parser reserves
 *     more than the databases
 */
record Tokens(List<Token> all, boolean masksNames) {
  private static final int MAX_GROUPING = 8;
  private static final Token END = new Token(Token.Type.SYMBOL, "", "", 0, 0);
  private static final Pattern DATE_ESCAPE = Pattern.compile("(?i)\\{ ?(d|t|ts) ?'s' ?}");
  private static final Pattern MASK = Pattern.compile("\"q(\\d+)\"");

  int size() {
    return all.size();
  }

  /** Outside the statement there is a token that is nothing. */
  Token get(int index) {
    return index >= 0 && index < all.size() ? all.get(index) : END;
  }

  /** Whether these words follow one another from here. A name after a dot is no keyword. */
  boolean has(int index, String... words) {
    return !get(index - 1).is(".")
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

  /** The place of the bracket that closes this one, or the end. */
  int closing(int open) {
    int index = open + 1;
    while (index < size() && get(index).depth() > get(open).depth()) {
      index++;
    }
    return index;
  }

  boolean isCall(int index) {
    return (get(index).type() == Token.Type.WORD || get(index).type() == Token.Type.QUOTED)
        && get(index + 1).is("(");
  }

  /** The text as it was written, which is empty if {@code to} is not past {@code from}. */
  Fragment cut(int from, int to) {
    return cut(from, to, Map.of());
  }

  /** The same, with more text before some of the tokens. */
  Fragment cut(int from, int to, Map<Integer, String> insertions) {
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
    return new Fragment(text.toString(), parameters);
  }

  /** The text with no comments, and with strings and quoted names that any parser reads alike. */
  String masked(int from, int to) {
    StringBuilder text = new StringBuilder(" ");
    for (int i = from; i < to; i++) {
      Token token = get(i);
      text.append(token.gap().isEmpty() && !token.is("-", "/") ? "" : " ");
      text.append(
          switch (token.type()) {
            case STRING -> "'s'";
            case QUOTED -> "\"q" + i + '"';
            case WORD -> masksNames && isName(i) ? "\"q" + i + '"' : token.text();
            case PARAMETER -> token.text();
            case SYMBOL -> token.is("??") ? "+" : token.text();
          });
    }
    return DATE_ESCAPE.matcher(text).replaceAll("'s'");
  }

  private boolean isName(int i) {
    Token next = get(i + 1);
    return !Character.isDigit(get(i).text().charAt(0))
        && !get(i)
            .is(
                "SELECT",
                "DISTINCT",
                "ALL",
                "FROM",
                "SET",
                "WHERE",
                "AND",
                "OR",
                "NOT",
                "CASE",
                "WHEN",
                "THEN",
                "ELSE",
                "END",
                "INTERVAL",
                "ARRAY",
                "NULL",
                "DEFAULT")
        && get(i - 1)
            .is(
                "(", ",", ".", "=", "<", ">", "+", "-", "*", "/", "SELECT", "FROM", "INTO",
                "UPDATE", "SET", "WHERE", "AND", "OR", "NOT", "BY")
        && (next.type() == Token.Type.SYMBOL
            ? !next.is("(") || get(i - 1).is("INTO")
            : next.is(
                "IS", "IN", "NOT", "LIKE", "BETWEEN", "AND", "OR", "FROM", "SET", "WHERE", "VALUES",
                "ASC", "DESC", "ORDER", "LIMIT"));
  }

  /** The terms {@code column = value} of a WHERE that is all ANDs. */
  Map<String, Fragment> equalities() {
    int where = find(0, "WHERE");
    int end = find(where, "ORDER BY", "LIMIT", "OFFSET", "FETCH", "RETURNING", "FOR", "LOCK IN");
    Map<String, Fragment> found = new HashMap<>();
    addEqualities(where + 1, end, found);
    return found;
  }

  private void addEqualities(int from, int to, Map<String, Fragment> found) {
    int depth = get(from).depth();
    int[] joints =
        IntStream.rangeClosed(from, to)
            .filter(
                i ->
                    i == to || (get(i).depth() == depth && get(i).is("AND", "OR", "XOR", "SELECT")))
            .toArray();
    if (depth > MAX_GROUPING || IntStream.of(joints).anyMatch(i -> i < to && !get(i).is("AND"))) {
      return;
    }
    int start = from;
    for (int end : joints) {
      int name = get(start + 1).is(".") ? start + 2 : start;
      if (get(start).is("(") && closing(start) == end - 1) {
        addEqualities(start + 1, end - 1, found);
      } else if (get(name + 1).is("=") && name + 3 == end) {
        found.put(unquote(get(name).text()).toLowerCase(Locale.ROOT), cut(name + 2, end));
      }
      start = end + 1;
    }
  }

  /** A name from the masked text, as it was written. */
  String unmask(String name) {
    return MASK.matcher(name)
        .replaceAll(
            found -> Matcher.quoteReplacement(get(Integer.parseInt(found.group(1))).text()));
  }

  static String unquote(String name) {
    String quote = name.substring(0, 1);
    return quote.equals("\"") || quote.equals("`")
        ? name.substring(1, name.length() - 1).replace(quote + quote, quote)
        : name;
  }
}
