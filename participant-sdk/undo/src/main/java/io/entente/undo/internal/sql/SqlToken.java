package io.entente.undo.internal.sql;

/**
 * One token of a statement.
 *
 * @param gap the white space and comments before it
 * @param depth how many brackets are open around it
 * @param parameter its index if it is a parameter, and otherwise 0
 */
record SqlToken(Type type, String gap, String text, int depth, int parameter) {
  enum Type {
    WORD,
    QUOTED,
    STRING,
    PARAMETER,
    SYMBOL
  }

  /** Whether it is one of these words or symbols. */
  boolean is(String... any) {
    if (type == Type.WORD || type == Type.SYMBOL) {
      for (String each : any) {
        if (text.equalsIgnoreCase(each)) {
          return true;
        }
      }
    }
    return false;
  }
}
