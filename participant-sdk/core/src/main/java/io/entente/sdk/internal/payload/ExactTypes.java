package io.entente.sdk.internal.payload;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.type.TypeFactory;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.Collection;
import java.util.Currency;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * The types whose every value the default mapper carries unchanged, so that none need be read back.
 * Leaving a type out only costs time. Putting one in needs a case in the round-trip property.
 */
final class ExactTypes {
  private static final Set<Class<?>> KEYS =
      Set.of(String.class, Integer.class, Long.class, UUID.class);
  private static final Set<Class<?>> VALUES =
      Set.of(
          Void.class,
          Boolean.class,
          Byte.class,
          Short.class,
          Character.class,
          Float.class,
          Double.class,
          BigInteger.class,
          BigDecimal.class,
          Currency.class,
          Instant.class,
          Duration.class,
          LocalDate.class,
          LocalTime.class,
          LocalDateTime.class,
          OffsetDateTime.class,
          ZonedDateTime.class,
          JsonNode.class);

  private final Set<JavaType> seen = new HashSet<>();

  private ExactTypes() {}

  static boolean include(JavaType type) {
    return new ExactTypes().isExact(type);
  }

  private boolean isExact(JavaType type) {
    Class<?> raw = type.getRawClass();
    if (raw.isPrimitive() || VALUES.contains(raw) || isKey(raw)) {
      return true;
    } else if (raw.isArray() || raw == List.class || raw == Set.class) {
      return isExact(type.getContentType());
    } else if (raw == Optional.class) {
      JavaType content = type.containedTypeOrUnknown(0);
      // An empty one inside another is written as null, and so is a JSON null.
      return !content.hasRawClass(Optional.class)
          && !content.hasRawClass(JsonNode.class)
          && isExact(content);
    } else if (raw == Map.class) {
      return isKey(type.getKeyType().getRawClass()) && isExact(type.getContentType());
    }
    return raw.isRecord() && (!seen.add(type) || isExactRecord(type));
  }

  private static boolean isKey(Class<?> type) {
    return KEYS.contains(type) || (type.isEnum() && !isAnnotated(type));
  }

  private boolean isExactRecord(JavaType type) {
    Class<?> raw = type.getRawClass();
    List<RecordComponent> components = List.of(raw.getRecordComponents());
    return !isAnnotated(raw)
        && !Iterable.class.isAssignableFrom(raw)
        && Stream.of(raw.getMethods()).noneMatch(method -> interferes(method, components))
        && components.stream()
            .map(
                each ->
                    TypeFactory.defaultInstance()
                        .resolveMemberType(each.getGenericType(), type.getBindings()))
            .allMatch(this::isExact);
  }

  /** A getter could stand in for a component, and Jackson would fill a collection through one. */
  private static boolean interferes(Method method, List<RecordComponent> components) {
    if (method.getParameterCount() > 0
        || !method.getName().matches("(get|is).+")
        || components.stream().anyMatch(each -> each.getAccessor().equals(method))) {
      return false;
    }
    String name = Accessors.propertyOf(method);
    return components.stream().anyMatch(each -> each.getName().equals(name))
        || Collection.class.isAssignableFrom(method.getReturnType())
        || Map.class.isAssignableFrom(method.getReturnType());
  }

  private static boolean isAnnotated(Class<?> type) {
    return Stream.<AnnotatedElement[]>of(
                new AnnotatedElement[] {type},
                type.getDeclaredFields(),
                type.getDeclaredMethods(),
                type.getDeclaredConstructors())
            .flatMap(Stream::of)
            .anyMatch(PayloadClasses::hasJacksonAnnotation)
        || Stream.of(type.getInterfaces()).anyMatch(ExactTypes::isAnnotated);
  }
}
