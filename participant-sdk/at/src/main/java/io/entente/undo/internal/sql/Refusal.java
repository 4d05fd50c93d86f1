package io.entente.undo.internal.sql;

import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;

/** Says that a statement cannot be undone, and has not run. */
public final class Refusal {
  private static final String NOT_SUPPORTED = "0A000";

  private Refusal() {}

  public static SQLException because(String reason) {
    return new SQLFeatureNotSupportedException(
        "Entente cannot undo this statement, and has not run it: " + reason, NOT_SUPPORTED);
  }
}
