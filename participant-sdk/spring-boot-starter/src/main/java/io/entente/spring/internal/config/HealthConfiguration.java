package io.entente.spring.internal.config;

import io.entente.sdk.Entente;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Health, where the application has the library for it. */
@Configuration(proxyBeanMethods = false)
final class HealthConfiguration {
  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(org.springframework.boot.actuate.health.HealthIndicator.class)
  @ConditionalOnProperty(name = "management.health.entente.enabled", matchIfMissing = true)
  static final class HealthOnBoot3 {
    @Bean
    org.springframework.boot.actuate.health.HealthIndicator ententeHealthIndicator(
        Entente entente) {
      return () -> org.springframework.boot.actuate.health.Health.status(status(entente)).build();
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(org.springframework.boot.health.contributor.HealthIndicator.class)
  @ConditionalOnProperty(name = "management.health.entente.enabled", matchIfMissing = true)
  static final class HealthOnBoot4 {
    @Bean
    org.springframework.boot.health.contributor.HealthIndicator ententeHealthIndicator(
        Entente entente) {
      return () ->
          org.springframework.boot.health.contributor.Health.status(status(entente)).build();
    }
  }

  private static String status(Entente entente) {
    return entente.isConnected() ? "UP" : "DOWN";
  }
}
