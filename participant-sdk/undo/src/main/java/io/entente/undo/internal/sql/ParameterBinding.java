package io.entente.undo.internal.sql;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A value, as the way to set it on a statement. */
public interface ParameterBinding {
  void bind(PreparedStatement statement, int index) throws SQLException;

  /** About how many bytes it has, if those may be many. */
  default long size() {
    return 0;
  }

  default boolean isNull() {
    return false;
  }

  /** A whole number, a string or a UUID as text, and null for anything else. */
  default @Nullable String text() {
    return null;
  }
}
