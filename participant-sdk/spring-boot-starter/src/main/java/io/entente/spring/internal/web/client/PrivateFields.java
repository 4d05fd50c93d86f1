package io.entente.spring.internal.web.client;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/** Reaches the private fields of HTTP clients. */
final class PrivateFields {
  private PrivateFields() {}

  /** Gives null also if there is no such field. */
  static @Nullable Object find(@Nullable Object owner, String name) {
    Field field = owner == null ? null : ReflectionUtils.findField(owner.getClass(), name);
    return field != null && field.trySetAccessible()
        ? ReflectionUtils.getField(field, owner)
        : null;
  }

  static <T> T get(Object owner, String name, Class<T> type) {
    Object value = find(owner, name);
    if (!type.isInstance(value)) {
      throw unknown(owner, name);
    }
    return type.cast(value);
  }

  static void set(Object owner, String name, Object value) {
    Field field = ReflectionUtils.findField(owner.getClass(), name);
    if (field == null || !field.trySetAccessible()) {
      throw unknown(owner, name);
    }
    ReflectionUtils.setField(field, owner, value);
  }

  /** An object, and after it those of the same type that it wraps, however deeply. */
  static <T> List<T> layers(T outer, Class<T> type) {
    List<T> layers = new ArrayList<>(List.of(outer));
    for (int i = 0; i < layers.size(); i++) {
      T layer = layers.get(i);
      ReflectionUtils.doWithFields(
          layer.getClass(),
          field -> {
            T inner = type.cast(field.get(layer));
            if (inner != null && !layers.contains(inner)) {
              layers.add(inner);
            }
          },
          field ->
              type.isAssignableFrom(field.getType())
                  && !Modifier.isStatic(field.getModifiers())
                  && field.trySetAccessible());
    }
    return layers;
  }

  private static RuntimeException unknown(Object owner, String name) {
    return Redirects.unstoppable(
        "use a version of "
            + owner.getClass().getName()
            + " that Entente knows, which has the field "
            + name);
  }
}
