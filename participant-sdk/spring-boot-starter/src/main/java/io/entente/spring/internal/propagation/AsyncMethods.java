package io.entente.spring.internal.propagation;

import static java.util.Objects.requireNonNull;

import io.entente.spring.GlobalTransactional;
import io.entente.spring.internal.advice.BeanMethod;
import io.entente.spring.internal.advice.InterceptedCall;
import java.util.Set;
import java.util.concurrent.Callable;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.support.AopUtils;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.scheduling.annotation.AsyncAnnotationAdvisor;
import org.springframework.transaction.annotation.Propagation;

/**
 * Carries a transaction to the {@code @Async} methods that it calls. It goes along with the call,
 * so the executor need not be a bean, as that of an {@code AsyncConfigurer} often is not.
 */
public final class AsyncMethods implements BeanPostProcessor {
  private static final String CARRIED = AsyncMethods.class.getName();
  private static final Set<Propagation> LEAVING =
      Set.of(Propagation.NOT_SUPPORTED, Propagation.NEVER, Propagation.REQUIRES_NEW);

  private final CurrentTransaction current;

  public AsyncMethods(CurrentTransaction current) {
    this.current = current;
  }

  /** It has no order, so it comes after the post-processor that adds Spring's advisor. */
  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (bean instanceof Advised proxy) {
      Advisor[] advisors = proxy.getAdvisors();
      for (int i = advisors.length - 1; i >= 0; i--) {
        if (advisors[i] instanceof AsyncAnnotationAdvisor async) {
          proxy.addAdvisor(
              i + 1,
              new DefaultPointcutAdvisor(
                  async.getPointcut(), (MethodInterceptor) AsyncMethods::run));
          proxy.addAdvisor(
              i, new DefaultPointcutAdvisor(async.getPointcut(), (MethodInterceptor) this::submit));
        }
      }
    }
    return bean;
  }

  /** Runs in the caller's thread. The executor sees no transaction, so it carries none. */
  private @Nullable Object submit(MethodInvocation call) throws Exception {
    CarriedTask.Source source = current.source();
    if (source == null) {
      return InterceptedCall.of(call);
    }
    Callable<@Nullable Object> submission =
        () -> current.<@Nullable Object>outside(() -> InterceptedCall.of(call));
    if (leaves(call)) {
      return submission.call();
    }
    CarriedTask task = source.newTask();
    ((ProxyMethodInvocation) call).setUserAttribute(CARRIED, task);
    return task.submit(call.getMethod().getReturnType(), submission);
  }

  private static boolean leaves(MethodInvocation call) {
    BeanMethod beanMethod =
        BeanMethod.of(AopUtils.getTargetClass(requireNonNull(call.getThis())), call.getMethod());
    GlobalTransactional terms = beanMethod.findOrInherit(GlobalTransactional.class);
    return beanMethod.isOutside() || (terms != null && LEAVING.contains(terms.propagation()));
  }

  /** Runs in the executor's thread. */
  private static @Nullable Object run(MethodInvocation call) throws Exception {
    return ((ProxyMethodInvocation) call).getUserAttribute(CARRIED) instanceof CarriedTask task
        ? task.<@Nullable Object>call(() -> InterceptedCall.of(call))
        : InterceptedCall.of(call);
  }
}
