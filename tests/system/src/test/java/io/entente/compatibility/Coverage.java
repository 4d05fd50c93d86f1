package io.entente.compatibility;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonValue;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Which records and fields the fixtures have. A field counts once it has had a value other than the
 * one that it would get by being lost.
 */
final class Coverage {
  private final Set<String> seen = new HashSet<>();

  void see(Object value) {
    if (value instanceof Collection<?> many) {
      many.forEach(this::see);
    } else if (value instanceof Map<?, ?> map) {
      see(map.values());
    } else if (value instanceof Record) {
      seen.add(value.getClass().getName());
      for (RecordComponent field : fields(value.getClass())) {
        Object content = read(field.getAccessor(), value);
        if (!isBlank(content)) {
          seen.add(name(field));
          see(content);
        }
      }
    }
  }

  /** Of these records and those inside them, the ones and the fields that have not been seen. */
  SortedSet<String> missing(Collection<Class<?>> records) {
    SortedSet<String> wanted = new TreeSet<>();
    records.forEach(type -> want(type, wanted));
    wanted.removeAll(seen);
    return wanted;
  }

  private static void want(Type type, Set<String> wanted) {
    if (type instanceof ParameterizedType generic) {
      Stream.of(generic.getActualTypeArguments()).forEach(each -> want(each, wanted));
    } else if (type instanceof Class<?> plain && plain.isRecord() && wanted.add(plain.getName())) {
      for (RecordComponent field : fields(plain)) {
        wanted.add(name(field));
        want(field.getGenericType(), wanted);
      }
    }
  }

  /** None for a record that is written as one value. */
  private static List<RecordComponent> fields(Class<?> type) {
    return Stream.of(type.getDeclaredMethods())
            .anyMatch(each -> each.isAnnotationPresent(JsonValue.class))
        ? List.of()
        : Stream.of(type.getRecordComponents())
            .filter(field -> !field.getAccessor().isAnnotationPresent(JsonIgnore.class))
            .toList();
  }

  private static boolean isBlank(Object value) {
    return value == null
        || (value instanceof Number number && number.doubleValue() == 0)
        || List.of(false, "", List.of(), Set.of(), Map.of()).contains(value);
  }

  private static String name(RecordComponent field) {
    return field.getDeclaringRecord().getName() + "." + field.getName();
  }

  private static Object read(Method accessor, Object owner) {
    try {
      accessor.setAccessible(true);
      return accessor.invoke(owner);
    } catch (ReflectiveOperationException e) {
      throw new AssertionError(e);
    }
  }
}
