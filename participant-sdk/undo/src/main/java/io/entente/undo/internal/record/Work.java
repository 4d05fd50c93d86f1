package io.entente.undo.internal.record;

import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One of a user's statements that writes or locks. */
interface Work {
  /** Refuses it if its text and its tables show that it cannot be undone. Reads no rows. */
  void check() throws SQLException;

  /** Names the rows that it will probably need. */
  List<String> foresee() throws SQLException;

  Results run() throws SQLException;

  /**
   * Runs it with no look ahead, as the first statement of a local transaction, and waits for no
   * row. Returns null if it has done nothing, since it has no such way. After an exception it may
   * be run the usual way.
   *
   * @param locked whether it has the locks that it has foreseen
   */
  default @Nullable Results runBoldly(boolean locked) throws SQLException {
    return null;
  }

  /** Hears whether a bold run has succeeded. */
  default void noteBoldRun(boolean succeeded) {}
}
