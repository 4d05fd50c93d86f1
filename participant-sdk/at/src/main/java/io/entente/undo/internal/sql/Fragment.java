package io.entente.undo.internal.sql;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A piece of a user's statement, with the indexes of the parameters in it. */
public record Fragment(String text, List<Integer> parameters) {
  public boolean isEmpty() {
    return text.isEmpty();
  }

  /** Its value as text, if it is a plain literal, or a parameter whose value has a plain text. */
  public @Nullable String constant(List<? extends @Nullable Binding> values) {
    Binding bound = bound(values);
    if (bound != null) {
      return bound.text();
    }
    return text.matches("\\d+")
        ? text
        : text.matches("'[^'\\\\]*'") ? text.substring(1, text.length() - 1) : null;
  }

  /** Its value, if it is a lone parameter. */
  public @Nullable Binding bound(List<? extends @Nullable Binding> values) {
    return text.equals("?") && parameters.get(0) <= values.size()
        ? values.get(parameters.get(0) - 1)
        : null;
  }
}
