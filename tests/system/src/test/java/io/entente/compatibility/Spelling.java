package io.entente.compatibility;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Locale;
import javax.lang.model.element.AnnotationMirror;
import javax.lang.model.element.AnnotationValue;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.ArrayType;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.IntersectionType;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.type.TypeVariable;
import javax.lang.model.type.WildcardType;

/** Types and values as text. The compiler's own text differs from one JDK to the next. */
final class Spelling {
  private Spelling() {}

  static String of(TypeMirror type) {
    return switch (type.getKind()) {
      case ARRAY -> of(((ArrayType) type).getComponentType()) + "[]";
      case DECLARED, ERROR -> declared((DeclaredType) type);
      case TYPEVAR -> ((TypeVariable) type).asElement().getSimpleName().toString();
      case WILDCARD -> wildcard((WildcardType) type);
      case INTERSECTION ->
          ((IntersectionType) type).getBounds().stream().map(Spelling::of).collect(joining(" & "));
      default -> type.getKind().name().toLowerCase(Locale.ROOT);
    };
  }

  static String of(List<? extends TypeMirror> types) {
    return types.stream().map(Spelling::of).collect(joining(", "));
  }

  /** Type variables with their bounds, as they are declared. */
  static String variables(List<? extends TypeMirror> variables) {
    return variables.isEmpty()
        ? ""
        : variables.stream()
            .map(each -> of(each) + " extends " + of(((TypeVariable) each).getUpperBound()))
            .map(each -> each.replaceFirst(" extends Object$", ""))
            .collect(joining(", ", "<", ">"));
  }

  static String value(Object value) {
    if (value instanceof AnnotationMirror annotation) {
      return annotation.getElementValues().entrySet().stream()
          .map(each -> each.getKey().getSimpleName() + "=" + value(each.getValue()))
          .sorted()
          .collect(joining(", ", "@" + of(annotation.getAnnotationType()) + "(", ")"));
    } else if (value instanceof AnnotationValue wrapped) {
      return value(wrapped.getValue());
    } else if (value instanceof List<?> list) {
      return list.stream().map(Spelling::value).collect(joining(", ", "{", "}"));
    } else if (value instanceof VariableElement constant) {
      return constant.getSimpleName().toString();
    } else if (value instanceof TypeMirror type) {
      return of(type) + ".class";
    }
    return value instanceof String ? "\"" + value + "\"" : value.toString();
  }

  private static String declared(DeclaredType type) {
    String name = ((TypeElement) type.asElement()).getQualifiedName().toString();
    return name.replaceFirst("^java\\.lang\\.(?=[A-Z])", "")
        + (type.getTypeArguments().isEmpty() ? "" : "<" + of(type.getTypeArguments()) + ">");
  }

  private static String wildcard(WildcardType type) {
    if (type.getSuperBound() != null) {
      return "? super " + of(type.getSuperBound());
    }
    String bound = type.getExtendsBound() == null ? "Object" : of(type.getExtendsBound());
    return bound.equals("Object") ? "?" : "? extends " + bound;
  }
}
