package io.entente.undo.internal.record.local;

import io.entente.protocol.internal.Text;
import io.entente.sdk.internal.undo.Enlistment;
import io.entente.undo.internal.image.ImageTable;
import io.entente.undo.internal.image.TableImages;
import io.entente.undo.internal.sql.SqlRefusals;
import io.entente.undo.internal.sql.SqlSyntax;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The local transaction of one connection, with the images that it has yet to commit.
 *
 * <p>It waits for a global lock before it takes the row in the database. A row that it has taken
 * first, such as a new one or by an optimistic run, it gives up at once if that is another's. So
 * the coordinator sees the waits, and a waiter is in an undo's way only through a foreign key or a
 * gap, when it yields.
 */
public final class RecordedTransaction {
  public final Connection connection;
  public final UndoDatabase database;
  public final ResolvedTables tables;
  public final Savepoints savepoints = new Savepoints();

  private final List<Recorded> changes = new ArrayList<>();

  private final Set<String> held = new HashSet<>();

  /** The global transaction that has those locks. */
  private @Nullable Enlistment holder;

  /** The one that it has written for, and must end with. */
  private @Nullable Enlistment owner;

  /** The one that it has begun in, or has last run a statement in. */
  private @Nullable Enlistment opener;

  /** How many of the changes have their locks. */
  private int locked;

  private boolean used;

  /** Whether one of the user's statements has run, and whether the undo log has read anything. */
  private boolean hasRun;

  private boolean looked;
  private @Nullable Boolean readsCommitted;

  /** What the user's last statement has counted, if others have run in its place. */
  private @Nullable Long rowCount;

  private boolean unrecorded;
  private @Nullable SQLException aborted;

  /** What one statement has done. */
  private record Recorded(List<TableImages> changes, List<String> locks) {}

  public RecordedTransaction(Connection connection, UndoDatabase database) {
    this.connection = connection;
    this.database = database;
    tables = new ResolvedTables(database.catalog(), this::look);
  }

  /**
   * The global transaction that a statement would now run in, or null. A local transaction that has
   * begun inside one stays inside, since an ORM may flush that one's changes at any later
   * statement.
   */
  public @Nullable Enlistment global() throws SQLException {
    Enlistment current = database.current().get();
    if (owner != null && current != null && !owner.equals(current)) {
      throw SqlRefusals.because(
          "its connection has written for transaction "
              + Text.quote(owner.xid())
              + ", and has not committed");
    }
    if (owner != null) {
      return owner;
    } else if (current != null) {
      opener = current;
      return current;
    }
    return opener == null || opener.hasEnded() || connection.getAutoCommit() ? null : opener;
  }

  /** Notes that the user has begun a local transaction. */
  public void begin() {
    opener = database.current().get();
  }

  /**
   * Comes before every statement, and refuses one after a rollback that the user may have missed.
   */
  public void requireAlive() throws SQLException {
    if (aborted != null) {
      throw new SQLTransactionRollbackException(
          "the local transaction has been rolled back; call rollback()", "40000", aborted);
    }
  }

  /** Notes that something has run which could not be run again. */
  public void use() {
    used = true;
  }

  public boolean isUsed() {
    return used;
  }

  public boolean hasImages() {
    return owner != null;
  }

  /** Hears of a statement that runs as it is, and may change what names mean. */
  public void runsAsItIs() {
    used = true;
    hasRun = true;
    rowCount = null;
    if (database.dialect().syntax().family() != SqlSyntax.Family.MYSQL || owner == null) {
      forgetTables();
    }
  }

  public void noteRun() {
    hasRun = true;
  }

  public boolean hasRun() {
    return hasRun;
  }

  /** The connection, for a read of the undo log's own. */
  public Connection look() {
    looked = true;
    return connection;
  }

  public boolean hasLooked() {
    return looked;
  }

  public @Nullable Long rowCount() {
    return rowCount;
  }

  public void setRowCount(@Nullable Long count) {
    rowCount = count;
  }

  /** Whether each plain read sees the latest commits, and a write's queries lock nothing. */
  public boolean readsCommitted() throws SQLException {
    if (readsCommitted == null) {
      readsCommitted =
          connection.getTransactionIsolation() <= Connection.TRANSACTION_READ_COMMITTED;
    }
    return readsCommitted;
  }

  /** Forgets what names meant. This must come before the database lets go of the tables. */
  public void forgetTables() {
    tables.forget();
  }

  /** Waits for locks. Those that it owes come first, since it holds their rows. */
  public void await(Enlistment global, List<String> names, boolean holdsRows) throws SQLException {
    List<String> missing = missing(global, names);
    if (!missing.isEmpty()) {
      lockOwed();
      PoolDeadlockDetector poolDeadlocks = database.demand();
      long start = poolDeadlocks.beginLockWait();
      String obstacle;
      try {
        obstacle =
            ask(
                () ->
                    global.lock(
                        missing,
                        database.lockWaitMs(),
                        holdsRows,
                        () -> poolDeadlocks.outweighs(start)));
      } finally {
        poolDeadlocks.endLockWait();
      }
      if (obstacle != null) {
        throw new ContentionException(
            "after "
                + TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start)
                + " ms, "
                + obstacle,
            null);
      }
      held.addAll(missing);
    }
  }

  /** Takes the locks of rows that it holds in the database, with no wait. */
  public void seize(Enlistment global, List<String> names) throws SQLException {
    List<String> missing = missing(global, names);
    String obstacle =
        missing.isEmpty() ? null : ask(() -> global.lock(missing, 0, false, () -> false));
    if (obstacle != null) {
      throw new ContentionException(obstacle, missing);
    }
    held.addAll(missing);
  }

  /** Sorted, so that two statements cannot take the same rows in opposite orders. */
  private List<String> missing(Enlistment global, List<String> names) {
    if (!global.equals(holder)) {
      held.clear();
      holder = global;
    }
    return names.stream().filter(name -> !held.contains(name)).distinct().sorted().toList();
  }

  private List<String> owed() {
    return changes.subList(locked, changes.size()).stream()
        .flatMap(each -> each.locks.stream())
        .toList();
  }

  public void lockOwed() throws SQLException {
    if (owner != null) {
      seize(owner, owed());
      locked = changes.size();
    }
  }

  private static <T extends @Nullable Object> T ask(Supplier<T> question) throws SQLException {
    try {
      return question.get();
    } catch (RuntimeException e) {
      throw new SQLTransactionRollbackException(Text.cause(e), "40000", e);
    }
  }

  /** A number above zero that none of its changes has as its group. */
  public int nextGroup() {
    return changes.size() + 1;
  }

  /** Says whether a write may have happened that has not been recorded. */
  public void setUnrecorded(boolean now) {
    unrecorded = now;
  }

  /**
   * Takes what a statement has done.
   *
   * @param unchanged the locks of rows that it has reached and left as they were
   */
  public void record(
      Enlistment global, List<TableImages> made, List<String> locks, List<String> unchanged)
      throws SQLException {
    seize(global, unchanged);
    if (!global.isUndone()) {
      seize(global, locks);
    } else if (!made.isEmpty()) {
      if (owner == null) {
        owner = global;
        global.countOpen(1);
      }
      changes.add(new Recorded(made, locks));
    }
    unrecorded = false;
  }

  /** Hears of a failure. If the images may no longer be those of the writes, it rolls both back. */
  public void failed(Throwable error) {
    forgetTables();
    if (unrecorded
        || error instanceof ContentionException
        || (owner != null
            && error instanceof SQLException sql
            && database.dialect().hasRolledBack(sql))) {
      abandon(error);
      aborted = error instanceof SQLException sql ? sql : new SQLException(error);
    }
  }

  void abandon(Throwable cause) {
    try {
      rollback();
    } catch (SQLException e) {
      cause.addSuppressed(e);
    }
  }

  public void commit() throws SQLException {
    commit(false);
  }

  /** Turning auto-commit on commits too, which saves a round trip where it has to be turned on. */
  public void commit(boolean turnsAutoCommitOn) throws SQLException {
    requireAlive();
    try {
      if (owner == null || changes.isEmpty()) {
        forgetTables();
        end(turnsAutoCommitOn);
      } else {
        commitAsBranch(owner, turnsAutoCommitOn);
      }
    } catch (SQLException | RuntimeException | Error e) {
      if (owner != null) {
        abandon(e);
      }
      throw e;
    }
    reset();
  }

  private void end(boolean turnsAutoCommitOn) throws SQLException {
    if (turnsAutoCommitOn) {
      connection.setAutoCommit(true);
    } else {
      connection.commit();
    }
  }

  /** The branch joins while the rows are held, which puts branches in the order of their images. */
  private void commitAsBranch(Enlistment global, boolean turnsAutoCommitOn) throws SQLException {
    tables.checkBeforeCommit();
    List<String> missing = missing(global, owed());
    Enlistment.Admission admission = ask(() -> global.join(missing));
    if (admission.obstacle() != null) {
      throw new ContentionException(admission.obstacle(), missing);
    }
    held.addAll(missing);
    forgetTables();
    try {
      database
          .imageTable()
          .store(
              connection,
              new ImageTable.Place(admission.began(), global.xid(), admission.branch()),
              changes.stream().flatMap(each -> each.changes.stream()).toList());
      end(turnsAutoCommitOn);
    } catch (SQLException | RuntimeException | Error e) {
      global.report(admission.branch(), e);
      throw e;
    }
    global.report(admission.branch(), null);
  }

  public void rollback() throws SQLException {
    forgetTables();
    try {
      connection.rollback();
    } finally {
      reset();
    }
  }

  /**
   * Keeps the global transaction from committing without writes that were never committed or rolled
   * back.
   */
  public void lose() {
    if (owner != null && !changes.isEmpty()) {
      owner.countOpen(1);
    }
  }

  /** Hears of a new savepoint. The handle is null if SQL has set it. */
  public void mark(@Nullable Savepoint handle, @Nullable String name) {
    used = true;
    savepoints.add(new Savepoints.Mark(handle, name, changes.size()));
  }

  public void rollback(Savepoint savepoint) throws SQLException {
    Savepoints.Mark mark = savepoints.find(savepoint);
    beforeRollbackTo(mark);
    connection.rollback(savepoint);
    rolledBackTo(mark);
  }

  /** Takes null for a savepoint that it does not know. */
  public void beforeRollbackTo(Savepoints.@Nullable Mark mark) throws SQLException {
    requireAlive();
    if (mark == null && owner != null) {
      throw new SQLException(
          "the savepoint is not one of this local transaction, or a later one has its name",
          "3B001");
    }
    forgetTables();
  }

  public void rolledBackTo(Savepoints.@Nullable Mark mark) {
    if (mark != null) {
      changes.subList(Math.min(mark.kept(), changes.size()), changes.size()).clear();
      locked = Math.min(locked, changes.size());
      savepoints.removeLater(mark);
    }
  }

  public void release(Savepoint savepoint) throws SQLException {
    connection.releaseSavepoint(savepoint);
    savepoints.release(savepoints.find(savepoint));
  }

  /** Starts afresh, once the local transaction has ended. */
  public void reset() {
    if (owner != null) {
      owner.countOpen(-1);
    }
    owner = null;
    opener = null;
    changes.clear();
    savepoints.clear();
    tables.reset();
    hasRun = false;
    looked = false;
    readsCommitted = null;
    rowCount = null;
    locked = 0;
    used = false;
    unrecorded = false;
    aborted = null;
  }
}
