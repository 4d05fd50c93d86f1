package io.entente.undo.internal.schema;

import static java.util.Objects.requireNonNullElse;

import io.entente.protocol.internal.Text;
import io.entente.undo.internal.sql.SqlParser;
import io.entente.undo.internal.sql.SqlRefusals;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The functions that may write rows, and whatever leads to them. It goes by their text, and errs
 * towards yes: a word in a comment counts. Safe for many threads.
 */
public final class WritingFunctions {
  private static final long LEAST_FRESH_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** Reading them again may take a hundredth of the time. */
  private static final int FRESH_PER_READING = 100;

  private static final int MAX_NAMES = 100_000;
  private static final Pattern HARMLESS =
      Pattern.compile("(?i)'\\w*'|\\bFOR\\s+UPDATE\\b|\\b(REPLACE|INSERT|TRUNCATE)\\s*\\(");
  private static final Pattern WRITE =
      Pattern.compile("(?i)\\b(INSERT|UPDATE|DELETE|MERGE|REPLACE|TRUNCATE|CALL|EXECUTE)\\b");
  private static final Pattern CALL = Pattern.compile("([\\p{L}\\w$]++)[\"`]?\\s*\\(");
  private static final Pattern WORD = Pattern.compile("[\\p{L}\\w$]+|[-+*/<>=~!@#%^&|?]+");
  private static final Pattern SETTING =
      Pattern.compile("(?i)current_setting\\s*\\(\\s*'(\\w+(?:\\.\\w+)+)'");

  /** A query of ours before these would change what they give. */
  private static final Set<String> ABOUT_LAST_STATEMENT =
      Set.of("row_count", "found_rows", "warnings", "warning_count");

  private final UndoDialect dialect;
  private final Set<String> trusted;

  /** The names that statements have had. A new one may be that of a new function or view. */
  private final Set<String> seen = ConcurrentHashMap.newKeySet();

  private volatile @Nullable Reading latest;

  /**
   * The names, in lower case, as they were at one time.
   *
   * @param functions all that users have defined
   * @param called those that may write
   * @param mentioned the views and the like that lead to those
   * @param settings the session's settings that functions read
   */
  record Reading(
      Set<String> functions,
      Set<String> called,
      Set<String> mentioned,
      Set<String> settings,
      RefreshTimer expiry) {
    /** Whether this text runs something that may write. */
    boolean isReachedBy(@Nullable String text) {
      return text == null
          || (!called.isEmpty() && !Collections.disjoint(called, calls(text)))
          || (!mentioned.isEmpty() && !Collections.disjoint(mentioned, words(text)));
    }
  }

  /** The trusted are the triggers and functions, in lower case, whose writes need no undo. */
  public WritingFunctions(UndoDialect dialect, Set<String> trusted) {
    this.dialect = dialect;
    this.trusted = trusted;
  }

  /** Asks for the connection only if it has to read. */
  public void refuse(Supplier<Connection> connection, SqlParser.Parsed statement)
      throws SQLException {
    if (statement.mentions().isEmpty()) {
      return; // A setting, which may have to come before any query.
    }
    Reading known = latest;
    if (Collections.disjoint(statement.mentions(), ABOUT_LAST_STATEMENT) || known == null) {
      if (known == null || known.expiry.claim() || !seen.containsAll(statement.mentions())) {
        known = read(connection.get());
        if (seen.size() > MAX_NAMES) {
          seen.clear();
        }
        seen.addAll(statement.mentions());
      }
    }
    for (String call : statement.calls()) {
      if (known.called.contains(call)) {
        throw SqlRefusals.because(
            "function " + Text.quote(call) + " may write rows; see JdbcUndoLog.trusting");
      }
    }
    for (String name : known.mentioned) {
      if (statement.mentions().contains(name)) {
        throw SqlRefusals.because(
            Text.quote(name) + " runs a function that may write rows; see JdbcUndoLog.trusting");
      }
    }
  }

  /** Whether one of these names is that of a user's function, which may give anything. */
  public boolean hasFunctionAmong(Set<String> names) {
    Reading known = latest;
    return known == null || !Collections.disjoint(known.functions, names);
  }

  Reading read(Connection connection) throws SQLException {
    long start = System.nanoTime();
    List<UndoDialect.Routine> functions = dialect.functions(connection);
    Reading found =
        new Reading(
            new HashSet<>(),
            new HashSet<>(),
            new HashSet<>(),
            new HashSet<>(),
            new RefreshTimer(0));
    for (UndoDialect.Routine function : functions) {
      found.functions.add(lower(function.name()));
      found.settings.addAll(settings(function.body()));
      if (writes(function, found)) {
        found.called.add(lower(function.name()));
      }
    }
    List<UndoDialect.Routine> callers =
        found.called.isEmpty() ? List.of() : dialect.callers(connection);
    for (int before = 0; before < found.called.size() + found.mentioned.size(); ) {
      before = found.called.size() + found.mentioned.size();
      spread(functions, found, found.called);
      spread(callers, found, found.mentioned);
    }
    Reading reading =
        new Reading(
            found.functions,
            found.called,
            found.mentioned,
            found.settings,
            new RefreshTimer(
                Math.max(LEAST_FRESH_NANOS, FRESH_PER_READING * (System.nanoTime() - start))));
    latest = reading;
    return reading;
  }

  private void spread(List<UndoDialect.Routine> routines, Reading found, Set<String> names) {
    for (UndoDialect.Routine routine : routines) {
      String name = lower(routine.name());
      if (!names.contains(name) && !trusted.contains(name) && found.isReachedBy(routine.body())) {
        names.add(name);
      }
    }
  }

  boolean writes(UndoDialect.Routine routine, Reading known) {
    String body = routine.body();
    return !isTrusted(routine.name())
        && (body == null
            || WRITE.matcher(HARMLESS.matcher(body).replaceAll(" ")).find()
            || known.isReachedBy(body));
  }

  boolean isTrusted(String name) {
    return trusted.contains(lower(name));
  }

  static Set<String> calls(String text) {
    return CALL.matcher(text)
        .results()
        .map(call -> lower(call.group(1)))
        .collect(Collectors.toSet());
  }

  static Set<String> words(String text) {
    return WORD.matcher(text)
        .results()
        .map(word -> lower(word.group()))
        .collect(Collectors.toSet());
  }

  /** The names of the application's own settings that a text reads. */
  static Set<String> settings(@Nullable String text) {
    return SETTING
        .matcher(requireNonNullElse(text, ""))
        .results()
        .map(name -> lower(name.group(1)))
        .collect(Collectors.toSet());
  }

  private static String lower(String name) {
    return name.toLowerCase(Locale.ROOT);
  }
}
