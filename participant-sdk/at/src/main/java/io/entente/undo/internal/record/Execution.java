package io.entente.undo.internal.record;

import io.entente.sdk.internal.undo.Enlistment;
import io.entente.undo.internal.sql.Parser;
import io.entente.undo.internal.sql.Shape;
import io.entente.undo.internal.sql.Syntax;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Runs a statement, or a batch of them, in a global transaction. */
public final class Execution {
  private static final int MAX_ATTEMPTS = 5;

  private final Local local;
  private final Enlistment global;
  private final List<Work> works = new ArrayList<>();
  private final List<Results> done = new ArrayList<>();

  public Execution(Local local, Enlistment global) {
    this.local = local;
    this.global = global;
  }

  /** Adds a statement, or returns false if it is a plain read, which can run as it is. */
  public boolean add(Order order) throws SQLException {
    Parser.Parsed parsed = local.database.parser().parse(order.sql(), order.prepared());
    local.database.catalog().refuseWriters(local.connection, parsed.calls());
    Context context = new Context(local, global, order);
    if (parsed.shape() instanceof Shape.Modify modify) {
      works.add(new Modifying(context, modify));
    } else if (parsed.shape() instanceof Shape.Insert insert) {
      works.add(new Inserting(context, insert));
    } else if (parsed.shape() instanceof Shape.LockingRead read) {
      works.add(new Locking(context, read));
    }
    return !(parsed.shape() instanceof Shape.Read);
  }

  /** The results of the statements that have run, and that no rollback has taken back. */
  public List<Results> done() {
    return done;
  }

  /** With auto-commit, all of them are one local transaction. */
  public void run() throws SQLException {
    Connection connection = local.connection;
    if (!connection.getAutoCommit()) {
      runAgainIfFirst();
      return;
    }
    local.reset();
    connection.setAutoCommit(false);
    try {
      runAgainIfFirst();
      local.commit();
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
  private void runAgainIfFirst() throws SQLException {
    boolean first = !local.isUsed();
    List<String> awaited = List.of();
    for (int attempt = 1; ; attempt++) {
      try {
        runOnce(awaited, first);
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
    if (first && local.database.dialect().syntax().family() == Syntax.Family.MYSQL) {
      local.rollback(); // Or the user's reads would see the snapshot from before the wait.
    }
    local.await(global, needed);
    local.use();
    for (Work work : works) {
      done.add(work.run());
    }
    if (first) {
      local.lockOwed();
    }
  }

  private void discard() throws SQLException {
    for (Results results : done) {
      results.statement().close();
    }
    done.clear();
  }
}
