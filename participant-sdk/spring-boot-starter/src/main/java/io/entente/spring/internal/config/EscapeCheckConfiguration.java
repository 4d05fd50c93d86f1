package io.entente.spring.internal.config;

import io.entente.spring.internal.propagation.Carrier;
import io.entente.spring.internal.startup.EscapeCheck;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;

/** The check for work that leaves a transaction where no proxy can see it. */
@Configuration(proxyBeanMethods = false)
final class EscapeCheckConfiguration {
  /** It is never lazy, since it must run at the start. */
  @Bean
  @Lazy(false)
  EscapeCheck ententeEscapeCheck(
      ConfigurableListableBeanFactory beans, ObjectProvider<Carrier> carriers) {
    return new EscapeCheck(beans, carriers);
  }
}
