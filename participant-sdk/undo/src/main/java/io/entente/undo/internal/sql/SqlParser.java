package io.entente.undo.internal.sql;

import io.entente.protocol.internal.Text;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Tells what statements do, and remembers the latest. It finds their clauses, and leaves their
 * expressions to the database. Safe for many threads.
 */
public final class SqlParser {
  private static final int MAX_CACHED = 2000;
  private static final int MAX_CACHED_LENGTH = 20_000;

  private final SqlSyntax syntax;
  private final Map<Source, List<Parsed>> cache = new ConcurrentHashMap<>();

  /**
   * A statement.
   *
   * @param calls the names, in lower case, of the functions that it may call
   * @param mentions all its names in lower case, and its operators
   * @param assignsVariables whether it sets one of MySQL's variables, which no rollback takes back
   */
  public record Parsed(
      StatementShape shape,
      SqlFragment whole,
      Set<String> calls,
      Set<String> mentions,
      boolean assignsVariables) {}

  private record Source(String sql, boolean prepared) {}

  public SqlParser(SqlSyntax syntax) {
    this.syntax = syntax;
  }

  /** The statements in a text, of which there is at least one. */
  public List<Parsed> parse(String sql, boolean prepared) throws SQLException {
    Source source = new Source(sql, prepared);
    List<Parsed> parsed = cache.get(source);
    if (parsed == null) {
      parsed = new ArrayList<>();
      for (TokenList tokens : SqlLexer.read(sql, syntax, prepared)) {
        parsed.add(
            new Parsed(
                shape(tokens),
                tokens.cut(0, tokens.size()),
                calls(tokens),
                isSetting(tokens) || SavepointParser.isOne(tokens) ? Set.of() : mentions(tokens),
                assignsVariables(tokens)));
      }
      if (cache.size() >= MAX_CACHED) {
        cache.clear(); // Statements with literals never return, and the others soon do.
      }
      if (sql.length() <= MAX_CACHED_LENGTH) {
        cache.put(source, parsed);
      }
    }
    return parsed;
  }

  /** Puts a number in the place of MySQL's ROW_COUNT(), and keeps the label of its column. */
  public String withRowCount(String sql, boolean prepared, long count) throws SQLException {
    StringBuilder text = new StringBuilder();
    List<TokenList> statements = SqlLexer.read(sql, syntax, prepared);
    TokenList tokens = statements.get(0);
    for (int i = 0; i < tokens.size(); i++) {
      text.append(tokens.get(i).gap());
      if (tokens.has(i, "ROW_COUNT", "(", ")")) {
        boolean column =
            tokens.get(i).depth() == 0
                && tokens.has(0, "SELECT")
                && tokens.get(i - 1).is("SELECT", ",")
                && (i + 3 == tokens.size() || tokens.get(i + 3).is(",", "FROM"));
        text.append("CAST(" + count + " AS SIGNED)")
            .append(column ? " AS `" + tokens.joined(i, i + 3) + "`" : "");
        i += 2;
      } else {
        text.append(tokens.get(i).text());
      }
    }
    return statements.size() == 1 ? text.toString() : sql;
  }

  /**
   * Repeats the row of a prepared INSERT. Null unless it has one row, with all its parameters, and
   * no RETURNING.
   */
  public @Nullable String withRows(String sql, int parameters, int rows) throws SQLException {
    List<Parsed> parsed = parse(sql, true);
    if (parsed.size() > 1
        || !(parsed.get(0).shape() instanceof StatementShape.Insert insert)
        || insert.rows().size() != 1
        || !insert.returning().isEmpty()) {
      return null;
    }
    TokenList tokens = SqlLexer.read(sql, syntax, true).get(0);
    int open =
        tokens.find(
                2,
                i ->
                    (tokens.has(i, "VALUES", "(") || tokens.has(i, "VALUE", "("))
                        && !tokens.get(i - 1).is("INTO", "="))
            + 1;
    int end = Math.min(tokens.size(), tokens.closing(open) + 1);
    SqlFragment row = tokens.cut(open, end);
    boolean whole =
        row.parameters().size() == parameters
            && parsed.get(0).whole().parameters().size() == parameters;
    return !whole
            || tokens.find(0, "SET", "ON DUPLICATE") < open
            || open > tokens.size()
            || parsed.get(0).calls().contains("last_insert_id")
        ? null
        : tokens.cut(0, open).text()
            + " "
            + String.join(", ", Collections.nCopies(rows, row.text()))
            + " "
            + tokens.cut(end, tokens.size()).text();
  }

  private boolean assignsVariables(TokenList tokens) {
    return syntax.family() == SqlSyntax.Family.MYSQL
        && IntStream.range(0, tokens.size())
            .anyMatch(i -> tokens.get(i).is("@") && tokens.has(i + 2, ":", "="));
  }

  private static Set<String> calls(TokenList tokens) {
    return tokens.names(0, tokens.size(), i -> tokens.isCall(i) && !tokens.get(i - 1).is("INTO"));
  }

  private static Set<String> mentions(TokenList tokens) {
    Set<String> all =
        new HashSet<>(
            tokens.names(
                0, tokens.size(), i -> !Character.isDigit(tokens.get(i).text().charAt(0))));
    StringBuilder operator = new StringBuilder();
    for (int i = 0; i < tokens.size(); i++) {
      if (isOperator(tokens.get(i))) {
        operator.append(tokens.get(i).text().charAt(0));
        if (!isOperator(tokens.get(i + 1)) || !tokens.get(i + 1).gap().isEmpty()) {
          all.add(operator.toString());
          operator.setLength(0);
        }
      }
    }
    return all;
  }

  private static boolean isOperator(SqlToken token) {
    return token.type() == SqlToken.Type.SYMBOL
        && !token.text().isEmpty()
        && "+-*/<>=~!@#%^&|?".indexOf(token.text().charAt(0)) >= 0;
  }

  /** The place after any WITH clause. */
  static int verb(TokenList tokens) {
    return tokens.has(0, "WITH")
        ? tokens.find(
            1,
            i ->
                tokens.get(i).is("SELECT", "VALUES", "TABLE", "INSERT", "UPDATE", "DELETE")
                    || tokens.has(i, "MERGE", "INTO")
                    || (tokens.get(i).is("(") && tokens.get(i - 1).is(")")))
        : 0;
  }

  private StatementShape shape(TokenList tokens) throws SQLException {
    int verb = verb(tokens);
    int[] inner =
        IntStream.range(1, tokens.size())
            .filter(i -> tokens.get(i).depth() > 0 && isWrite(tokens, i))
            .toArray();
    if (inner.length == 0) {
      return plain(tokens, verb);
    } else if (syntax.family() != SqlSyntax.Family.POSTGRESQL
        || IntStream.of(inner).anyMatch(i -> i > verb || tokens.get(i).depth() > 1)) {
      throw SqlRefusals.because("it has a write inside another statement; run that by itself");
    }
    return CompoundParser.shape(tokens, verb, syntax);
  }

  private StatementShape plain(TokenList tokens, int verb) throws SQLException {
    SqlToken first = tokens.get(verb);
    boolean mysql = syntax.family() == SqlSyntax.Family.MYSQL;
    if (tokens.isQuery(verb)
        || tokens.has(0, "CALL", "NEXT", "VALUE")
        || (mysql && setsUserVariables(tokens))) {
      return SelectParser.shape(tokens, verb);
    } else if (writesNothing(tokens)
        || (syntax.family() != SqlSyntax.Family.H2 && isTemporaryDdl(tokens))) {
      return new StatementShape.Read();
    } else if (SavepointParser.isOne(tokens)) {
      return SavepointParser.shape(tokens, syntax);
    }
    return write(tokens, verb, first);
  }

  private StatementShape write(TokenList tokens, int verb, SqlToken first) throws SQLException {
    if (first.is("UPDATE", "DELETE")) {
      return UpdateDeleteParser.shape(tokens, verb, syntax);
    } else if (tokens.has(verb, "MERGE", "INTO") && syntax.family() != SqlSyntax.Family.MYSQL) {
      return tokens.find(verb, "WHEN MATCHED", "WHEN NOT MATCHED") < tokens.size()
              || syntax.family() != SqlSyntax.Family.H2
          ? MergeParser.shape(tokens, verb, syntax)
          : InsertParser.shape(tokens, verb, syntax);
    } else if (first.is("INSERT")
        || (first.is("REPLACE") && syntax.family() == SqlSyntax.Family.MYSQL)) {
      return InsertParser.shape(tokens, verb, syntax);
    }
    throw SqlRefusals.because(reason(first));
  }

  /** INSERT is a function too, and UPDATE the end of a lock. */
  private static boolean isWrite(TokenList tokens, int i) {
    return tokens.has(i, "INSERT", "INTO")
        || tokens.has(i, "MERGE", "INTO")
        || (tokens.get(i).is("UPDATE", "DELETE")
            && tokens.get(i - 1).is("(", ")")
            && tokens.isName(i + 1));
  }

  private static boolean setsUserVariables(TokenList tokens) {
    return tokens.has(0, "SET")
        && tokens.items(1, tokens.size()).stream()
            .allMatch(
                item -> tokens.get(item.from()).is("@") && !tokens.get(item.from() + 1).is("@"));
  }

  private boolean writesNothing(TokenList tokens) {
    return tokens.has(0, "SHOW")
        || isSetting(tokens)
        || (tokens.get(0).is("EXPLAIN", "DESCRIBE", "DESC")
            && tokens.all().stream()
                .noneMatch(token -> token.text().matches("(?i)\"?ANALY[SZ]E\"?")));
  }

  /** A setting that changes neither how SQL is read nor when it commits. */
  private boolean isSetting(TokenList tokens) {
    if (syntax.family() == SqlSyntax.Family.POSTGRESQL) {
      return tokens.has(0, "SET")
          && Collections.disjoint(
              tokens.names(1, 3, i -> true), List.of("autocommit", "standard_conforming_strings"));
    }
    int name = tokens.get(1).is("SESSION", "LOCAL") ? 2 : 1;
    return tokens.has(0, "SET")
        && tokens.all().stream().noneMatch(token -> token.is(",", "("))
        && (tokens.has(1, "TRANSACTION", "READ")
            || tokens
                .get(name)
                .is(
                    "NAMES",
                    "group_concat_max_len",
                    "time_zone",
                    "innodb_lock_wait_timeout",
                    "max_execution_time",
                    "cte_max_recursion_depth"));
  }

  /** These commit nothing, and Hibernate's bulk statements need them. */
  private static boolean isTemporaryDdl(TokenList tokens) {
    int at = tokens.get(1).is("LOCAL", "GLOBAL") ? 2 : 1;
    return tokens.get(0).is("CREATE", "DROP")
        && tokens.get(at).is("TEMPORARY", "TEMP")
        && tokens.has(at + 1, "TABLE");
  }

  private static String reason(SqlToken first) {
    if (first.is("CALL", "DO", "EXECUTE", "{")) {
      return "what a stored procedure writes cannot be seen";
    } else if (first.is("CREATE", "ALTER", "DROP", "TRUNCATE", "RENAME")) {
      return "it is DDL";
    } else if (first.is("BEGIN", "START", "COMMIT", "ROLLBACK", "END")) {
      return "a local transaction must begin and end through the connection's own methods";
    }
    return "only queries and writes of rows are supported, and not " + Text.quote(first.text());
  }
}
