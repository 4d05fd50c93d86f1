package io.entente.undo.internal.schema;

import io.entente.protocol.internal.Text;
import io.entente.undo.internal.sql.Refusal;
import io.entente.undo.internal.sql.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The tables of one database. It sees a change of columns at once. What a dialect's version does
 * not cover it reads again now and then. Safe for many threads.
 */
public final class Catalog {
  private static final long FRESH_NANOS = TimeUnit.SECONDS.toNanos(30);

  /**
   * Where only reading a table again shows new keys and triggers, that may take a twentieth of the
   * time.
   */
  private static final int FRESH_PER_READING = 20;

  private static final int MAX_TABLES = 10_000;
  private static final Pattern HARMLESS =
      Pattern.compile("(?i)'\\w*'|\\bFOR\\s+UPDATE\\b|\\b(REPLACE|INSERT)\\s*\\(");
  private static final Pattern WRITE =
      Pattern.compile("(?i)\\b(INSERT|UPDATE|DELETE|MERGE|REPLACE|TRUNCATE|CALL|EXECUTE)\\b");
  private static final Pattern CALL = Pattern.compile("([\\w$]++)[\"`]?\\s*\\(");

  private final Dialect dialect;
  private final String home;
  private final Set<String> trusted;
  private final Map<Table.Name, Known> tables = new ConcurrentHashMap<>();
  private final Map<String, Guess> guesses = new ConcurrentHashMap<>();
  private volatile @Nullable Writers writers;

  /** A table, with the settings of the session that has found it. */
  public record Found(Table table, List<String> settings) {}

  /**
   * What a name has lately meant to a write. It still does where the dialect's stamp is the same.
   */
  public static final class Guess {
    private static final int CAUTION = 16;

    public final Found found;
    public final String stamp;
    private final long readAt;
    private final AtomicInteger caution = new AtomicInteger();

    private Guess(Found found, String stamp, long readAt) {
      this.found = found;
      this.stamp = stamp;
      this.readAt = readAt;
    }

    /** Keeps the next few writes from using it, so that a hot table costs few attempts. */
    public void missed() {
      caution.set(CAUTION);
    }
  }

  private record Known(
      Table table, String version, @Nullable String writingTrigger, long readAt, long freshNanos) {}

  private record Writers(Set<String> names, long readAt) {}

  /**
   * Home is the barrier's schema. The trusted are the triggers and functions, in lower case, whose
   * writes need no undo.
   */
  public Catalog(Dialect dialect, String home, Set<String> trusted) {
    this.home = home;
    this.dialect = dialect;
    this.trusted = trusted;
  }

  /**
   * Refuses a table that cannot be imaged or, if it is to be written, that has a trigger which
   * writes.
   */
  public Found find(Connection connection, String written, boolean toWrite) throws SQLException {
    Dialect.Sighting seen = dialect.find(connection, written);
    Known known = tables.get(seen.name());
    if (known == null
        || !known.version.equals(seen.version())
        || System.nanoTime() - known.readAt > known.freshNanos) {
      known = read(connection, seen);
      if (tables.size() >= MAX_TABLES) {
        tables.clear();
        guesses.clear();
      }
      tables.put(seen.name(), known);
    }
    if (toWrite && known.writingTrigger != null) {
      tables.remove(seen.name()); // So that dropping the trigger helps at once.
      throw Refusal.because(
          "trigger "
              + Text.quote(known.writingTrigger)
              + " of "
              + seen.name()
              + " may write other rows; see JdbcUndoLog.trusting");
    }
    Found found = new Found(known.table, seen.settings());
    Guess guess = guesses.get(written);
    if (toWrite
        && (guess == null || guess.readAt != known.readAt || !guess.stamp.equals(seen.stamp()))) {
      guesses.put(written, new Guess(found, seen.stamp(), known.readAt));
    }
    return found;
  }

  public @Nullable Guess guess(String written) {
    Guess guess = guesses.get(written);
    return guess == null
            || isStale(guess.readAt)
            || guess.caution.getAndUpdate(left -> Math.max(0, left - 1)) > 0
        ? null
        : guess;
  }

  public void refuseWriters(Connection connection, Set<String> calls) throws SQLException {
    if (calls.isEmpty()) {
      return;
    }
    Writers known = writers;
    Set<String> names =
        known == null || isStale(known.readAt) ? readWriters(connection) : known.names;
    for (String call : calls) {
      if (names.contains(call)) {
        throw Refusal.because(
            "function " + Text.quote(call) + " may write rows; see JdbcUndoLog.trusting");
      }
    }
  }

  private static boolean isStale(long readAt) {
    return System.nanoTime() - readAt > FRESH_NANOS;
  }

  private Known read(Connection connection, Dialect.Sighting seen) throws SQLException {
    long start = System.nanoTime();
    Table.Name name = seen.name();
    refuseForeign(connection, name);
    if (name.table().toLowerCase(Locale.ROOT).matches("entente_(barrier|idempotence).*")) {
      throw Refusal.because(
          name
              + " is Entente's own; give barriers and idempotence stores the data source that is not wrapped");
    }
    List<Column> columns = dialect.columns(connection, name);
    List<Dialect.Routine> triggers = dialect.triggers(connection, name);
    Set<String> functions = triggers.isEmpty() ? Set.of() : readWriters(connection);
    Table table =
        new Keys(connection.getMetaData(), dialect, name, columns).table(!triggers.isEmpty());
    return new Known(
        table,
        seen.version(),
        triggers.stream()
            .filter(trigger -> mayWrite(trigger, functions))
            .map(Dialect.Routine::name)
            .findFirst()
            .orElse(null),
        System.nanoTime(),
        dialect.stamp(name.table()) != null
            ? FRESH_NANOS
            : Math.min(FRESH_NANOS, FRESH_PER_READING * (System.nanoTime() - start)));
  }

  /** Locks are by barrier store, so those who use that schema's own would not wait for ours. */
  private void refuseForeign(Connection connection, Table.Name name) throws SQLException {
    if (!name.schema().equals(home)
        && !Sql.of(
                "SELECT 1 FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = ? AND LOWER(TABLE_NAME) = 'entente_barrier_store'",
                name.schema())
            .query(connection, row -> true)
            .isEmpty()) {
      throw Refusal.because(
          name
              + " is in a schema that has a barrier of its own; write it through a data source on that schema");
    }
  }

  private Set<String> readWriters(Connection connection) throws SQLException {
    List<Dialect.Routine> rest = new ArrayList<>(dialect.functions(connection));
    Set<String> names = new HashSet<>();
    boolean more = true;
    while (more) {
      List<Dialect.Routine> found =
          rest.stream().filter(function -> mayWrite(function, names)).toList();
      found.forEach(function -> names.add(function.name().toLowerCase(Locale.ROOT)));
      more = rest.removeAll(Set.copyOf(found));
    }
    writers = new Writers(names, System.nanoTime());
    return names;
  }

  /** Errs towards yes: a word in a comment counts. */
  private boolean mayWrite(Dialect.Routine routine, Set<String> functions) {
    String body = routine.body();
    return !trusted.contains(routine.name().toLowerCase(Locale.ROOT))
        && (body == null
            || WRITE.matcher(HARMLESS.matcher(body).replaceAll(" ")).find()
            || CALL.matcher(body)
                .results()
                .anyMatch(call -> functions.contains(call.group(1).toLowerCase(Locale.ROOT))));
  }
}
