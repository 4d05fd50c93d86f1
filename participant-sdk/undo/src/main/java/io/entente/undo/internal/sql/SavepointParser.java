package io.entente.undo.internal.sql;

import java.sql.SQLException;
import java.util.Locale;

/** The shapes of SAVEPOINT, ROLLBACK TO and RELEASE. */
final class SavepointParser {
  private SavepointParser() {}

  static boolean isOne(TokenList tokens) {
    return tokens.get(0).is("SAVEPOINT", "RELEASE")
        || (tokens.has(0, "ROLLBACK") && (tokens.has(1, "TO") || tokens.has(2, "TO")));
  }

  static StatementShape shape(TokenList tokens, SqlSyntax syntax) throws SQLException {
    int last = tokens.size() - 1;
    String name = tokens.name(last);
    // Beyond these, the databases differ in which names they take for equal.
    if (last == 0 || !tokens.isName(last) || !name.matches("(?!(?i)entente_)[\\w$-]{1,63}")) {
      throw SqlRefusals.because(
          "a savepoint's name must be up to 63 ASCII letters, digits and underscores, and not begin"
              + " with entente_");
    }
    if (tokens.get(last).type() == SqlToken.Type.WORD) {
      name =
          syntax.family() == SqlSyntax.Family.H2
              ? name.toUpperCase(Locale.ROOT)
              : name.toLowerCase(Locale.ROOT);
    }
    return new StatementShape.SavepointCommand(
        tokens.has(0, "SAVEPOINT")
            ? StatementShape.SavepointVerb.SET
            : tokens.has(0, "RELEASE")
                ? StatementShape.SavepointVerb.RELEASE
                : StatementShape.SavepointVerb.ROLL_BACK,
        name);
  }
}
