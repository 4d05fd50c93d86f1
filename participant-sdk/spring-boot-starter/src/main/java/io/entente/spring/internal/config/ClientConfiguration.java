package io.entente.spring.internal.config;

import io.entente.sdk.Entente;
import io.entente.spring.internal.web.FeignClients;
import io.entente.spring.internal.web.Outgoing;
import io.entente.spring.internal.web.RestClients;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.client.ClientHttpRequestInterceptor;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.client.RestClient;

/** Has the application's HTTP clients pass the xid on. Boot 4 has moved the customizers. */
@Configuration(proxyBeanMethods = false)
final class ClientConfiguration {
  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(RestClient.class)
  static final class SpringClients {
    @Bean
    static RestClients ententeRestClients(ObjectProvider<Entente> client) {
      return new RestClients(new Outgoing(SingletonSupplier.of(client::getObject)));
    }

    /** For a client that the application builds by itself, and that is no bean. */
    @Bean(defaultCandidate = false)
    ClientHttpRequestInterceptor ententeInterceptor(RestClients clients) {
      return clients.interceptor();
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass({
    RestClient.class,
    org.springframework.boot.web.client.RestTemplateCustomizer.class
  })
  static final class OnBoot3 {
    @Bean
    org.springframework.boot.web.client.RestTemplateCustomizer ententeRestTemplates(
        RestClients clients) {
      return clients::equip;
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass({
    RestClient.class,
    org.springframework.boot.restclient.RestTemplateCustomizer.class
  })
  @SuppressWarnings("removal") // RestTemplate is on its way out, and the condition then fails.
  static final class OnBoot4 {
    @Bean
    org.springframework.boot.restclient.RestTemplateCustomizer ententeRestTemplates(
        RestClients clients) {
      return clients::equip;
    }

    /** Boot 4 builds its HTTP service clients with no builder bean. */
    @Bean
    org.springframework.boot.restclient.RestClientCustomizer ententeServiceClients(
        RestClients clients) {
      return clients::equip;
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(feign.Capability.class)
  static final class OpenFeign {
    @Bean
    FeignClients ententeFeignClients(Entente entente) {
      return new FeignClients(new Outgoing(() -> entente));
    }
  }
}
