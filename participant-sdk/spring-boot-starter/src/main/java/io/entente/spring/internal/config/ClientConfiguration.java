package io.entente.spring.internal.config;

import io.entente.spring.internal.propagation.CurrentTransaction;
import io.entente.spring.internal.web.client.DiscoveredServices;
import io.entente.spring.internal.web.client.FeignClients;
import io.entente.spring.internal.web.client.OutgoingRequests;
import io.entente.spring.internal.web.client.RestClients;
import io.entente.spring.internal.web.client.TrustedHosts;
import io.entente.spring.internal.web.client.WebClients;
import java.util.function.Predicate;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.cloud.client.discovery.DiscoveryClient;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Role;
import org.springframework.http.client.ClientHttpRequestInterceptor;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.client.RestClient;
import org.springframework.web.reactive.function.client.WebClient;

/** Has the application's HTTP clients carry the transaction. Boot 4 has moved the customizers. */
@Configuration(proxyBeanMethods = false)
final class ClientConfiguration {
  private static final String DISCOVERED = "ententeDiscoveredServices";

  @Bean
  TrustedHosts ententeHosts(
      EntenteProperties given,
      @Qualifier(DISCOVERED) ObjectProvider<Predicate<String>> discovered) {
    return new TrustedHosts(
        given.http().insideHosts(),
        given.http().outsideHosts(),
        discovered.getIfAvailable(() -> name -> false));
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static OutgoingRequests ententeOutgoing(
      CurrentTransaction current, ObjectProvider<TrustedHosts> hosts) {
    return new OutgoingRequests(current, SingletonSupplier.of(hosts::getObject));
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(DiscoveryClient.class)
  static final class ServiceDiscovery {
    @Bean(name = DISCOVERED, defaultCandidate = false)
    DiscoveredServices ententeDiscoveredServices(ObjectProvider<DiscoveryClient> clients) {
      return new DiscoveredServices(clients);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(WebClient.class)
  static final class ReactiveClients {
    @Bean
    static WebClients ententeWebClients(OutgoingRequests outgoing) {
      return new WebClients(outgoing);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass({
    WebClient.class,
    org.springframework.boot.webclient.WebClientCustomizer.class
  })
  static final class ReactiveOnBoot4 {
    @Bean
    org.springframework.boot.webclient.WebClientCustomizer ententeReactiveServiceClients(
        WebClients clients) {
      return clients::equip;
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(RestClient.class)
  static final class SpringClients {
    @Bean
    static RestClients ententeRestClients(OutgoingRequests outgoing) {
      return new RestClients(outgoing);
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
    FeignClients ententeFeignClients(OutgoingRequests outgoing) {
      return new FeignClients(outgoing);
    }
  }
}
