package io.entente.spring.internal.config;

import io.entente.sdk.Entente;
import io.entente.sdk.idempotence.Idempotence;
import io.entente.spring.internal.advice.GlobalInterceptor;
import io.entente.spring.internal.advice.IdempotentInterceptor;
import io.entente.spring.internal.advice.Meters;
import io.entente.spring.internal.advice.MethodAdvisor;
import io.entente.spring.internal.advice.ProxyCheck;
import io.entente.spring.internal.advice.Site;
import io.entente.spring.internal.handlers.Handlers;
import java.util.List;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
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
 * The annotations. Their order around a method is {@code @Idempotent},
 * {@code @GlobalTransactional}, the branch, and then Spring's {@code @Transactional}. Advisors are
 * made before ordinary beans, so they look those up late.
 */
@Configuration(proxyBeanMethods = false)
@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
@Import(AdviceConfiguration.Proxies.class)
final class AdviceConfiguration {
  private static final Logger LOG = LoggerFactory.getLogger(AdviceConfiguration.class);

  private final ConfigurableListableBeanFactory beans;

  AdviceConfiguration(ConfigurableListableBeanFactory beans) {
    this.beans = beans;
  }

  private <T> Supplier<T> later(Class<T> type) {
    return SingletonSupplier.of(() -> beans.getBean(type));
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  MethodAdvisor ententeIdempotentAdvisor() {
    return new MethodAdvisor(
        IdempotentInterceptor.rule(later(Entente.class), later(Idempotence.class)),
        Ordered.LOWEST_PRECEDENCE - 30);
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  MethodAdvisor ententeGlobalAdvisor(Environment environment) {
    return new MethodAdvisor(
        GlobalInterceptor.rule(environment, later(Entente.class), later(Meters.class)),
        Ordered.LOWEST_PRECEDENCE - 20);
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  MethodAdvisor ententeAsyncAdvisor(Environment environment) {
    return new MethodAdvisor(
        GlobalInterceptor.asyncRule(environment, later(Entente.class), later(Meters.class)),
        Ordered.LOWEST_PRECEDENCE - 20);
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  MethodAdvisor ententeBranchAdvisor() {
    return new MethodAdvisor(Handlers.rule(later(Handlers.class)), Ordered.LOWEST_PRECEDENCE - 10);
  }

  @Bean
  SmartInitializingSingleton ententeAnnotationCheck(Settings settings) {
    return () -> {
      List<Site> branches = verify("ententeBranchAdvisor");
      List<Site> global = verify("ententeGlobalAdvisor");
      if (!verify("ententeIdempotentAdvisor").isEmpty()) {
        beans.getBean(Idempotence.class);
      }
      String[] sources = beans.getBeanNamesForType(DataSource.class);
      boolean transacts =
          !global.isEmpty()
              || (branches.isEmpty() && !settings.given().http().joinPaths().isEmpty());
      if (transacts && sources.length > 0 && settings.given().undo().enabled() == null) {
        LOG.warn(
            "a rollback will not undo plain SQL on {}; set entente.undo.enabled to true if it should, and to false if all writes are in handlers",
            List.of(sources));
      }
    };
  }

  private List<Site> verify(String advisor) {
    return ProxyCheck.verify(beans, beans.getBean(advisor, MethodAdvisor.class));
  }

  @Bean
  Handlers ententeHandlers(Entente entente, Settings settings, Meters meters) {
    return new Handlers(beans, entente, settings.application(), settings.mapper(), meters);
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
