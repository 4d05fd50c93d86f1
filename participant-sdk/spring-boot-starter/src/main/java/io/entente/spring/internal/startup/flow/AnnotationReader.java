package io.entente.spring.internal.startup.flow;

import io.entente.spring.GlobalTransactional;
import io.entente.spring.OutsideTransaction;
import io.entente.spring.internal.startup.bytecode.MethodCode;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.Map;
import org.springframework.asm.Type;
import org.springframework.core.BridgeMethodResolver;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.scheduling.annotation.Async;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.util.ReflectionUtils;

/** Reads the annotations of each method and class once. */
public final class AnnotationReader {
  private final Map<Method, MethodAnnotations> byMethod = new HashMap<>();
  private final Map<Class<?>, Map<String, Method>> declared = new HashMap<>();
  private final Map<Class<?>, Map<String, MergedAnnotation<?>>> byClass = new HashMap<>();
  private final Map<Class<?>, Boolean> outside = new HashMap<>();

  public MethodAnnotations of(MethodCode code) {
    if (code.isConstructor() || code.name.startsWith("lambda$")) {
      return MethodAnnotations.NONE;
    }
    Method method =
        declared
            .computeIfAbsent(code.owner, AnnotationReader::methods)
            .get(code.name.concat(code.descriptor));
    return method == null ? MethodAnnotations.NONE : of(method);
  }

  public MethodAnnotations of(Method method) {
    return byMethod.computeIfAbsent(
        method, each -> read(BridgeMethodResolver.findBridgedMethod(each)));
  }

  /** Whether the method, the receiver's class or a class around the method is declared outside. */
  public boolean isOutside(Callee.Body body) {
    MethodCode code = body.frame().method;
    return of(code).has(OutsideTransaction.class)
        || isOutside(code.owner)
        || isOutside(body.type());
  }

  /** Whether the call passes a proxy that suspends the caller's transaction. */
  public boolean leavesCallersTransaction(Callee.Body body) {
    MethodAnnotations own = of(body.frame().method);
    return body.proxied()
        && (own.suspends() || own.propagation() == Propagation.REQUIRES_NEW || isOutside(body));
  }

  public boolean isAsync(Callee.Body body) {
    return of(body.frame().method).has(Async.class)
        || ofClass(body.type()).containsKey(Async.class.getName());
  }

  private boolean isOutside(Class<?> type) {
    Boolean known = outside.get(type);
    if (known == null) {
      // A static nested class is a class of its own, and the others are part of their outer one.
      Class<?> outer = Modifier.isStatic(type.getModifiers()) ? null : type.getEnclosingClass();
      known =
          ofClass(type).containsKey(OutsideTransaction.class.getName())
              || (outer != null && isOutside(outer));
      outside.put(type, known);
    }
    return known;
  }

  private MethodAnnotations read(Method method) {
    if (method.isSynthetic()) {
      return MethodAnnotations.NONE;
    }
    Map<String, MergedAnnotation<?>> own = merged(method);
    MergedAnnotation<?> global = own.get(GlobalTransactional.class.getName());
    if (global == null
        && (method.getModifiers() & (Modifier.PRIVATE | Modifier.STATIC)) == 0
        && !ReflectionUtils.isObjectMethod(method)) {
      global = ofClass(method.getDeclaringClass()).get(GlobalTransactional.class.getName());
    }
    return new MethodAnnotations(
        method, global == null ? null : global.getEnum("propagation", Propagation.class), own);
  }

  private Map<String, MergedAnnotation<?>> ofClass(Class<?> type) {
    return byClass.computeIfAbsent(type, AnnotationReader::merged);
  }

  private static Map<String, MergedAnnotation<?>> merged(AnnotatedElement element) {
    Map<String, MergedAnnotation<?>> found = new HashMap<>();
    for (MergedAnnotation<?> each :
        MergedAnnotations.from(element, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY)) {
      found.putIfAbsent(each.getType().getName(), each);
    }
    return found;
  }

  private static Map<String, Method> methods(Class<?> type) {
    Map<String, Method> methods = new HashMap<>();
    try {
      for (Method method : type.getDeclaredMethods()) {
        methods.put(method.getName() + Type.getMethodDescriptor(method), method);
      }
    } catch (LinkageError e) {
      // A signature names an absent class. Spring cannot proxy such a class either.
      return Map.of();
    }
    return methods;
  }
}
