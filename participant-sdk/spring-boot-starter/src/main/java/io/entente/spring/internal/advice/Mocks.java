package io.entente.spring.internal.advice;

import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Recognizes the objects that a test has made with Mockito, which need not be present. */
public final class Mocks {
  private static final String MOCKITO = "org.mockito.Mockito";

  private Mocks() {}

  /** A spy is a mock too. */
  public static boolean isMock(Object candidate, @Nullable ClassLoader loader) {
    return ask("isMock", candidate, loader);
  }

  public static boolean isSpy(Object candidate, @Nullable ClassLoader loader) {
    return ask("isSpy", candidate, loader);
  }

  private static boolean ask(String question, Object candidate, @Nullable ClassLoader loader) {
    if (!ClassUtils.isPresent(MOCKITO, loader)) {
      return false;
    }
    Method details =
        ClassUtils.getMethod(
            ClassUtils.resolveClassName(MOCKITO, loader), "mockingDetails", Object.class);
    return Boolean.TRUE.equals(
        ReflectionUtils.invokeMethod(
            ClassUtils.getMethod(details.getReturnType(), question),
            ReflectionUtils.invokeMethod(details, null, candidate)));
  }
}
