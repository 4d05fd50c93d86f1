package io.entente.undo.internal.sql;

import io.entente.protocol.internal.Text;
import java.sql.SQLException;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Tells what statements do, and remembers the latest. Safe for many threads. */
public final class Parser {
  private static final int MAX_CACHED = 2000;
  private static final int MAX_CACHED_LENGTH = 20_000;

  private final Syntax syntax;
  private final Map<Source, Parsed> cache = new ConcurrentHashMap<>();

  /**
   * A statement.
   *
   * @param calls the names, in lower case, of the functions that it may call
   */
  public record Parsed(Shape shape, Set<String> calls) {}

  private record Source(String sql, boolean prepared) {}

  public Parser(Syntax syntax) {
    this.syntax = syntax;
  }

  public Parsed parse(String sql, boolean prepared) throws SQLException {
    Source source = new Source(sql, prepared);
    Parsed parsed = cache.get(source);
    if (parsed == null) {
      Tokens tokens = Lexer.read(sql, syntax, prepared);
      parsed = new Parsed(shapeEitherWay(tokens), calls(tokens));
      if (cache.size() >= MAX_CACHED) {
        cache.clear(); // Statements with literals never return, and the others soon do.
      }
      if (sql.length() <= MAX_CACHED_LENGTH) {
        cache.put(source, parsed);
      }
    }
    return parsed;
  }

  private static Set<String> calls(Tokens tokens) {
    return IntStream.range(0, tokens.size())
        .filter(i -> tokens.isCall(i) && !tokens.get(i - 1).is("INTO"))
        .mapToObj(i -> Tokens.unquote(tokens.get(i).text()).toLowerCase(Locale.ROOT))
        .collect(Collectors.toSet());
  }

  private Shape shapeEitherWay(Tokens tokens) throws SQLException {
    try {
      return shape(tokens);
    } catch (SQLException e) {
      return shape(new Tokens(tokens.all(), true));
    }
  }

  private Shape shape(Tokens tokens) throws SQLException {
    Token first = tokens.get(0);
    if (first.is("SELECT", "WITH", "VALUES", "TABLE", "(")) {
      return Selects.shape(tokens);
    } else if (first.is("SHOW")
        || tokens.has(0, "CALL", "NEXT", "VALUE")
        || (tokens.has(0, "SET", "LOCAL") && syntax.family() == Syntax.Family.POSTGRESQL)) {
      return first.is("CALL") ? Selects.shape(tokens) : new Shape.Read();
    }
    if (IntStream.range(1, tokens.size())
        .anyMatch(i -> tokens.get(i).depth() > 0 && Selects.isWrite(tokens, i))) {
      throw Refusal.because("it has a write inside another statement");
    } else if (first.is("UPDATE", "DELETE")) {
      return Modifications.shape(tokens, syntax.family());
    } else if (first.is("INSERT") || (first.is("MERGE") && syntax.family() == Syntax.Family.H2)) {
      return Inserts.shape(tokens, syntax.family());
    }
    throw Refusal.because(reason(first));
  }

  private static String reason(Token first) {
    if (first.is("CALL", "DO", "EXECUTE", "{")) {
      return "what a stored procedure writes cannot be seen";
    } else if (first.is("CREATE", "ALTER", "DROP", "TRUNCATE", "RENAME")) {
      return "it is DDL";
    } else if (first.is("BEGIN", "START", "COMMIT", "ROLLBACK", "SAVEPOINT", "RELEASE", "END")) {
      return "transactions and savepoints must go through the connection's own methods";
    } else if (first.is("REPLACE", "MERGE")) {
      return first.text() + " is not supported; write it as an INSERT that updates on a conflict";
    }
    return "only SELECT, INSERT, UPDATE and DELETE are supported, and not "
        + Text.quote(first.text());
  }
}
