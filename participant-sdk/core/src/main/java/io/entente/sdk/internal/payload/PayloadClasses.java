package io.entente.sdk.internal.payload;

import com.fasterxml.jackson.annotation.JacksonAnnotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What reflection says of a payload's class, whatever the mapper. */
final class PayloadClasses {
  private PayloadClasses() {}

  static boolean isJdk(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    return loader == null || loader.equals(ClassLoader.getPlatformClassLoader());
  }

  /** The fields that hold an instance's state, a superclass's first, without the JDK's own. */
  static List<Field> instanceFields(Class<?> type) {
    List<Field> all = new ArrayList<>();
    for (Class<?> each = type; each != null && !isJdk(each); each = each.getSuperclass()) {
      all.addAll(
          0, Stream.of(each.getDeclaredFields()).filter(PayloadClasses::holdsState).toList());
    }
    return all;
  }

  private static boolean holdsState(Field field) {
    return (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0
        && !field.isSynthetic();
  }

  static boolean hasJacksonAnnotation(AnnotatedElement element) {
    return Stream.of(element.getAnnotations())
        .flatMap(each -> Stream.of(each.annotationType().getAnnotations()))
        .anyMatch(
            meta ->
                meta instanceof JacksonAnnotation
                    || meta.annotationType().isAnnotationPresent(JacksonAnnotation.class));
  }
}
