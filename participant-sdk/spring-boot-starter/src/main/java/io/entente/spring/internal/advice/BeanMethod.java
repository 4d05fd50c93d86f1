package io.entente.spring.internal.advice;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.entente.spring.GlobalTransactional;
import io.entente.spring.OutsideTransaction;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** A method, as the class of a bean has it. */
public record BeanMethod(Class<?> type, Method method) {
  /** Spring MVC's own ways to finish a request in another thread. */
  private static final List<String> DEFERRED_RESULTS =
      List.of(
          "org.springframework.web.context.request.async.",
          "org.springframework.web.servlet.mvc.method.annotation.");

  public static BeanMethod of(Class<?> given, Method method) {
    Class<?> type = ClassUtils.getUserClass(given);
    return new BeanMethod(type, AopUtils.getMostSpecificMethod(method, type));
  }

  /** Every method that the class has or inherits, private ones too. */
  public static List<BeanMethod> all(Class<?> given) {
    Class<?> type = ClassUtils.getUserClass(given);
    return !mayBeAnnotated(type)
        ? List.of()
        : Stream.of(
                ReflectionUtils.getUniqueDeclaredMethods(
                    type, ReflectionUtils.USER_DECLARED_METHODS))
            .map(method -> new BeanMethod(type, method))
            .toList();
  }

  static boolean mayBeAnnotated(Class<?> type) {
    return !type.getName().startsWith("org.springframework.")
        && !type.getName().startsWith("java.");
  }

  public <A extends Annotation> @Nullable A find(Class<A> annotation) {
    return AnnotatedElementUtils.findMergedAnnotation(method, annotation);
  }

  /** The method's annotation or else, for one that other classes can call, its class's. */
  public <A extends Annotation> @Nullable A findOrInherit(Class<A> annotation) {
    A own = find(annotation);
    boolean inherits =
        own == null
            && !Modifier.isPrivate(method.getModifiers())
            && !Modifier.isStatic(method.getModifiers())
            && !ReflectionUtils.isObjectMethod(method);
    return inherits
        ? AnnotatedElementUtils.findMergedAnnotation(method.getDeclaringClass(), annotation)
        : own;
  }

  /** Whether it is declared to be outside. A method's own annotation goes before its class's. */
  public boolean isOutside() {
    return find(OutsideTransaction.class) != null
        || (find(GlobalTransactional.class) == null
            && findOrInherit(OutsideTransaction.class) != null);
  }

  public void requireProxy() {
    String obstacle = obstacle();
    if (obstacle != null) {
      throw wrong("cannot be proxied, since " + obstacle);
    }
  }

  /**
   * Why a call to it would go past its proxy, or run on the proxy's empty fields, and what to
   * change.
   */
  @Nullable String obstacle() {
    int flaws = method.getModifiers() & (Modifier.PRIVATE | Modifier.STATIC | Modifier.FINAL);
    if (flaws != 0) {
      return "it is "
          + Modifier.toString(flaws)
          + "; make it a public method that can be overridden";
    }
    return Modifier.isFinal(type.getModifiers()) && type.getInterfaces().length == 0
        ? "its class is final; remove that"
        : null;
  }

  /** Whether its work may go on after it has returned. */
  public boolean returnsEarly() {
    Class<?> result = method.getReturnType();
    return Future.class.isAssignableFrom(result)
        || CompletionStage.class.isAssignableFrom(result)
        || Callable.class.isAssignableFrom(result)
        || DEFERRED_RESULTS.stream().anyMatch(result.getName()::startsWith)
        || KotlinDetector.isSuspendingFunction(method)
        || Flow.Publisher.class.isAssignableFrom(result)
        || ReactiveAdapterRegistry.getSharedInstance().getAdapter(result) != null;
  }

  public JavaType resolve(Type declared, ObjectMapper mapper) {
    return mapper
        .getTypeFactory()
        .resolveMemberType(
            declared,
            mapper.constructType(type).findSuperType(method.getDeclaringClass()).getBindings());
  }

  public JavaType result(ObjectMapper mapper) {
    return resolve(
        method.getReturnType() == void.class ? Void.class : method.getGenericReturnType(), mapper);
  }

  public SetUpException wrong(String what) {
    return new SetUpException(this + " " + what);
  }

  @Override
  public String toString() {
    return type.getSimpleName() + "." + method.getName();
  }
}
