package io.entente.spring.internal.config;

import io.entente.sdk.Entente;
import io.entente.spring.internal.advice.Meters;
import io.micrometer.core.instrument.MeterRegistry;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.util.function.SingletonSupplier;

/** Health and metrics, where the application has the libraries for them. */
@Configuration(proxyBeanMethods = false)
final class ActuatorConfiguration {
  @Bean
  @ConditionalOnMissingClass("io.micrometer.core.instrument.MeterRegistry")
  Meters ententeNoMeters() {
    return (timer, nanos, tags) -> {};
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(MeterRegistry.class)
  static final class Metrics {
    @Bean
    MicrometerMeters ententeMeters(ObjectProvider<Entente> client) {
      return new MicrometerMeters(SingletonSupplier.of(client::getObject));
    }
  }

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
