package io.entente.sharding.internal.query;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** SQL as its words and signs, in small letters and without comments. */
final class SqlWords {
  /** Stands for every string. */
  static final String STRING = "'";

  private static final Pattern TOKEN =
      Pattern.compile(
          "--[^\\n]*+|/\\*.*?\\*/|[eE]'(?:[^'\\\\]++|\\\\.|'')*+'|'(?:[^']++|'')*+'"
              + "|(\\$\\w*\\$).*?\\1|\"[^\"]*+\"|`[^`]*+`|[\\p{L}\\p{N}_][\\p{L}\\p{N}_$]*+"
              + "|<>|!=|<=|>=|::|\\S",
          Pattern.DOTALL);

  private final List<String> all = new ArrayList<>();
  private final List<Integer> ends = new ArrayList<>();

  SqlWords(String sql) {
    for (MatchResult match : TOKEN.matcher(sql).results().toList()) {
      String token = match.group().toLowerCase(Locale.ROOT);
      if (token.startsWith("--") || token.startsWith("/*")) {
        continue;
      }
      ends.add(match.end());
      if (token.length() > 1 && (token.startsWith("\"") || token.startsWith("`"))) {
        all.add(token.substring(1, token.length() - 1));
      } else {
        all.add(token.endsWith("'") || match.group(1) != null ? STRING : token);
      }
    }
  }

  List<String> all() {
    return all;
  }

  /** It is empty beyond either end. */
  String at(int position) {
    return position >= 0 && position < all.size() ? all.get(position) : "";
  }

  /** Where a token ends in the SQL. */
  int endOf(int position) {
    return ends.get(position);
  }

  boolean has(String first, String second) {
    for (int i = 0; i < all.size(); i++) {
      if (at(i).equals(first) && at(i + 1).equals(second)) {
        return true;
      }
    }
    return false;
  }

  boolean isWord(int position) {
    return !at(position).isEmpty()
        && (Character.isLetter(at(position).codePointAt(0)) || at(position).startsWith("_"));
  }

  /** The words that stand before a parenthesis: functions, and keywords too. */
  List<String> calls() {
    List<String> calls = new ArrayList<>();
    for (int i = 0; i < all.size(); i++) {
      if (isWord(i) && at(i + 1).equals("(")) {
        calls.add(at(i));
      }
    }
    return calls;
  }
}
