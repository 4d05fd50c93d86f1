package io.entente.spring.internal.config;

import io.entente.sdk.Entente;
import io.entente.sdk.idempotence.Idempotence;
import io.entente.spring.internal.advice.BeanMethod;
import io.entente.spring.internal.advice.ExplicitRollbacks;
import io.entente.spring.internal.advice.GlobalInterceptor;
import io.entente.spring.internal.advice.IdempotentInterceptor;
import io.entente.spring.internal.advice.LocalRollback;
import io.entente.spring.internal.advice.MethodAdvisor;
import io.entente.spring.internal.advice.ReadOnlyWrites;
import io.entente.spring.internal.cache.CacheRules;
import io.entente.spring.internal.handlers.HandlerRegistry;
import io.entente.spring.internal.propagation.CurrentTransaction;
import io.entente.spring.internal.startup.EscapeCheck;
import java.util.function.Supplier;
import org.springframework.aop.config.AopConfigUtils;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.context.annotation.Role;
import org.springframework.core.Ordered;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.util.function.SingletonSupplier;

/**
 * The annotations. Their order around a method is {@code @Cached}, {@code @Idempotent},
 * {@code @GlobalTransactional}, the branch, Spring's {@code @Transactional}, and then
 * {@code @Invalidates}. Advisors are made before ordinary beans, so they look those up late.
 */
@Configuration(proxyBeanMethods = false)
@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
@Import(AdviceConfiguration.Proxies.class)
final class AdviceConfiguration {

  /**
   * Just outside {@code @Transactional}, and inside every retry, since a failed run must be undone
   * before the next. Spring Retry has this order too. Advisors that tie keep the order in which
   * they were declared, and the application's come first.
   */
  private static final int ORDER = Ordered.LOWEST_PRECEDENCE - 1;

  private final ConfigurableListableBeanFactory beans;

  AdviceConfiguration(ConfigurableListableBeanFactory beans) {
    this.beans = beans;
  }

  private <T> Supplier<T> later(Class<T> type) {
    return SingletonSupplier.of(() -> beans.getBean(type));
  }

  /** Outside {@code @Transactional}, so that a load has its lease before its snapshot. */
  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  MethodAdvisor ententeCachedAdvisor() {
    return new MethodAdvisor(CacheRules.reads(beans), ORDER);
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  MethodAdvisor ententeIdempotentAdvisor() {
    return new MethodAdvisor(
        IdempotentInterceptor.rule(
            beans,
            SingletonSupplier.of(() -> beans.getBean(ResolvedSettings.class).application()),
            later(Entente.class),
            later(Idempotence.class),
            this::hasLastingWork),
        ORDER);
  }

  /** The check cannot tell which data source or executor a call uses. */
  private boolean hasLastingWork(BeanMethod beanMethod) {
    EntenteProperties properties = beans.getBean(EntenteProperties.class);
    return !properties.async()
        || !properties.undo().enabled()
        || !properties.undo().exclude().isEmpty()
        || beans
            .getBean(EscapeCheck.class)
            .hasLastingWork(
                beanMethod.type(),
                beanMethod.method(),
                !properties.http().outsideHosts().isEmpty());
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  MethodAdvisor ententeGlobalAdvisor(Environment environment) {
    return new MethodAdvisor(
        GlobalInterceptor.rule(environment, beans, later(Entente.class)), ORDER);
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  MethodAdvisor ententeAsyncAdvisor(Environment environment) {
    return new MethodAdvisor(
        GlobalInterceptor.asyncRule(environment, beans, later(Entente.class)), ORDER);
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  MethodAdvisor ententeBranchAdvisor() {
    return new MethodAdvisor(HandlerRegistry.rule(later(HandlerRegistry.class)), ORDER);
  }

  /** Inside {@code @Transactional}, with which it ties. */
  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  MethodAdvisor ententeLocalAdvisor() {
    return new MethodAdvisor(LocalRollback.rule(later(Entente.class)), Ordered.LOWEST_PRECEDENCE);
  }

  /** Inside {@code @Transactional} too. */
  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  MethodAdvisor ententeInvalidatesAdvisor() {
    return new MethodAdvisor(CacheRules.writes(beans), Ordered.LOWEST_PRECEDENCE);
  }

  @Bean
  static ReadOnlyWrites ententeReadOnlyWrites(CurrentTransaction current) {
    return new ReadOnlyWrites(() -> current.get() != null);
  }

  @Bean
  static ExplicitRollbacks ententeExplicitRollbacks(CurrentTransaction current) {
    return new ExplicitRollbacks(current::get);
  }

  @Bean
  SmartInitializingSingleton ententeAnnotationCheck() {
    return new StartUpCheck(beans);
  }

  @Bean
  HandlerRegistry ententeHandlers(Entente entente, ResolvedSettings settings) {
    return new HandlerRegistry(beans, entente, settings.application(), settings.mapper());
  }

  /** For an application that has turned Boot's own proxies off. */
  static final class Proxies implements ImportBeanDefinitionRegistrar {
    @Override
    public void registerBeanDefinitions(
        AnnotationMetadata metadata, BeanDefinitionRegistry registry) {
      AopConfigUtils.registerAutoProxyCreatorIfNecessary(registry);
    }
  }
}
