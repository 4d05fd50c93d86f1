package io.entente.undo.internal.sql;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A piece of a user's statement, with the indexes of the parameters in it. */
public record SqlFragment(String text, List<Integer> parameters) {
  private static final Pattern LITERAL = Pattern.compile("(\\d+)|'([^'\\\\]*)'");

  public boolean isEmpty() {
    return text.isEmpty();
  }

  /** Its value as text, if it is a plain literal, or a parameter whose value has a plain text. */
  public @Nullable String constant(List<? extends @Nullable ParameterBinding> values) {
    ParameterBinding bound = bound(values);
    if (bound != null) {
      return bound.text();
    }
    Matcher literal = LITERAL.matcher(text);
    return literal.matches() ? requireNonNullElse(literal.group(1), literal.group(2)) : null;
  }

  /** Its value, if it is a lone parameter. */
  public @Nullable ParameterBinding bound(List<? extends @Nullable ParameterBinding> values) {
    return text.equals("?") && parameters.get(0) <= values.size()
        ? values.get(parameters.get(0) - 1)
        : null;
  }
}
