package io.entente.spring.internal.propagation;

import io.entente.sdk.Transaction;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.cloud.client.circuitbreaker.CircuitBreaker;
import org.springframework.cloud.client.circuitbreaker.CircuitBreakerFactory;
import org.springframework.util.ReflectionUtils;

/**
 * Carries a transaction into the work of Spring Cloud's circuit breakers, on whichever threads they
 * keep. A failure there dooms nothing by itself, since the breaker hands it to its caller.
 */
public final class CircuitBreakers implements BeanPostProcessor {
  private final CurrentTransaction current;

  public CircuitBreakers(CurrentTransaction current) {
    this.current = current;
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (!(bean instanceof CircuitBreakerFactory)) {
      return bean;
    }
    ProxyFactory factory = new ProxyFactory(bean);
    factory.setProxyTargetClass(true);
    factory.addAdvice(
        (MethodInterceptor)
            call -> {
              Object result = call.proceed();
              return result instanceof CircuitBreaker breaker
                  ? new Carrying(breaker, current)
                  : result;
            });
    return factory.getProxy(bean.getClass().getClassLoader());
  }

  private record Carrying(CircuitBreaker breaker, CurrentTransaction current)
      implements CircuitBreaker {
    @Override
    public <T> T run(Supplier<T> work, Function<Throwable, T> fallback) {
      Transaction tx = current.get();
      if (tx == null) {
        return breaker.run(work, fallback);
      }
      Callable<T> carrying =
          () ->
              breaker.run(
                  () -> within(tx, work::get),
                  failure -> within(tx, () -> fallback.apply(failure)));
      return unchecked(() -> current.client().withoutTransaction(carrying));
    }

    /** Work that goes on after its breaker has stopped waiting still keeps the commit waiting. */
    private static <T> T within(Transaction tx, Callable<T> work) {
      Runnable release = CurrentTransaction.holdCommit(tx);
      try {
        return unchecked(() -> tx.attach(work));
      } finally {
        release.run();
      }
    }

    private static <T> T unchecked(Callable<T> work) {
      try {
        return work.call();
      } catch (Exception e) {
        ReflectionUtils.rethrowRuntimeException(e);
        throw new AssertionError(e);
      }
    }
  }
}
