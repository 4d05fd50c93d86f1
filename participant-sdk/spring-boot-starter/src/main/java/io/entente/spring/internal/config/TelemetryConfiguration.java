package io.entente.spring.internal.config;

import io.entente.logback.EntenteLogs;
import io.entente.micrometer.EntenteMetrics;
import io.entente.opentelemetry.EntenteTraces;
import io.entente.sdk.Entente;
import io.entente.spring.internal.advice.SetUpException;
import io.micrometer.core.instrument.MeterRegistry;
import io.opentelemetry.api.OpenTelemetry;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;

/**
 * Metrics, traces and log lines. Beans of their own add them, since a registry may need the data
 * sources, and those need the client. Nothing asks for these beans, so they must not be lazy.
 */
@Configuration(proxyBeanMethods = false)
final class TelemetryConfiguration {
  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(MeterRegistry.class)
  static final class Metrics {
    @Bean
    @Lazy(false)
    InitializingBean ententeMetrics(Entente entente, ObjectProvider<MeterRegistry> registries) {
      return () -> registries.ifUnique(found -> entente.addTelemetry(EntenteMetrics.of(found)));
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(OpenTelemetry.class)
  static final class Traces {
    @Bean
    @Lazy(false)
    InitializingBean ententeTraces(Entente entente, ObjectProvider<OpenTelemetry> instances) {
      return () -> instances.ifUnique(found -> entente.addTelemetry(EntenteTraces.of(found)));
    }
  }

  @Bean
  @Lazy(false)
  @WhenOn("entente.logs.enabled")
  InitializingBean ententeLogs(Entente entente, EntenteProperties properties) {
    String logging = LoggerFactory.getILoggerFactory().getClass().getName();
    if (!logging.startsWith("ch.qos.logback.")) {
      throw new SetUpException(
          "entente.logs.enabled needs Logback, and SLF4J logs to "
              + logging
              + "; turn it off, or use spring-boot-starter-logging");
    }
    EntenteProperties.Logs given = properties.logs();
    EntenteLogs.Builder logs = EntenteLogs.builder().logger(given.logger()).level(given.level());
    try {
      logs.sample(given.sample()).linesPerSecond(given.linesPerSecond());
    } catch (IllegalArgumentException e) {
      throw new SetUpException("under entente.logs, " + e.getMessage());
    }
    return () -> entente.addTelemetry(logs.build());
  }
}
