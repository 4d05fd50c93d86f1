package io.entente.undo.internal.sql;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Splits SQL as its database would, or else a write could hide in what looks like a read. */
final class SqlLexer {
  private static final Pattern DOLLAR_QUOTE = Pattern.compile("\\$([\\p{L}_][\\p{L}\\w]*)?\\$");

  /** The opening of a comment that every supported MySQL and MariaDB runs: for 5.6 at most. */
  private static final Pattern RUN_COMMENT =
      Pattern.compile("/\\*!([0-4]\\d{4}|50[0-6]\\d\\d)?(?!\\d)");

  private final String sql;
  private final SqlSyntax syntax;
  private final boolean mysql;
  private final boolean prepared;
  private final List<SqlToken> tokens = new ArrayList<>();
  private int at;
  private int depth;
  private int parameters;
  private boolean inRunComment;

  private SqlLexer(String sql, SqlSyntax syntax, boolean prepared) {
    this.sql = sql;
    this.syntax = syntax;
    this.prepared = prepared;
    mysql = syntax.family() == SqlSyntax.Family.MYSQL;
  }

  /** The tokens of each statement, without the semicolons. */
  static List<TokenList> read(String sql, SqlSyntax syntax, boolean prepared) throws SQLException {
    List<TokenList> statements = new ArrayList<>();
    List<SqlToken> tokens = new SqlLexer(sql, syntax, prepared).all();
    for (int start = 0, i = 0; i <= tokens.size(); i++) {
      if (i == tokens.size() || tokens.get(i).is(";")) {
        if (i > start) {
          statements.add(new TokenList(List.copyOf(tokens.subList(start, i))));
        }
        start = i + 1;
      }
    }
    if (statements.isEmpty()) {
      throw SqlRefusals.because("it is empty");
    } else if (statements.size() > 1 && !syntax.severalStatements()) {
      throw SqlRefusals.because("it is several statements, which its connection does not allow");
    }
    return statements;
  }

  private List<SqlToken> all() throws SQLException {
    for (String gap = gap(); at < sql.length(); gap = gap()) {
      int start = at;
      SqlToken.Type type = next();
      String text = sql.substring(start, at);
      depth -= text.equals(")") || text.equals("]") ? 1 : 0;
      if (depth < 0) {
        throw SqlRefusals.because("it closes a bracket that is not open");
      } else if (inRunComment && misleadsDriver(text)) {
        throw unclearComment();
      }
      // What runs in a plain statement's place is prepared, where the operator is written twice.
      tokens.add(
          new SqlToken(
              type,
              gap,
              type == SqlToken.Type.SYMBOL && text.equals("?") ? "??" : text,
              depth,
              type == SqlToken.Type.PARAMETER ? ++parameters : 0));
      depth += text.equals("(") || text.equals("[") ? 1 : 0;
    }
    if (depth > 0) {
      throw SqlRefusals.because("a bracket is not closed");
    } else if (inRunComment) {
      throw SqlRefusals.because("a comment does not end");
    }
    return tokens;
  }

  /** What lies before the next token. A comment that runs leaves its code, and loses its marks. */
  private String gap() throws SQLException {
    StringBuilder gap = new StringBuilder();
    while (at < sql.length()) {
      int start = at;
      if (mysql && passRunCommentMark()) {
        gap.append("/**/"); // A space could make a comment of two minus signs before it.
      } else if (passSpaceOrComment()) {
        gap.append(sql, start, at);
      } else {
        break;
      }
    }
    return gap.toString();
  }

  private boolean passRunCommentMark() throws SQLException {
    if (inRunComment && sql.startsWith("*/", at)) {
      at += 2;
      inRunComment = false;
      return true;
    } else if (inRunComment && (sql.startsWith("/*", at) || isLineComment())) {
      throw unclearComment();
    } else if (!sql.startsWith("/*!", at) && !sql.startsWith("/*M!", at)) {
      return false;
    }
    Matcher opening = RUN_COMMENT.matcher(sql).region(at, sql.length());
    if (!opening.lookingAt()) {
      throw unclearComment();
    }
    at = opening.end();
    inRunComment = true;
    return true;
  }

  /** A driver may take a comment that runs for an ordinary one. */
  private static boolean misleadsDriver(String token) {
    return token.contains("?") || token.contains("*/") || token.equals(";");
  }

  private static SQLException unclearComment() {
    return SqlRefusals.because(
        "it has a /*! comment that only some servers run, or that holds a parameter, a semicolon or"
            + " another comment; write its code outside a comment");
  }

  private boolean passSpaceOrComment() throws SQLException {
    int start = at;
    if (Character.isWhitespace(sql.charAt(at))) {
      at++;
    } else if (sql.startsWith("/*", at)) {
      blockComment();
    } else if (isLineComment()) {
      while (at < sql.length() && sql.charAt(at) != '\n' && (mysql || sql.charAt(at) != '\r')) {
        at++;
      }
    }
    return at > start;
  }

  private boolean isLineComment() {
    if (mysql) {
      return sql.charAt(at) == '#'
          || (sql.startsWith("--", at) && (at + 2 == sql.length() || sql.charAt(at + 2) <= ' '));
    }
    return sql.startsWith("--", at)
        || (syntax.family() == SqlSyntax.Family.H2 && sql.startsWith("//", at));
  }

  private void blockComment() throws SQLException {
    at += 2;
    for (int open = 1; open > 0; ) {
      if (at >= sql.length()) {
        throw SqlRefusals.because("a comment does not end");
      }
      int change = sql.startsWith("*/", at) ? -1 : !mysql && sql.startsWith("/*", at) ? 1 : 0;
      open += change;
      at += change == 0 ? 1 : 2;
    }
  }

  private SqlToken.Type next() throws SQLException {
    char first = sql.charAt(at);
    if (first == '\'' || (first == '"' && !syntax.doubleQuotedNames())) {
      return quoted(SqlToken.Type.STRING, syntax.backslashes());
    } else if (first == '"' || first == '`') {
      return quoted(SqlToken.Type.QUOTED, false);
    } else if (first == '?' && prepared) {
      return question();
    } else if (first == '$' && !mysql && dollarQuoted()) {
      return SqlToken.Type.STRING;
    } else if (isInWord(first)) {
      return word();
    }
    at++;
    return SqlToken.Type.SYMBOL;
  }

  private static boolean isInWord(char c) {
    return Character.isLetterOrDigit(c) || c == '_' || c == '$' || c > 127;
  }

  /** A word, or a string with a prefix such as E, X or a character set. */
  private SqlToken.Type word() throws SQLException {
    int start = at;
    while (at < sql.length() && isInWord(sql.charAt(at))) {
      at++;
    }
    char prefix = Character.toUpperCase(sql.charAt(start));
    if (!sql.startsWith("'", at) || (at - start > 1 && prefix != '_')) {
      return SqlToken.Type.WORD;
    }
    return quoted(
        SqlToken.Type.STRING,
        syntax.backslashes() || (prefix == 'E' && syntax.family() == SqlSyntax.Family.POSTGRESQL));
  }

  private SqlToken.Type question() throws SQLException {
    if (sql.startsWith("??", at)) {
      at += 2;
      return SqlToken.Type.SYMBOL;
    } else if (++at < sql.length() && Character.isDigit(sql.charAt(at))) {
      throw SqlRefusals.because("its parameters are numbered; write each as ?");
    }
    return SqlToken.Type.PARAMETER;
  }

  private SqlToken.Type quoted(SqlToken.Type type, boolean backslashes) throws SQLException {
    char quote = sql.charAt(at++);
    while (at < sql.length()) {
      char c = sql.charAt(at++);
      if ((backslashes && c == '\\')
          || (c == quote && at < sql.length() && sql.charAt(at) == quote)) {
        at++;
      } else if (c == quote) {
        return type;
      }
    }
    throw SqlRefusals.because("a quotation does not end");
  }

  private boolean dollarQuoted() throws SQLException {
    Matcher tag = DOLLAR_QUOTE.matcher(sql).region(at, sql.length());
    if (!tag.lookingAt()) {
      return false;
    }
    int end = sql.indexOf(tag.group(), tag.end());
    if (end < 0) {
      throw SqlRefusals.because("a quotation does not end");
    }
    at = end + tag.group().length();
    return true;
  }
}
