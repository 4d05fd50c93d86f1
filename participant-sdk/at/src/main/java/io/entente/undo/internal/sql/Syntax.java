package io.entente.undo.internal.sql;

/**
 * How a database reads text.
 *
 * @param backslashes whether a backslash escapes the next character in every string
 * @param doubleQuotedNames whether double quotes hold a name, and not a string
 */
public record Syntax(Family family, boolean backslashes, boolean doubleQuotedNames) {
  /** The kinds of database. */
  public enum Family {
    POSTGRESQL,
    MYSQL,
    H2
  }
}
