package io.entente.undo.internal.sql;

import java.util.List;

/** A piece of a user's statement, with the indexes of the parameters in it. */
public record Fragment(String text, List<Integer> parameters) {
  public boolean isEmpty() {
    return text.isEmpty();
  }
}
