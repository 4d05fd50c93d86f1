package io.entente.undo.internal.sql;

import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import org.jspecify.annotations.Nullable;

/** Says that a statement cannot be undone, and has not run. */
public final class SqlRefusals {
  private static final String NOT_SUPPORTED = "0A000";
  private static final String OPENING = "Entente cannot undo this statement, and has not run it: ";

  private SqlRefusals() {}

  public static SQLException because(String reason) {
    return new SQLFeatureNotSupportedException(OPENING + reason, NOT_SUPPORTED);
  }

  /** Null if the error is no refusal. */
  public static @Nullable String reason(Exception error) {
    String message = String.valueOf(error.getMessage());
    return message.startsWith(OPENING) ? message.substring(OPENING.length()) : null;
  }
}
