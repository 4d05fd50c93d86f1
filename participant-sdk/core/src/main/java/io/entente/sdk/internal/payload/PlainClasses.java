package io.entente.sdk.internal.payload;

import com.fasterxml.jackson.annotation.JsonAnyGetter;
import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import com.fasterxml.jackson.databind.cfg.MapperConfig;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.AnnotatedClass;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.introspect.AnnotatedParameter;
import com.fasterxml.jackson.databind.introspect.NopAnnotationIntrospector;
import com.fasterxml.jackson.databind.introspect.VisibilityChecker;
import com.fasterxml.jackson.databind.jsontype.NamedType;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Treats a plain class as Jackson treats a record: all its fields are sent, and a constructor that
 * takes them all builds it. A class that maps its state in a way of its own is left alone.
 */
final class PlainClasses extends NopAnnotationIntrospector {
  @Override
  public VisibilityChecker<?> findAutoDetectVisibility(
      AnnotatedClass type, VisibilityChecker<?> checker) {
    return isPlain(type.getRawType()) && !type.hasAnnotation(JsonAutoDetect.class)
        ? checker.withFieldVisibility(JsonAutoDetect.Visibility.ANY)
        : checker;
  }

  @Override
  public JsonCreator.@Nullable Mode findCreatorAnnotation(MapperConfig<?> config, Annotated place) {
    return place.getAnnotated() instanceof Constructor<?> constructor
            && !fieldsTakenBy(constructor).isEmpty()
        ? JsonCreator.Mode.PROPERTIES
        : null;
  }

  @Override
  public @Nullable String findImplicitPropertyName(AnnotatedMember member) {
    if (member instanceof AnnotatedParameter parameter
        && parameter.getMember() instanceof Constructor<?> constructor) {
      List<String> names = fieldsTakenBy(constructor);
      return names.isEmpty() ? null : names.get(parameter.getIndex());
    }
    return null;
  }

  /** Names that {@code @JsonSubTypes} gives may be stored, so nothing is added beside them. */
  @Override
  public @Nullable List<NamedType> findSubtypes(Annotated place) {
    return place instanceof AnnotatedClass
            && place.getRawType().isSealed()
            && place.hasAnnotation(JsonTypeInfo.class)
            && !place.hasAnnotation(JsonSubTypes.class)
        ? Stream.of(place.getRawType().getPermittedSubclasses()).map(NamedType::new).toList()
        : null;
  }

  private static boolean isPlain(Class<?> type) {
    if (type.isRecord() || type.isSynthetic() || !extendsOnlyObject(type) || hasOwnForm(type)) {
      return false;
    }
    Set<String> fields =
        Classes.instanceFields(type).stream().map(Field::getName).collect(Collectors.toSet());
    return Stream.concat(Stream.of(type.getMethods()), Stream.of(type.getDeclaredMethods()))
            .filter(PlainClasses::mapsState)
            .allMatch(method -> fields.contains(propertyOf(method)))
        && Stream.of(type.getDeclaredConstructors()).noneMatch(PlainClasses::isAnnotated);
  }

  /** Whether it is written as something other than its properties, such as one string. */
  private static boolean hasOwnForm(Class<?> type) {
    return type.isAnnotationPresent(JsonSerialize.class)
        || type.isAnnotationPresent(JsonDeserialize.class)
        || Stream.<AnnotatedElement>concat(
                Stream.of(type.getDeclaredFields()), Stream.of(type.getDeclaredMethods()))
            .anyMatch(
                member ->
                    member.isAnnotationPresent(JsonValue.class)
                        || member.isAnnotationPresent(JsonCreator.class)
                        || member.isAnnotationPresent(JsonAnyGetter.class))
        || Stream.concat(Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()))
            .anyMatch(base -> !Classes.isJdk(base) && hasOwnForm(base));
  }

  /** The fields of the JDK's classes are closed to reflection. */
  private static boolean extendsOnlyObject(Class<?> type) {
    Class<?> base = type;
    while (base != null && !Classes.isJdk(base)) {
      base = base.getSuperclass();
    }
    return base == Object.class && type != Object.class;
  }

  private static boolean mapsState(Method method) {
    boolean sets =
        method.getName().startsWith("set")
            && method.getParameterCount() == 1
            && !Modifier.isStatic(method.getModifiers());
    return (sets || isAnnotated(method)) && !method.isAnnotationPresent(JsonIgnore.class);
  }

  private static boolean isAnnotated(Executable member) {
    return Classes.hasJacksonAnnotation(member)
        || Stream.of(member.getParameters()).anyMatch(Classes::hasJacksonAnnotation);
  }

  /** As Jackson names it, which lowers every leading capital. */
  static String propertyOf(Method accessor) {
    char[] name = accessor.getName().replaceFirst("^(get|set|is)", "").toCharArray();
    for (int i = 0; i < name.length && Character.isUpperCase(name[i]); i++) {
      name[i] = Character.toLowerCase(name[i]);
    }
    return new String(name);
  }

  /**
   * The field for each parameter, or none if this is not the constructor to use. Without {@code
   * -parameters} only the types tell, so they must all differ: a guess could swap two accounts.
   */
  private static List<String> fieldsTakenBy(Constructor<?> constructor) {
    Class<?> type = constructor.getDeclaringClass();
    List<Field> fields = Classes.instanceFields(type);
    if (constructor.getParameterCount() != fields.size()
        || Stream.of(type.getDeclaredConstructors()).anyMatch(c -> c.getParameterCount() == 0)
        || !isPlain(type)) {
      return List.of();
    }
    List<String> names = match(constructor, fields);
    long rivals =
        Stream.of(type.getDeclaredConstructors()).filter(c -> !match(c, fields).isEmpty()).count();
    return rivals == 1 ? names : List.of();
  }

  private static List<String> match(Constructor<?> constructor, List<Field> fields) {
    List<String> names =
        Stream.of(constructor.getParameters())
            .map(parameter -> fieldFor(parameter, fields))
            .flatMap(Stream::ofNullable)
            .distinct()
            .toList();
    return names.size() == fields.size() && names.size() == constructor.getParameterCount()
        ? names
        : List.of();
  }

  private static @Nullable String fieldFor(Parameter parameter, List<Field> fields) {
    List<String> fitting =
        fields.stream()
            .filter(field -> field.getGenericType().equals(parameter.getParameterizedType()))
            .map(Field::getName)
            .toList();
    if (fitting.size() == 1) {
      return fitting.get(0);
    }
    return parameter.isNamePresent() && fitting.contains(parameter.getName())
        ? parameter.getName()
        : null;
  }
}
