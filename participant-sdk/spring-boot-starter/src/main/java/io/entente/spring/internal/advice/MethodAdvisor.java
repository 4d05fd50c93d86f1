package io.entente.spring.internal.advice;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.aopalliance.aop.Advice;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Pointcut;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.support.AopUtils;
import org.springframework.aop.support.StaticMethodMatcherPointcut;
import org.springframework.core.MethodClassKey;
import org.springframework.core.Ordered;

/** Puts one annotation's interceptor around the methods that have it. */
public final class MethodAdvisor extends StaticMethodMatcherPointcut
    implements PointcutAdvisor, Ordered {
  private final Rule rule;
  private final int order;
  private final Map<MethodClassKey, MethodInterceptor> interceptors = new ConcurrentHashMap<>();
  private final MethodInterceptor advice = this::intercept;

  /** What an annotation means. */
  public interface Rule {
    /**
     * Gives a method's interceptor, or null if it has none.
     *
     * @throws SetUpException if the annotation cannot work there
     */
    @Nullable MethodInterceptor at(BeanMethod beanMethod);
  }

  public MethodAdvisor(Rule rule, int order) {
    this.rule = rule;
    this.order = order;
    setClassFilter(BeanMethod::mayBeAnnotated);
  }

  @Override
  public boolean matches(Method method, Class<?> type) {
    return rule.at(BeanMethod.of(type, method)) != null;
  }

  private @Nullable Object intercept(MethodInvocation call) throws Throwable {
    Class<?> type = AopUtils.getTargetClass(requireNonNull(call.getThis()));
    MethodClassKey key = new MethodClassKey(call.getMethod(), type);
    MethodInterceptor interceptor = interceptors.get(key);
    if (interceptor == null) {
      interceptor = requireNonNull(rule.at(BeanMethod.of(type, call.getMethod())));
      interceptors.put(key, interceptor);
    }
    return interceptor.invoke(call);
  }

  @Override
  public Pointcut getPointcut() {
    return this;
  }

  @Override
  public Advice getAdvice() {
    return advice;
  }

  @Override
  public int getOrder() {
    return order;
  }

  /** Throws if the annotation is on a method of this class where it cannot work. */
  public List<BeanMethod> sitesIn(Class<?> type) {
    return BeanMethod.all(type).stream().filter(beanMethod -> rule.at(beanMethod) != null).toList();
  }
}
