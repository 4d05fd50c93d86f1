package io.entente.undo.internal.sql;

import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/** A statement with no comments, with ? for each value, and with its lists cut to one item. */
public final class NormalizedSql {
  private static final Pattern BEFORE_ANY_VALUE = Pattern.compile("[\\p{L}\\s_.,()=*`]*+");

  private NormalizedSql() {}

  public static String of(String sql, boolean prepared, SqlSyntax syntax) {
    SqlSyntax lenient =
        new SqlSyntax(
            syntax.family(), syntax.backslashes(), syntax.doubleQuotedNames(), false, true);
    try {
      StringJoiner all = new StringJoiner("; ");
      SqlLexer.read(sql, lenient, prepared).forEach(tokens -> all.add(of(tokens)));
      return all.toString();
    } catch (SQLException unreadable) {
      String opening = BEFORE_ANY_VALUE.matcher(sql).results().findFirst().orElseThrow().group();
      return (opening.replaceAll("\\s+", " ") + "...").strip();
    }
  }

  private static String of(TokenList tokens) {
    StringBuilder text = new StringBuilder();
    Deque<Integer> open = new ArrayDeque<>();
    for (int i = 0; i < tokens.size(); i++) {
      SqlToken token = tokens.get(i);
      SqlToken previous = tokens.get(i - 1);
      if (previous.is(",")
          || (i > 0 && !token.gap().isEmpty() && !previous.is("(") && !token.is(",", ")"))) {
        text.append(' ');
      }
      int last = endOfValue(tokens, i);
      if (token.is("(")) {
        open.push(text.length());
      }
      text.append(last < 0 ? token.text() : "?");
      if (token.is(")") && !open.isEmpty()) {
        shorten(text, open.pop());
      }
      i = Math.max(i, last);
    }
    return text.toString();
  }

  /** The last token of the value that begins here, or -1 if none does. */
  private static int endOfValue(TokenList tokens, int from) {
    SqlToken token = tokens.get(from);
    SqlToken previous = tokens.get(from - 1);
    if (token.type() == SqlToken.Type.STRING
        || (token.is("NULL", "TRUE", "FALSE") && !previous.is("IS", "NOT"))) {
      return from;
    }
    boolean signed =
        token.is("-", "+") && previous.type() == SqlToken.Type.SYMBOL && !previous.is(")", "]");
    int at = signed ? from + 1 : from;
    at += tokens.get(at).is(".") && isDigits(tokens.get(at + 1)) ? 1 : 0;
    if (!isDigits(tokens.get(at))) {
      return -1;
    }
    while (isDigits(tokens.get(at + 2))
        && (tokens.get(at + 1).is(".")
            || (tokens.get(at + 1).is("-", "+") && tokens.get(at).text().matches("\\d+[eE]")))) {
      at += 2;
    }
    return at;
  }

  private static boolean isDigits(SqlToken token) {
    return token.type() == SqlToken.Type.WORD && Character.isDigit(token.text().charAt(0));
  }

  /** Takes the text when a bracket has closed, and the place where that opened. */
  private static void shorten(StringBuilder text, int start) {
    String group = text.substring(start);
    String before = text.substring(Math.max(0, start - group.length() - 4), start);
    if (before.endsWith(group + ", ")) {
      text.setLength(start - 2);
    } else if (text.substring(Math.max(0, start - 4), start).matches("(?is)(.*\\W)?IN ?")
        && group.matches("\\([?, ]*+\\)")) {
      text.replace(start, text.length(), "(?)");
    }
  }
}
