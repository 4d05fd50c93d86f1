package io.entente.spring.internal.startup;

import io.entente.spring.Invalidates;
import io.entente.spring.internal.startup.bytecode.Expression;
import io.entente.spring.internal.startup.flow.MethodAnnotations;
import java.lang.reflect.Parameter;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.regex.Pattern;

/** Compares the keys of two methods' {@link Invalidates}, where one calls the other. */
final class CacheKeys {
  private static final Pattern VARIABLE = Pattern.compile("#(\\w+)");

  private CacheKeys() {}

  /**
   * Whether the caller's keys include the callee's. That can be told only where the caller passes
   * its own parameters on.
   *
   * @param operands those of the call, with the receiver first
   */
  static boolean covers(
      MethodAnnotations caller, MethodAnnotations callee, List<Expression> operands) {
    Set<String> own = keys(caller, index -> "#" + index);
    return own.containsAll(
        keys(
            callee,
            index ->
                index < operands.size()
                        && operands.get(index) instanceof Expression.Argument argument
                    ? "#" + argument.index()
                    : "#unknown"));
  }

  /** Each key with its cache, and with its variables renamed by their parameters' places from 1. */
  private static Set<String> keys(MethodAnnotations annotations, IntFunction<String> rename) {
    Parameter[] parameters =
        annotations.method() == null ? new Parameter[0] : annotations.method().getParameters();
    Map<String, String> variables = new HashMap<>();
    for (int i = 0; i < parameters.length; i++) {
      for (String name : List.of(parameters[i].getName(), "p" + i, "a" + i)) {
        variables.put(name, rename.apply(i + 1));
      }
    }
    Set<String> keys = new HashSet<>();
    for (Invalidates each : annotations.invalidates()) {
      String text =
          VARIABLE
              .matcher(each.key().strip())
              .replaceAll(match -> variables.getOrDefault(match.group(1), match.group()));
      boolean isList = text.matches("\\{[^(){}']*}");
      for (String key :
          isList ? text.substring(1, text.length() - 1).split(",", -1) : new String[] {text}) {
        keys.add(each.cache() + ":" + key.strip());
      }
    }
    return keys;
  }
}
