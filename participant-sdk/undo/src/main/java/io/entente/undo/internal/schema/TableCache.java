package io.entente.undo.internal.schema;

import io.entente.undo.internal.sql.SqlRefusals;
import io.entente.undo.internal.sql.SqlSyntax;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The tables of one database. It sees a change of columns, triggers or foreign keys at once, and
 * reads the rest again now and then. Safe for many threads.
 *
 * <p>Asking for a table's triggers costs about as much as a small write. But no DDL can change a
 * table while a transaction that has used it (MySQL) or written it (PostgreSQL) is open. So one
 * that has asked holds the description until it ends, and those that overlap it need not ask.
 */
public final class TableCache {
  private static final long FRESH_NANOS = TimeUnit.SECONDS.toNanos(30);

  /** A holder may have lost its connection, or have asked in an old snapshot. */
  private static final long HELD_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  private static final int MAX_TABLES = 10_000;

  private final UndoDialect dialect;
  private final TableReader reader;
  private final Map<Table.Name, Known> tables = new ConcurrentHashMap<>();
  private final Map<String, Guess> guesses = new ConcurrentHashMap<>();

  /**
   * A table, with the settings of the session that has found it.
   *
   * @param dependents stands for its triggers and for the foreign keys that refer to it
   */
  public record Found(
      Table table, List<String> settings, UndoDialect.TableLookup seen, String dependents) {}

  /** A table that a local transaction writes. Release it before that ends. */
  public record Held(Found found, Runnable release) {}

  /** Asks the database about a table, and holds it. */
  public interface Question {
    Held ask() throws SQLException;
  }

  /**
   * What a name has lately meant to a write. It still does where the dialect's stamp is the same.
   */
  public static final class Guess {
    private static final int MAX_CAUTION = 32;

    public final Found found;
    private final Known known;

    /** How many writes are yet to pass it over, and how many will after its next miss. */
    private final AtomicInteger caution = new AtomicInteger();

    private volatile int nextCaution;

    private Guess(Found found, Known known) {
      this.found = found;
      this.known = known;
    }

    /** Misses in a row keep more and more writes from trying, so a hot table costs few attempts. */
    public void missed() {
      int now = nextCaution;
      caution.set(now);
      nextCaution = Math.min(MAX_CAUTION, 2 * now + 1);
    }

    public void succeeded() {
      nextCaution = nextCaution / 2;
    }

    /** Whether a write that has no locks yet should try it. */
    public boolean isWorthTrying() {
      return caution.getAndUpdate(left -> Math.max(0, left - 1)) == 0;
    }

    /** Whether a transaction that uses the table now will probably be able to join. */
    public boolean isHeld() {
      return known.holders.get() > 0 && !known.isDue();
    }

    /** For a transaction that keeps DDL off the table. Null unless another holds it. */
    public @Nullable Held join() {
      return !known.isDue() && known.join() ? held() : null;
    }

    /** For such a transaction, which has since seen that the table has not changed. */
    public Held lead() {
      known.lead();
      return held();
    }

    /**
     * The same, but it waits while another asks, and asks if none has. Transactions wake in crowds,
     * after a group commit, and would otherwise all ask at once.
     */
    public Held joinOrAsk(Question question) throws SQLException {
      Held held = join();
      if (held != null) {
        return held;
      }
      boolean inTurn = known.awaitTurn();
      try {
        held = join();
        return held != null ? held : question.ask();
      } finally {
        if (inTurn) {
          known.turn.unlock();
        }
      }
    }

    private Held held() {
      return new Held(found, known.holders::decrementAndGet);
    }
  }

  private static final class Known {
    final TableReader.Description description;
    final String version;
    final String dependents;
    final RefreshTimer expiry = new RefreshTimer(FRESH_NANOS);
    final Lock turn = new ReentrantLock();
    final AtomicInteger holders = new AtomicInteger();
    private final AtomicBoolean renewing = new AtomicBoolean();
    private volatile long checkedAt;
    volatile boolean writable;

    Known(TableReader.Description description, String version, String dependents) {
      this.description = description;
      this.version = version;
      this.dependents = dependents;
    }

    /** Gives up soon, since the one who asks may have lost its connection. */
    boolean awaitTurn() {
      try {
        return turn.tryLock(HELD_NANOS / 2, TimeUnit.NANOSECONDS);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        return false;
      }
    }

    /** One transaction checks ahead of time, or else all would when the time is up. */
    boolean isDue() {
      return System.nanoTime() - checkedAt > HELD_NANOS / 2 && !renewing.get();
    }

    boolean claimRenewal() {
      return isDue() && !renewing.getAndSet(true);
    }

    void lead() {
      checkedAt = System.nanoTime();
      renewing.set(false);
      holders.incrementAndGet();
    }

    boolean join() {
      return System.nanoTime() - checkedAt < HELD_NANOS
          && holders.updateAndGet(count -> count == 0 ? 0 : count + 1) > 0;
    }
  }

  public TableCache(UndoDialect dialect, TableReader reader) {
    this.dialect = dialect;
    this.reader = reader;
  }

  static SQLException changed(Table.Name name) {
    return new SQLTransactionRollbackException(
        name + " has got a column, or lost one, since this local transaction began", "40001");
  }

  /** Finds a table to read or to lock. Refuses one that cannot be imaged. */
  public Found find(Connection connection, String written) throws SQLException {
    UndoDialect.TableLookup seen = dialect.find(connection, written);
    return found(connection, known(connection, seen), seen);
  }

  /** Finds a table to restore, with the foreign keys that it has now. */
  public Table findCurrent(Connection connection, Table.Name name) throws SQLException {
    UndoDialect.TableLookup seen = dialect.find(connection, dialect.quote(name));
    return checked(connection, known(connection, seen), seen).description.table();
  }

  /** Finds a table to write. Also refuses one whose triggers may write, or cannot be seen. */
  public Held hold(Connection connection, String written, UndoDialect.TableLookup seen)
      throws SQLException {
    Known known = known(connection, seen);
    // On PostgreSQL, finding the table has been the check, and has taken no lock.
    boolean holds = dialect.syntax().family() != SqlSyntax.Family.POSTGRESQL;
    if (!holds) {
      requireWritable(connection, known);
    } else if (known.claimRenewal() || !known.join()) {
      known = checked(connection, known, seen);
      requireWritable(connection, known);
      known.lead();
    }
    Runnable release = holds ? known.holders::decrementAndGet : () -> {};
    try {
      Found found = found(connection, known, seen);
      Guess guess = guesses.get(written);
      if (!found.table.sideEffects().settings().isEmpty() || seen.stamp() == null) {
        guesses.remove(written);
      } else if (guess == null || !guess.known.equals(known) || !guess.found.seen.equals(seen)) {
        guesses.put(written, new Guess(found, known));
      }
      return new Held(found, release);
    } catch (SQLException | RuntimeException e) {
      release.run();
      throw e;
    }
  }

  /** Asks again whether a table has the same triggers and children, and forgets it if not. */
  public boolean isUnchanged(Connection connection, Found found) throws SQLException {
    Table.Name name = found.table.name();
    if (dialect.dependents(connection, name).equals(found.dependents)) {
      return true;
    }
    tables.remove(name);
    guesses.values().removeIf(guess -> guess.found.table.name().equals(name));
    return false;
  }

  public @Nullable Guess guess(String written) {
    Guess guess = guesses.get(written);
    return guess == null || guess.known.expiry.hasPassed() ? null : guess;
  }

  private void requireWritable(Connection connection, Known known) throws SQLException {
    Table.Name name = known.description.table().name();
    try {
      if (known.description.flaw() != null) {
        throw SqlRefusals.because(known.description.flaw());
      } else if (!known.writable) {
        reader.requireVisibleTriggers(connection, name);
        known.writable = true;
      }
    } catch (SQLException e) {
      tables.remove(name); // So that mending it helps at once.
      throw e;
    }
  }

  private Found found(Connection connection, Known known, UndoDialect.TableLookup seen)
      throws SQLException {
    Table table = known.description.table();
    List<String> names = table.sideEffects().settings();
    return new Found(
        table,
        names.isEmpty()
            ? seen.settings()
            : Stream.concat(seen.settings().stream(), dialect.settings(connection, names).stream())
                .toList(),
        seen,
        known.dependents);
  }

  private Known known(Connection connection, UndoDialect.TableLookup seen) throws SQLException {
    Known known = tables.get(seen.name());
    return known == null || !known.version.equals(seen.version()) || known.expiry.claim()
        ? read(connection, seen, dialect.dependents(connection, seen.name()))
        : known;
  }

  private Known checked(Connection connection, Known known, UndoDialect.TableLookup seen)
      throws SQLException {
    String dependents = dialect.dependents(connection, seen.name());
    return dependents.equals(known.dependents) ? known : read(connection, seen, dependents);
  }

  private Known read(Connection connection, UndoDialect.TableLookup seen, String dependents)
      throws SQLException {
    Known known = new Known(reader.read(connection, seen), seen.version(), dependents);
    if (tables.size() >= MAX_TABLES) {
      tables.clear();
      guesses.clear();
    }
    tables.put(seen.name(), known);
    return known;
  }
}
