package io.entente.spring.internal.config;

import io.entente.spring.internal.propagation.CarrierRecognizer;
import io.entente.spring.internal.propagation.CurrentTransaction;
import io.entente.spring.internal.startup.EscapeCheck;
import io.entente.spring.internal.startup.ReadAhead;
import io.entente.spring.internal.web.server.ControllerCheck;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.web.servlet.handler.MappedInterceptor;

/** The check for work that leaves a transaction where no proxy can see it. */
@Configuration(proxyBeanMethods = false)
final class EscapeCheckConfiguration {
  /** It is never lazy, since it must run at the start. */
  @Bean
  @Lazy(false)
  EscapeCheck ententeEscapeCheck(
      ConfigurableListableBeanFactory beans,
      ObjectProvider<CarrierRecognizer> carriers,
      ReadAhead ahead) {
    return new EscapeCheck(beans, carriers, ahead);
  }

  @Bean
  static ReadAhead ententeReadAhead() {
    return new ReadAhead();
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(MappedInterceptor.class)
  static final class Controllers {
    @Bean
    MappedInterceptor ententeControllerCheck(EscapeCheck check, CurrentTransaction current) {
      return new MappedInterceptor(null, new ControllerCheck(check, current));
    }
  }
}
