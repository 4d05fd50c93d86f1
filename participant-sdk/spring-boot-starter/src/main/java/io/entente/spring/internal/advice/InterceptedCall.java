package io.entente.spring.internal.advice;

import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/** The rest of an intercepted call, as work for the SDK, which takes no plain Throwable. */
public final class InterceptedCall {
  private InterceptedCall() {}

  public static @Nullable Object of(MethodInvocation call) throws Exception {
    try {
      return call.proceed();
    } catch (Throwable e) {
      ReflectionUtils.rethrowException(e);
      throw new AssertionError(e);
    }
  }
}
