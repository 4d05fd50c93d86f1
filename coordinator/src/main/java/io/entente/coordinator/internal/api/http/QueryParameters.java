package io.entente.coordinator.internal.api.http;

import static java.util.Objects.requireNonNullElse;

import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A request's query string. An empty value is no value, and an unknown name is refused. */
public final class QueryParameters {
  private final Map<String, List<String>> values;

  QueryParameters(Map<String, List<String>> values, @Nullable List<Parameter> known) {
    this.values = values;
    for (String name : values.keySet()) {
      if (known != null && known.stream().noneMatch(each -> each.name().equals(name))) {
        throw RefusedException.invalid(
            "unknown parameter "
                + Text.quote(name)
                + "; this route takes "
                + (known.isEmpty() ? "none" : known));
      }
    }
  }

  public List<String> all(String name) {
    return values.getOrDefault(name, List.of()).stream().filter(value -> !value.isEmpty()).toList();
  }

  public @Nullable String one(String name) {
    List<String> given = all(name);
    if (given.size() > 1) {
      throw RefusedException.invalid(name + " is given more than once");
    }
    return given.isEmpty() ? null : given.get(0);
  }

  public boolean flag(String name) {
    String value = requireNonNullElse(one(name), "false");
    if (!value.equalsIgnoreCase("true") && !value.equalsIgnoreCase("false")) {
      throw RefusedException.invalid(name + " must be true or false, not " + Text.quote(value));
    }
    return Boolean.parseBoolean(value);
  }

  public int number(String name, int otherwise) {
    String value = one(name);
    try {
      return value == null ? otherwise : Integer.parseInt(value);
    } catch (NumberFormatException e) {
      throw RefusedException.invalid(
          name + " must be a whole number, not " + Text.quote(String.valueOf(value)));
    }
  }
}
