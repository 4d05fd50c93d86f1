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
import com.fasterxml.jackson.databind.introspect.AnnotatedField;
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
import java.lang.reflect.Parameter;
import java.util.List;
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
        ? new AllFields(type.getRawType())
        : checker;
  }

  /** Jackson's defaults, and every field that its accessors do not carry under another name. */
  private static final class AllFields extends VisibilityChecker.Std {
    private final Class<?> type;

    AllFields(Class<?> type) {
      super(JsonAutoDetect.Visibility.DEFAULT);
      this.type = type;
    }

    @Override
    public boolean isFieldVisible(Field field) {
      return super.isFieldVisible(field)
          || (new Accessors(type).carriedAs(field) == null
              && !CollectionGetters.carry(type, field));
    }
  }

  /** Release 1 wrote a property that it could not pair with a field after those that it could. */
  @Override
  public String @Nullable [] findSerializationPropertyOrder(AnnotatedClass type) {
    if (!isPlain(type.getRawType())) {
      return null;
    }
    List<Field> fields = PayloadClasses.instanceFields(type.getRawType());
    String[] first =
        fields.stream()
            .filter(field -> Accessors.renamedTo(field) == null)
            .map(Field::getName)
            .toArray(String[]::new);
    return first.length == fields.size() ? null : first;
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
    } else if (member instanceof AnnotatedField field) {
      Class<?> owner = field.getDeclaringClass();
      return isPlain(owner) && !owner.isAnnotationPresent(JsonAutoDetect.class)
          ? Accessors.renamedTo(field.getAnnotated())
          : null;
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

  static boolean isPlain(Class<?> type) {
    if (type.isRecord() || type.isSynthetic() || !extendsOnlyObject(type) || hasOwnForm(type)) {
      return false;
    }
    Accessors accessors = new Accessors(type);
    return Stream.concat(Stream.of(type.getMethods()), Stream.of(type.getDeclaredMethods()))
            .filter(PlainClasses::mapsState)
            .noneMatch(method -> mayStandForAnyField(method, accessors))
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
            .anyMatch(base -> !PayloadClasses.isJdk(base) && hasOwnForm(base));
  }

  /** The fields of the JDK's classes are closed to reflection. */
  private static boolean extendsOnlyObject(Class<?> type) {
    Class<?> base = type;
    while (base != null && !PayloadClasses.isJdk(base)) {
      base = base.getSuperclass();
    }
    return base == Object.class && type != Object.class;
  }

  private static boolean mapsState(Method method) {
    return (Accessors.isSetter(method) || isAnnotated(method))
        && !method.isAnnotationPresent(JsonIgnore.class);
  }

  /**
   * A setter with no getter sends nothing. But it may be how a receiver fills a primitive field,
   * which must then not be asked of the sender. A method such as {@code settle} is not meant so.
   */
  private static boolean mayStandForAnyField(Method method, Accessors accessors) {
    String property = Accessors.propertyOf(method);
    return accessors.fieldOf(property) == null
        && (isAnnotated(method)
            || accessors.hasGetter(property)
            || (!method.getName().matches("set[a-z].*") && accessors.hasPrimitiveWithoutGetter()));
  }

  private static boolean isAnnotated(Executable member) {
    return PayloadClasses.hasJacksonAnnotation(member)
        || Stream.of(member.getParameters()).anyMatch(PayloadClasses::hasJacksonAnnotation);
  }

  /**
   * The property for each parameter, or none if this is not the constructor to use. Without {@code
   * -parameters} only the types tell, so they must all differ: a guess could swap two accounts.
   */
  private static List<String> fieldsTakenBy(Constructor<?> constructor) {
    Class<?> type = constructor.getDeclaringClass();
    List<Field> fields = PayloadClasses.instanceFields(type);
    if (constructor.getParameterCount() != fields.size()
        || Stream.of(type.getDeclaredConstructors()).anyMatch(c -> c.getParameterCount() == 0)
        || !isPlain(type)) {
      return List.of();
    }
    long rivals =
        Stream.of(type.getDeclaredConstructors()).filter(c -> !match(c, fields).isEmpty()).count();
    return rivals == 1
        ? match(constructor, fields).stream().map(new Accessors(type)::nameOf).toList()
        : List.of();
  }

  private static List<Field> match(Constructor<?> constructor, List<Field> fields) {
    List<Field> taken =
        Stream.of(constructor.getParameters())
            .map(parameter -> fieldFor(parameter, fields))
            .flatMap(Stream::ofNullable)
            .distinct()
            .toList();
    return taken.size() == fields.size() && taken.size() == constructor.getParameterCount()
        ? taken
        : List.of();
  }

  private static @Nullable Field fieldFor(Parameter parameter, List<Field> fields) {
    List<Field> fitting =
        fields.stream()
            .filter(field -> field.getGenericType().equals(parameter.getParameterizedType()))
            .toList();
    if (fitting.size() == 1) {
      return fitting.get(0);
    }
    return fitting.stream()
        .filter(field -> parameter.isNamePresent() && field.getName().equals(parameter.getName()))
        .findFirst()
        .orElse(null);
  }
}
