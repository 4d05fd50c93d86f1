package io.entente.spring.internal.advice;

import io.entente.protocol.internal.Text;
import java.lang.reflect.Parameter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.convert.TypeDescriptor;
import org.springframework.expression.EvaluationException;
import org.springframework.expression.ParseException;
import org.springframework.expression.PropertyAccessor;
import org.springframework.expression.TypeConverter;
import org.springframework.expression.spel.ExpressionState;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.OpPlus;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.ReflectivePropertyAccessor;
import org.springframework.expression.spel.support.StandardEvaluationContext;
import org.springframework.expression.spel.support.StandardTypeConverter;
import org.springframework.util.ObjectUtils;

/**
 * An expression over a method's arguments. Left to itself, SpEL reads an unknown variable as null,
 * and joins null to a text as "null": different requests would get one key.
 */
public final class ArgumentExpression {
  private final BeanMethod beanMethod;
  private final SpelExpression expression;
  private final Map<String, Integer> variables = new HashMap<>();
  private final List<PropertyAccessor> accessors = List.of(new ReflectivePropertyAccessor(false));
  private final TypeConverter converter = new StandardTypeConverter();
  private final List<SpelNode> joined = new ArrayList<>();

  public ArgumentExpression(BeanMethod beanMethod, String text) {
    this.beanMethod = beanMethod;
    try {
      expression = new SpelExpressionParser().parseRaw(text);
    } catch (ParseException | IllegalArgumentException e) {
      throw beanMethod.wrong("has an expression that cannot be read: " + e.getMessage());
    }
    collect(expression.getAST());
  }

  private void collect(SpelNode node) {
    String text = node.toStringAST();
    if (node instanceof VariableReference && !text.equals("#this")) {
      variables.put(text.substring(1), position(text.substring(1)));
    }
    for (int i = 0; i < node.getChildCount(); i++) {
      collect(node.getChild(i));
      if (node instanceof OpPlus) {
        joined.add(node.getChild(i));
      }
    }
  }

  private int position(String variable) {
    Parameter[] parameters = beanMethod.method().getParameters();
    for (int i = 0; i < parameters.length; i++) {
      if (List.of(parameters[i].getName(), "p" + i, "a" + i).contains(variable)) {
        return i;
      }
    }
    throw beanMethod.wrong(
        "has no parameter #"
            + variable
            + "; use one of "
            + Stream.of(parameters).map(each -> "#" + each.getName()).toList()
            + " or #p0, and compile with -parameters");
  }

  @Nullable Object value(@Nullable Object[] arguments) {
    return evaluate(arguments, Object.class);
  }

  String text(@Nullable Object[] arguments) {
    return present(evaluate(arguments, String.class));
  }

  /** Like {@link #text}, but refuses a collection or an array, which that would join. */
  public String oneText(@Nullable Object[] arguments) {
    Object value = value(arguments);
    if (value instanceof Collection || ObjectUtils.isArray(value)) {
      throw new IllegalArgumentException(this + " gives several keys; join them into one text");
    }
    return asText(value);
  }

  /** A text for each element of a collection or an array, and otherwise one. */
  public List<String> texts(@Nullable Object[] arguments) {
    Object value = value(arguments);
    if (value instanceof Collection<?> several) {
      return several.stream().map(this::asText).toList();
    }
    return ObjectUtils.isArray(value)
        ? Arrays.stream(ObjectUtils.toObjectArray(value)).map(this::asText).toList()
        : List.of(asText(value));
  }

  private String asText(@Nullable Object value) {
    try {
      return present(
          (String)
              converter.convertValue(
                  value, TypeDescriptor.forObject(value), TypeDescriptor.valueOf(String.class)));
    } catch (EvaluationException e) {
      throw new IllegalArgumentException(this + " fails: " + e.getSimpleMessage(), e);
    }
  }

  private String present(@Nullable String text) {
    if (text == null || text.isEmpty()) {
      throw new IllegalArgumentException(this + " gives nothing");
    }
    return text;
  }

  private <T> @Nullable T evaluate(@Nullable Object[] arguments, Class<T> type) {
    StandardEvaluationContext context = new StandardEvaluationContext();
    context.setPropertyAccessors(accessors);
    context.setTypeConverter(converter);
    variables.forEach((name, position) -> context.setVariable(name, arguments[position]));
    try {
      T value = expression.getValue(context, type);
      if (showsNull(value) && joined.stream().anyMatch(part -> isNull(part, context))) {
        throw new IllegalArgumentException(this + " fails: a part of it is null");
      }
      return value;
    } catch (EvaluationException e) {
      throw new IllegalArgumentException(this + " fails: " + e.getSimpleMessage(), e);
    }
  }

  private static boolean showsNull(@Nullable Object value) {
    if (value instanceof Collection<?> several) {
      return several.stream().anyMatch(ArgumentExpression::showsNull);
    }
    return value instanceof String text && text.contains("null");
  }

  private static boolean isNull(SpelNode part, StandardEvaluationContext context) {
    try {
      return part.getValue(new ExpressionState(context)) == null;
    } catch (EvaluationException e) {
      return false; // The whole has a value, so this part was not in it.
    }
  }

  @Override
  public String toString() {
    return "the expression " + Text.quote(expression.getExpressionString()) + " of " + beanMethod;
  }
}
