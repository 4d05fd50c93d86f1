package io.entente.spring.internal.startup.flow;

import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.ConcurrentModificationException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.springframework.util.ReflectionUtils;

/** Looks into live objects without running any code but the JDK's. */
public final class LiveObjects {
  private static final int MAX_ELEMENTS = 64;

  private LiveObjects() {}

  /** The first elements of an array, or of one of the JDK's collections, maps and holders. */
  public static List<Object> elements(Object container) {
    Stream<?> elements = Stream.empty();
    if (container instanceof Object[] array) {
      elements = Arrays.stream(array);
    } else if (!container.getClass().getName().startsWith("java.")) {
      return List.of();
    } else if (container instanceof Map<?, ?> map) {
      elements = map.values().stream();
    } else if (container instanceof Collection<?> collection) {
      elements = collection.stream();
    } else if (container instanceof Optional<?> optional) {
      elements = optional.stream();
    } else if (container instanceof AtomicReference<?> reference) {
      elements = Stream.ofNullable(reference.get());
    }
    try {
      return elements.limit(MAX_ELEMENTS).filter(Objects::nonNull).map(Object.class::cast).toList();
    } catch (ConcurrentModificationException | IndexOutOfBoundsException e) {
      return List.of(); // Another thread is changing it, so it holds data and not components.
    }
  }

  /** The values of the object's instance fields, as far as its module lets them be read. */
  public static List<Object> fields(Object holder) {
    List<Object> values = new ArrayList<>();
    ReflectionUtils.doWithFields(
        holder.getClass(),
        field -> {
          Object value = field.trySetAccessible() ? field.get(holder) : null;
          if (value != null) {
            values.add(value);
          }
        },
        field -> !Modifier.isStatic(field.getModifiers()));
    return values;
  }
}
