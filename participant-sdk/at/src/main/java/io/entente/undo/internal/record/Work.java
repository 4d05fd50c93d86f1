package io.entente.undo.internal.record;

import java.sql.SQLException;
import java.util.List;

/** One of a user's statements that writes or locks. */
interface Work {
  /** Refuses it if it cannot be undone, and otherwise names the rows that it will probably need. */
  List<String> foresee() throws SQLException;

  Results run() throws SQLException;
}
