package io.entente.spring.internal.config;

import io.entente.sdk.Entente;
import io.entente.spring.internal.events.DeferredCallbacks;
import io.entente.spring.internal.events.GlobalEventListeners;
import io.entente.spring.internal.propagation.AsyncMethods;
import io.entente.spring.internal.propagation.CarrierRecognizer;
import io.entente.spring.internal.propagation.CircuitBreakers;
import io.entente.spring.internal.propagation.CurrentTransaction;
import io.entente.spring.internal.propagation.ExecutorBeans;
import io.entente.spring.internal.propagation.ReactorHooks;
import io.entente.spring.internal.propagation.TransactionAccessor;
import java.util.concurrent.Executor;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.cloud.client.circuitbreaker.CircuitBreakerFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Role;
import reactor.core.publisher.Hooks;

/** What takes a transaction to other threads, and makes listeners wait for its outcome. */
@Configuration(proxyBeanMethods = false)
final class PropagationConfiguration {
  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static CurrentTransaction ententeCurrentTransaction() {
    return new CurrentTransaction();
  }

  @Bean
  @WhenOn(value = "entente.async", byDefault = true)
  static ExecutorBeans ententeExecutors(
      CurrentTransaction current, ConfigurableListableBeanFactory beans) {
    return new ExecutorBeans(current, beans);
  }

  @Bean
  @WhenOn(value = "entente.async", byDefault = true)
  static AsyncMethods ententeAsyncMethods(CurrentTransaction current) {
    return new AsyncMethods(current);
  }

  /** Turning the setting off declares that all executors' tasks are outside. */
  @Bean
  CarrierRecognizer ententeDeclaredExecutors(EntenteProperties given) {
    return candidate -> !given.async() && candidate instanceof Executor;
  }

  @Bean
  @Lazy(false)
  TransactionAccessor ententeTransactionAccessor(Entente entente) {
    return TransactionAccessor.register(entente);
  }

  @Bean
  static DeferredCallbacks ententeDeferredCallbacks(CurrentTransaction current) {
    return new DeferredCallbacks(current);
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static GlobalEventListeners ententeEventListeners(CurrentTransaction current) {
    return new GlobalEventListeners(current);
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(Hooks.class)
  static final class WithReactor {
    @Bean
    @Lazy(false)
    ReactorHooks ententeReactorHooks(TransactionAccessor accessor) {
      return ReactorHooks.install(accessor);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(CircuitBreakerFactory.class)
  static final class WithCircuitBreakers {
    @Bean
    static CircuitBreakers ententeCircuitBreakers(CurrentTransaction current) {
      return new CircuitBreakers(current);
    }
  }
}
