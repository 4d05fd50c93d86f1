package io.entente.spring.internal.propagation;

import java.util.function.Function;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.cloud.client.circuitbreaker.CircuitBreaker;
import org.springframework.cloud.client.circuitbreaker.CircuitBreakerFactory;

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
      CarriedTask.Source source = current.source();
      if (source == null) {
        return breaker.run(work, fallback);
      }
      // Work that goes on after its breaker has stopped waiting still keeps the commit waiting.
      Supplier<T> carried = () -> source.newTask().callUnchecked(work::get);
      Function<Throwable, T> carriedFallback =
          failure -> source.newTask().callUnchecked(() -> fallback.apply(failure));
      return CarriedTask.unchecked(
          () -> current.outside(() -> breaker.run(carried, carriedFallback)));
    }
  }
}
