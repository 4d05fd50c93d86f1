package io.entente.undo.internal.image;

import io.entente.protocol.internal.Text;
import io.entente.undo.internal.schema.UndoDialect;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs the writes of an undo. The first pass of an undo takes no savepoints, and gives up at its
 * first problem. A second, careful pass then finds out which rows have a problem, and what it is.
 */
record UndoWrites(Connection connection, UndoDialect dialect, boolean careful) {
  /** Work in the database. */
  interface Task {
    void run() throws SQLException;
  }

  /** Writes some items together. */
  interface Write<T> {
    void run(List<T> items) throws SQLException;
  }

  /** An item that could not be written. */
  record Failure<T>(T item, String problem) {}

  /** Returns what was in the way, and has then written nothing, or else returns null. */
  @Nullable String attempt(Task task) throws SQLException {
    if (!careful) {
      task.run();
      return null;
    }
    Savepoint mark = connection.setSavepoint();
    String problem = null;
    try {
      task.run();
    } catch (SQLException e) {
      // A batch's own message shows the statement, with its values.
      SQLException cause =
          e instanceof BatchUpdateException && e.getNextException() != null
              ? e.getNextException()
              : e;
      if (dialect.isTransient(cause)) {
        throw e;
      }
      connection.rollback(mark);
      problem = "the database refuses it: " + Text.cause(cause);
    }
    connection.releaseSavepoint(mark);
    return problem;
  }

  /**
   * Writes all the items that can be. A constraint may need them in an order of its own, so those
   * that fail are tried again, the other way round, for as long as that helps.
   */
  <T> List<Failure<T>> writeAll(List<T> items, Write<T> write) throws SQLException {
    List<T> due = items;
    while (true) {
      List<Failure<T>> failed = new ArrayList<>();
      halve(due, write, failed);
      if (failed.isEmpty() || failed.size() == due.size()) {
        return failed;
      }
      Collections.reverse(failed);
      due = failed.stream().map(Failure::item).toList();
    }
  }

  private <T> void halve(List<T> items, Write<T> write, List<Failure<T>> failed)
      throws SQLException {
    String problem = items.isEmpty() ? null : attempt(() -> write.run(items));
    if (problem != null && items.size() == 1) {
      failed.add(new Failure<>(items.get(0), problem));
    } else if (problem != null) {
      halve(items.subList(0, items.size() / 2), write, failed);
      halve(items.subList(items.size() / 2, items.size()), write, failed);
    }
  }

  /** A place that a careful undo can go back to. */
  @Nullable Savepoint mark() throws SQLException {
    return careful ? connection.setSavepoint() : null;
  }

  /** Takes back what was written since the mark. For a first pass, that is its end. */
  void takeBack(@Nullable Savepoint mark) throws SQLException {
    if (mark == null) {
      throw new SQLException("a row has not gone back as it was");
    }
    connection.rollback(mark);
  }
}
