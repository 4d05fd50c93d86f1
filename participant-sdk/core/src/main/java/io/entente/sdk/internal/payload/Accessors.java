package io.entente.sdk.internal.payload;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Pairs a class's fields with its getters and setters. Jackson does so only if the names are equal,
 * and so misses that {@code setActive} sets {@code isActive}, or {@code getUName} gets {@code
 * uName}.
 */
final class Accessors {
  private final List<Field> fields;
  private final List<Method> methods = new ArrayList<>();

  Accessors(Class<?> type) {
    fields = PayloadClasses.instanceFields(type);
    Stream.of(type.getMethods())
        .filter(method -> method.getDeclaringClass().isInterface())
        .forEach(methods::add);
    for (Class<?> each = type;
        each != null && !PayloadClasses.isJdk(each);
        each = each.getSuperclass()) {
      methods.addAll(List.of(each.getDeclaredMethods()));
    }
    methods.removeIf(method -> Modifier.isStatic(method.getModifiers()));
  }

  /** As Jackson names it, which lowers every leading capital. */
  static String propertyOf(Method accessor) {
    char[] name = accessor.getName().replaceFirst("^(get|set|is)", "").toCharArray();
    for (int i = 0; i < name.length && Character.isUpperCase(name[i]); i++) {
      name[i] = Character.toLowerCase(name[i]);
    }
    return new String(name);
  }

  static boolean isSetter(Method method) {
    return method.getName().startsWith("set")
        && method.getParameterCount() == 1
        && !Modifier.isStatic(method.getModifiers());
  }

  private static boolean isGetter(Method method) {
    Class<?> result = method.getReturnType();
    boolean asks = result == boolean.class || result == Boolean.class;
    return method.getParameterCount() == 0
        && (method.getName().startsWith("get") || (asks && method.getName().startsWith("is")))
        && (Modifier.isPublic(method.getModifiers())
            || PayloadClasses.hasJacksonAnnotation(method));
  }

  /** The field of that name, or else the only one that differs from it in case or by a prefix. */
  @Nullable Field fieldOf(String property) {
    for (Field field : fields) {
      if (field.getName().equals(property)) {
        return field;
      }
    }
    List<Field> alike = fields.stream().filter(field -> isAlike(field, property)).toList();
    return alike.size() == 1 ? alike.get(0) : null;
  }

  private static boolean isAlike(Field field, String property) {
    String bare = field.getName().replaceAll("^(is|m)?_|^(is|m)(?=[A-Z])|_$", "");
    return field.getName().equalsIgnoreCase(property) || bare.equalsIgnoreCase(property);
  }

  boolean hasGetter(String property) {
    return methods.stream().anyMatch(each -> isGetter(each) && propertyOf(each).equals(property));
  }

  /** The getters and setters of the field, however they spell it. */
  List<Method> of(Field field) {
    return methods.stream()
        .filter(
            each -> (isGetter(each) || isSetter(each)) && field.equals(fieldOf(propertyOf(each))))
        .toList();
  }

  boolean hasPrimitiveWithoutGetter() {
    return fields.stream()
        .anyMatch(
            field ->
                field.getType().isPrimitive() && of(field).stream().noneMatch(Accessors::isGetter));
  }

  /** The other name under which a getter and a setter carry the field without its help, if any. */
  @Nullable String carriedAs(Field field) {
    return of(field).stream()
        .filter(Accessors::isSetter)
        .map(Accessors::propertyOf)
        .filter(property -> !property.equals(field.getName()) && hasGetter(property))
        .sorted()
        .findFirst()
        .orElse(null);
  }

  /**
   * The other name that the field must take to complete a lone getter or setter, if any. A field
   * that Jackson sees unasked keeps its own, since that may be stored.
   */
  static @Nullable String renamedTo(Field field) {
    // Jackson asks for a field's name without saying for which subclass.
    Accessors owner = new Accessors(field.getDeclaringClass());
    List<Method> accessors = owner.of(field);
    List<String> names = accessors.stream().map(Accessors::propertyOf).distinct().toList();
    return names.size() == 1
            && !names.contains(field.getName())
            && owner.carriedAs(field) == null
            && !Modifier.isPublic(field.getModifiers())
            && !PayloadClasses.hasJacksonAnnotation(field)
            && accessors.stream().allMatch(each -> valueType(each) == field.getType())
        ? names.get(0)
        : null;
  }

  private static Class<?> valueType(Method accessor) {
    return isSetter(accessor) ? accessor.getParameterTypes()[0] : accessor.getReturnType();
  }

  /** The name of the field's property, before any annotation or naming strategy changes it. */
  String nameOf(Field field) {
    String other = carriedAs(field);
    if (other == null) {
      other = renamedTo(field);
    }
    return other == null ? field.getName() : other;
  }
}
