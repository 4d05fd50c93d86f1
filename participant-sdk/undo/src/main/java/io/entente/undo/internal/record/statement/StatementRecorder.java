package io.entente.undo.internal.record.statement;

import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One of a user's statements that writes or locks. */
public interface StatementRecorder {
  /** Refuses it if its text and its tables show that it cannot be undone. Reads no rows. */
  void check() throws SQLException;

  /** Names the rows that it will probably need. */
  List<String> predictLocks() throws SQLException;

  UserResult run() throws SQLException;

  /**
   * Runs it with no look ahead, as the first statement of a local transaction, and waits for no
   * row. Returns null if it has done nothing, since it has no such way. After an exception it may
   * be run the usual way.
   *
   * @param locked whether it has the locks that it has foreseen
   */
  default @Nullable UserResult runOptimistically(boolean locked) throws SQLException {
    return null;
  }

  /** Hears whether an optimistic run has succeeded. */
  default void noteOptimisticRun(boolean succeeded) {}
}
