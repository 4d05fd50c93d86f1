package io.entente.undo.internal.record;

import io.entente.sdk.internal.undo.Enlistment;
import io.entente.undo.internal.sql.Parser;
import io.entente.undo.internal.sql.Shape;
import io.entente.undo.internal.sql.Syntax;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Runs a statement, or a batch of them, in a global transaction. */
public final class Execution {
  private static final int MAX_ATTEMPTS = 5;

  private static final Pattern LOCK = Pattern.compile("(?i)\\bFOR\\b");

  private final Local local;
  private final Enlistment global;
  private final List<Work> works = new ArrayList<>();
  private final List<Results> done = new ArrayList<>();

  /** Whether the look ahead itself takes rows, through a subquery. */
  private boolean locksAhead;

  public Execution(Local local, Enlistment global) {
    this.local = local;
    this.global = global;
  }

  /**
   * Adds a statement, or returns false if it can run as it is: a plain read, or one on an ignored
   * table.
   */
  public boolean add(Order order) throws SQLException {
    Parser.Parsed parsed = local.database.parser().parse(order.sql(), order.prepared());
    local.database.catalog().refuseWriters(local.connection, parsed.calls());
    if (parsed.shape().targets().stream()
        .allMatch(target -> local.database.ignored().contains(target.table()))) {
      return false;
    }
    Context context = new Context(local, global, order);
    locksAhead |=
        parsed.shape() instanceof Shape.Modify modify
            && LOCK.matcher(modify.filter().text()).find();
    if (parsed.shape() instanceof Shape.Modify modify) {
      works.add(new Modifying(context, modify));
    } else if (parsed.shape() instanceof Shape.Insert insert) {
      works.add(new Inserting(context, insert));
    } else if (parsed.shape() instanceof Shape.LockingRead read) {
      works.add(new Locking(context, read));
    }
    return true;
  }

  /** The results of the statements that have run, and that no rollback has taken back. */
  public List<Results> done() {
    return done;
  }

  /** With auto-commit, all of them are one local transaction. */
  public void run() throws SQLException {
    Connection connection = local.connection;
    if (!connection.getAutoCommit()) {
      runAgainIfFirst(false);
      return;
    }
    local.reset();
    connection.setAutoCommit(false);
    try {
      runAgainIfFirst(true);
    } catch (SQLException | RuntimeException | Error e) {
      discard();
      connection.rollback(); // If this fails, turning auto-commit on would commit.
      connection.setAutoCommit(true);
      throw e;
    } finally {
      local.reset();
    }
    connection.setAutoCommit(true);
  }

  /**
   * A local transaction that has done nothing else can let go of its rows, wait, and start again.
   */
  private void runAgainIfFirst(boolean commits) throws SQLException {
    boolean first = !local.isUsed();
    List<String> awaited =
        first && works.size() == 1 ? runBoldly(works.get(0), commits) : List.of();
    if (awaited == null) {
      return;
    }
    for (int attempt = 1; ; attempt++) {
      try {
        runOnce(awaited, first);
        if (first) {
          finish(commits);
        }
        return;
      } catch (Contention e) {
        discard();
        if (!first || e.awaited == null || attempt == MAX_ATTEMPTS) {
          local.failed(e);
          throw e;
        }
        awaited = e.awaited;
        local.rollback();
      } catch (SQLException | RuntimeException | Error e) {
        local.failed(e);
        throw e;
      }
    }
  }

  private void runOnce(List<String> awaited, boolean first) throws SQLException {
    List<String> needed = new ArrayList<>(awaited);
    for (Work work : works) {
      needed.addAll(work.foresee());
    }
    if (first
        && (locksAhead || local.database.dialect().syntax().family() == Syntax.Family.MYSQL)) {
      local
          .rollback(); // Or it would wait with those rows, or with a snapshot from before the wait.
    }
    local.await(global, needed, !first);
    local.use();
    for (Work work : works) {
      done.add(work.run());
    }
  }

  /** Takes the locks that are owed, while a refusal can still lead to another attempt. */
  private void finish(boolean commits) throws SQLException {
    if (commits) {
      local.commit();
    } else {
      local.lockOwed();
    }
  }

  /**
   * Most statements meet no other transaction, and can save the look ahead. Returns null if this
   * one has run, and otherwise the locks that were in its way.
   */
  private @Nullable List<String> runBoldly(Work work, boolean commits) throws SQLException {
    boolean written = false;
    try {
      Results results = work.runBoldly();
      if (results == null) {
        return List.of();
      }
      written = true;
      done.add(results);
      local.use();
      finish(commits);
      return null;
    } catch (SQLException e) {
      discard();
      // Any error of the statement's may be due to a row that another will undo. A timeout is not.
      if (!(e instanceof Contention)
          && (written || String.valueOf(e.getSQLState()).matches("(08|40000|57).*"))) {
        local.setUnrecorded(true);
        local.failed(e);
        throw e;
      }
      work.missed();
      local.rollback();
      return e instanceof Contention contention && contention.awaited != null
          ? contention.awaited
          : List.of();
    } catch (RuntimeException | Error e) {
      local.failed(e);
      throw e;
    }
  }

  private void discard() throws SQLException {
    for (Results results : done) {
      results.statement().close();
    }
    done.clear();
  }
}
