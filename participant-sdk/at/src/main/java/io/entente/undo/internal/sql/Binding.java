package io.entente.undo.internal.sql;

import java.sql.PreparedStatement;
import java.sql.SQLException;

/** A value, as the way to set it on a statement. */
public interface Binding {
  void bind(PreparedStatement statement, int index) throws SQLException;

  default boolean isNull() {
    return false;
  }
}
