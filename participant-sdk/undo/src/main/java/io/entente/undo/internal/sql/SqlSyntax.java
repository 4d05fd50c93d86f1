package io.entente.undo.internal.sql;

/**
 * How a database reads text.
 *
 * @param backslashes whether a backslash escapes the next character in every string
 * @param doubleQuotedNames whether double quotes hold a name, and not a string
 * @param namesLockedTables whether MySQL's FOR SHARE OF is there
 * @param severalStatements whether one text may have several statements
 */
public record SqlSyntax(
    Family family,
    boolean backslashes,
    boolean doubleQuotedNames,
    boolean namesLockedTables,
    boolean severalStatements) {
  /** The kinds of database. */
  public enum Family {
    POSTGRESQL,
    MYSQL,
    H2
  }
}
