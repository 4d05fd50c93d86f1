package io.entente.spring.internal.advice;

import io.entente.protocol.internal.Names;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import io.entente.sdk.OpenPlan;
import io.entente.spring.GlobalTransactional;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The labels of {@link GlobalTransactional} at one method. */
final class LabelExpressions {
  private final Map<String, Function<@Nullable Object[], @Nullable Object>> values =
      new LinkedHashMap<>();

  LabelExpressions(BeanMethod beanMethod, String[] given) {
    for (String label : given) {
      int equals = label.indexOf('=');
      String name = label.substring(0, Math.max(0, equals)).strip();
      String value = label.substring(equals + 1).strip();
      if (name.isEmpty() || value.isEmpty() || values.containsKey(name)) {
        throw beanMethod.wrong(
            "has the label "
                + Text.quote(label)
                + "; write each once, as \"channel=web\" or \"customer=#order.customer\"");
      }
      try {
        Names.check("label name", name, Names.LONGEST);
      } catch (RefusedException e) {
        throw beanMethod.wrong("has a wrong label: " + e.detail());
      }
      values.put(
          name,
          value.contains("#") || value.startsWith("'")
              ? new ArgumentExpression(beanMethod, value)::value
              : arguments -> value);
    }
  }

  /** One whose value is null is left out. */
  void addTo(OpenPlan plan, @Nullable Object[] arguments) {
    values.forEach(
        (name, expression) -> {
          Object value = expression.apply(arguments);
          if (value != null) {
            plan.label(name, value.toString());
          }
        });
  }
}
