package io.entente.undo.internal.sql;

import java.sql.SQLException;
import java.util.Locale;

/** The shapes of SAVEPOINT, ROLLBACK TO and RELEASE. */
final class SavepointCommands {
  private SavepointCommands() {}

  static boolean isOne(Tokens tokens) {
    return tokens.get(0).is("SAVEPOINT", "RELEASE")
        || (tokens.has(0, "ROLLBACK") && (tokens.has(1, "TO") || tokens.has(2, "TO")));
  }

  static Shape shape(Tokens tokens, Syntax syntax) throws SQLException {
    int last = tokens.size() - 1;
    String name = tokens.name(last);
    // Beyond these, the databases differ in which names they take for equal.
    if (last == 0 || !tokens.isName(last) || !name.matches("(?!(?i)entente_)[\\w$-]{1,63}")) {
      throw Refusal.because(
          "a savepoint's name must be up to 63 ASCII letters, digits and underscores, and not begin with entente_");
    }
    if (tokens.get(last).type() == Token.Type.WORD) {
      name =
          syntax.family() == Syntax.Family.H2
              ? name.toUpperCase(Locale.ROOT)
              : name.toLowerCase(Locale.ROOT);
    }
    return new Shape.SavepointCommand(
        tokens.has(0, "SAVEPOINT")
            ? Shape.SavepointVerb.SET
            : tokens.has(0, "RELEASE")
                ? Shape.SavepointVerb.RELEASE
                : Shape.SavepointVerb.ROLL_BACK,
        name);
  }
}
