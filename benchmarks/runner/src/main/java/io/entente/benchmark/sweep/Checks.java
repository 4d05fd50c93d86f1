package io.entente.benchmark.sweep;

import io.entente.sdk.Outcome;
import org.jspecify.annotations.Nullable;

/** Fails the run on a wrong result. */
final class Checks {
  private static final int MAX_SHOWN = 200;

  private Checks() {}

  static void expect(Object expected, @Nullable Object actual) {
    if (!expected.equals(actual)) {
      throw new IllegalStateException("it gave " + shown(actual) + ", and not " + shown(expected));
    }
  }

  /** Takes only a commit whose phase two is over. */
  static Outcome.Committed committed(Outcome outcome) {
    if (outcome instanceof Outcome.Committed done && done.finished()) {
      return done;
    }
    throw new IllegalStateException("it gave " + outcome + ", and not a finished commit");
  }

  private static String shown(@Nullable Object value) {
    String text = String.valueOf(value);
    return text.substring(0, Math.min(text.length(), MAX_SHOWN));
  }
}
